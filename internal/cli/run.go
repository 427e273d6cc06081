package cli

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/spf13/cobra"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/cluster"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/journal"
)

// runFlags says how a long command's fits are run.
type runFlags struct {
	jobs      int
	timeLimit time.Duration
	cluster   cluster.Config
	command   *cobra.Command
}

// enforceTimeLimit quits if the command still has no result just before the end
// of the limit and its grace period, which is the larger of 10% and a second. The library
// keeps the deadline itself; this catches what it cannot, such as slow input.
// Call it before reading, and lift it once there is a result to save.
func (a *app) enforceTimeLimit(flags *runFlags) (lift func()) {
	if flags.timeLimit == 0 {
		return func() {}
	}
	const exitTime = 150 * time.Millisecond
	end := a.started.Add(flags.timeLimit + max(flags.timeLimit/10, time.Second) - exitTime)
	timer := time.AfterFunc(time.Until(end), func() {
		a.quit(fmt.Sprintf("the time limit of %v passed before there was any model to save; give a longer --time-limit", flags.timeLimit))
	})
	return func() { timer.Stop() }
}

// A longRun holds what a long command must release at its end: its journal, and the machines that run its fits.
type longRun struct {
	app         *app
	flags       *runFlags
	journal     *journal.Journal // may be nil
	journalPath string
	leave       func() // gives up the machines
}

// claimRun comes before any reading, so that a second run on the same output is
// refused at once. Call end last.
func (a *app) claimRun(flags *runFlags, output string) (*longRun, error) {
	kept, path, err := a.claimJournal(flags.command, output)
	if err != nil {
		return nil, err
	}
	return &longRun{app: a, flags: flags, journal: kept, journalPath: path, leave: func() {}}, nil
}

// start prepares to run fits under the context that it returns. From here on, the first signal closes Run.Interrupt.
func (r *longRun) start(ctx context.Context) (context.Context, mostnet.Run, error) {
	a, run := r.app, mostnet.Run{Jobs: r.flags.jobs}
	if limit := r.flags.timeLimit; limit > 0 {
		// Scoring and saving cannot be cut short. Like reading, they take longer on
		// a large table or a busy machine, so the time spent so far sets their reserve.
		spent := time.Since(a.started)
		reserve := max(0, min(spent/2, (limit-spent)/5))
		run.Deadline = a.started.Add(limit - reserve)
	}
	machines, leave, err := a.machines(ctx, r.flags)
	if err != nil {
		return ctx, run, err
	}
	r.leave = leave
	if r.journal != nil {
		machines = r.journal.Around(machines)
	}
	run.Interrupt = a.untilSignal(ctx, "Stopping, to keep the best so far.").Done()
	return fit.WithRunner(ctx, machines), run, nil
}

// finish removes the journal, once the work is complete and saved.
func (r *longRun) finish() {
	if r.journal != nil {
		r.journal.Remove()
		r.journal = nil
	}
}

func (r *longRun) end() {
	defer r.leave()
	if r.journal != nil && r.journal.Close() {
		r.app.note("The finished fits are kept in " + r.journalPath + "; run the same command to carry on from them.")
	}
}

// machines returns this machine's threads or the cluster, and a function to call when done with them.
func (a *app) machines(ctx context.Context, flags *runFlags) (runner fit.Runner, leave func(), err error) {
	if reflect.ValueOf(flags.cluster).IsZero() {
		return fit.NewPool(flags.jobs), func() {}, nil
	}
	config, err := a.clusterConfig(flags.cluster)
	if err != nil {
		return nil, nil, err
	}
	client, err := cluster.Dial(ctx, config)
	if err != nil {
		return nil, nil, clusterError(err)
	}
	return client, func() {
		ctx := context.WithoutCancel(ctx)
		if flags.timeLimit > 0 { // a slow server must not use up the limit's grace
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, a.started.Add(flags.timeLimit+800*time.Millisecond))
			defer cancel()
		}
		client.Close(ctx)
	}, nil
}
