package fit

import (
	"context"

	"gonum.org/v1/gonum/optimize"

	"github.com/mostnet/mostnet/internal/kernel"
)

// lbfgsMemory is how many steps L-BFGS estimates the curvature from.
const lbfgsMemory = 30

// lbfgs moves p by L-BFGS, with at most so many gradients. It drives gonum's
// line search itself, since optimize.Minimize would evaluate on other threads, which no fit's clock counts.
func (q squares) lbfgs(ctx context.Context, p *point, gradients int) error {
	size := len(p.weights)
	at := &optimize.Location{X: make([]float64, size), Gradient: make([]float64, size)}
	kernel.Widen(at.X, p.weights)
	trial, residuals := point{weights: make([]float32, size)}, q.NewResiduals()
	evaluate := func() {
		for i, x := range at.X {
			trial.weights[i] = float32(x)
		}
		trial.loss = q.Residuals(residuals, trial.weights)
		q.Gradient(at.Gradient, trial.weights, residuals)
		for i := range at.Gradient {
			at.Gradient[i] *= 2
		}
		at.F = trial.loss
	}
	evaluate()
	p.loss = trial.loss
	method := optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: lbfgsMemory}, Linesearcher: &optimize.MoreThuente{CurvatureFactor: 0.9}}
	// The line search fails once float32 can resolve no further gain, which ends the fit.
	for next, failure := method.Init(at); failure == nil && gradients > 0; next, failure = method.Iterate(at) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if next != optimize.MajorIteration {
			evaluate()
			gradients--
		} else if trial.loss < p.loss {
			p.loss = trial.loss
			copy(p.weights, trial.weights)
		}
	}
	return nil
}
