package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet/internal/cluster"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/journal"
)

// runner returns what runs the fits whose result goes to output, and a function
// to call last, saying whether the work is complete and saved.
func (a *app) runner(ctx context.Context, flags *runFlags, output string) (fit.Runner, func(complete bool), error) {
	machines, leave, err := a.machines(ctx, flags)
	if err != nil {
		return nil, nil, err
	}
	path, settings, program := output+".resume", resultSettings(flags.command), openProgram()
	if !isFile(output) {
		// With no file to sit beside, the command line names the journal.
		line := sha256.Sum256(fmt.Appendf(nil, "%q %s", flags.command.Flags().Args(), settings))
		path = fmt.Sprintf("mostnet-%s-%x.resume", flags.command.Name(), line[:4])
	}
	identity := func() string { return program.hash() + settings }
	kept, err := journal.Open(journal.Config{Path: path, Identity: identity, Note: a.note, Warn: a.warn}, machines)
	if errors.Is(err, journal.ErrBusy) && !isFile(output) {
		return machines, func(bool) { leave() }, nil // each has its own output, and the first keeps the fits
	} else if err != nil {
		leave()
		return nil, nil, fmt.Errorf("another run is already making %s; wait for it, or choose another output", output)
	}
	a.signals.atQuit.Store(new(kept.Abandon))
	return kept, func(complete bool) {
		if complete {
			kept.Remove()
		} else if kept.Close() {
			a.note(fmt.Sprintf("the finished fits are kept in %s; run the same command to carry on from them", path))
		}
		leave()
	}, nil
}

// machines returns this machine's threads or the cluster, and a function to call when done with them.
func (a *app) machines(ctx context.Context, flags *runFlags) (runner fit.Runner, leave func(), err error) {
	if flags.cluster == (clusterFlags{}) {
		return fit.NewPool(flags.jobs), func() {}, nil
	}
	config, err := a.clusterConfig(flags.cluster, a.note)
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

// resultSettings lists the flags given, less those that leave the result as it is.
func resultSettings(cmd *cobra.Command) string {
	incidental := []string{"output", "report", "json", "quiet", "jobs", "time-limit"}
	settings := []string{cmd.Name()}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(incidental, flag.Name) && !strings.HasPrefix(flag.Name, "cluster") {
			settings = append(settings, flag.Name+"="+flag.Value.String())
		}
	})
	slices.Sort(settings)
	return fmt.Sprintf("%q", settings)
}
