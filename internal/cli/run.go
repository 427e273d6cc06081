package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mostnet/mostnet"
)

// runFlags says how a long command's fits are run.
type runFlags struct {
	jobs      int
	timeLimit time.Duration
	cluster   clusterFlags
	command   *cobra.Command
}

// enforceTimeLimit quits if the command is still without a result when the limit
// and its grace, the larger of 10% and a second, have all but passed. The library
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

// startRun prepares to run the fits whose result goes to output. From here on,
// the first signal closes Run.Interrupt. Call finish last, saying whether the
// work is complete and saved.
func (a *app) startRun(ctx context.Context, flags *runFlags, output string) (run mostnet.Run, finish func(complete bool), err error) {
	run.Jobs = flags.jobs
	if flags.timeLimit > 0 {
		// Scoring and saving cannot be cut short. Like reading, they take longer on
		// a large table or a busy machine, so the time spent so far sets their reserve.
		spent := time.Since(a.started)
		reserve := max(0, min(spent/2, (flags.timeLimit-spent)/5))
		run.Deadline = a.started.Add(flags.timeLimit - reserve)
	}
	if run.Runner, finish, err = a.runner(ctx, flags, output); err != nil {
		return run, nil, err
	}
	run.Interrupt = a.untilSignal(ctx, "Stopping, to keep the best so far.").Done()
	return run, finish, nil
}
