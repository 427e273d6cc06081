package cli

import (
	"context"

	"github.com/mostnet/mostnet/internal/fit"
)

// runner returns what runs the fits whose result goes to output, and a function
// to call last, saying whether the work is complete and saved.
func (a *app) runner(_ context.Context, flags *runFlags, _ string) (fit.Runner, func(complete bool), error) {
	return fit.NewPool(flags.jobs), func(bool) {}, nil
}
