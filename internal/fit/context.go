package fit

import "context"

type runnerKey struct{}

// WithRunner makes the library's calls under ctx run their fits on runner in
// place of local threads. The command uses it to resume and to reach a cluster.
func WithRunner(ctx context.Context, runner Runner) context.Context {
	return context.WithValue(ctx, runnerKey{}, runner)
}

// RunnerOf returns the runner that WithRunner gave, or nil.
func RunnerOf(ctx context.Context) Runner {
	runner, _ := ctx.Value(runnerKey{}).(Runner)
	return runner
}
