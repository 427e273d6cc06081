package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet/internal/cluster"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/journal"
)

// claimJournal opens the journal of the run whose result goes to output. A run
// with no output file goes without one if another run has it.
func (a *app) claimJournal(cmd *cobra.Command, output string) (kept *journal.Journal, path string, err error) {
	path = output + ".resume"
	settings, program := resultSettings(cmd), openProgram()
	if !isFile(output) {
		// With no file to sit beside, the command line names the journal.
		line := sha256.Sum256(fmt.Appendf(nil, "%q %s", cmd.Flags().Args(), settings))
		path = fmt.Sprintf("mostnet-%s-%x.resume", cmd.Name(), line[:4])
	}
	identity := func() string { return program.hash() + settings }
	kept, err = journal.Open(journal.Config{Path: path, Identity: identity, Note: a.note, Warn: a.warn})
	switch {
	case errors.Is(err, journal.ErrBusy) && !isFile(output):
		return nil, "", nil
	case err != nil:
		return nil, "", fmt.Errorf("another run is already making %s; wait for it, or choose another output", output)
	}
	a.signals.atQuit.Store(new(kept.Abandon))
	return kept, path, nil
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
