package fit

import (
	"context"

	"github.com/mostnet/mostnet/internal/kernel"
)

const (
	firstDamping, leastDamping, mostDamping = 1e-2, 1e-14, 1e4
	// The damping falls by dampingFactor after a step that gains, and rises by it after one that does not.
	dampingFactor = 4
	// A step is corrected at most mostCorrections times, while each adds correctionGain to what it has gained.
	mostCorrections, correctionGain = 6, 0.1
	// A fit has settled when settleSteps together save less than settleGain of the loss.
	settleSteps, settleGain = 15, 0.01
)

// marquardt holds the matrices and vectors of a run of Levenberg-Marquardt steps.
type marquardt struct {
	squares
	gram           []float64
	factor         cholesky
	residuals      []float32
	gradient, move []float64
	trial, best    point
}

// levenbergMarquardt moves p by up to so many steps.
func (q squares) levenbergMarquardt(ctx context.Context, p *point, steps int) error {
	size, width := len(p.weights), q.GramWidth()
	m := marquardt{
		squares: q, gram: kernel.AlignedWide(width * width), factor: cholesky{size, width, kernel.AlignedWide(width * width)},
		residuals: q.NewResiduals(), gradient: make([]float64, size), move: make([]float64, size),
		trial: point{weights: make([]float32, size)}, best: point{weights: make([]float32, size)},
	}
	var earlier float64
	for step := range steps {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		p.loss = q.Residuals(m.residuals, p.weights)
		if step%settleSteps == 0 {
			if step > 0 && p.loss > (1-settleGain)*earlier {
				break
			}
			earlier = p.loss
		}
		q.Gram(m.gram, p.weights)
		q.Gradient(m.gradient, p.weights, m.residuals)
		for !m.try(p) {
			if p.damping *= dampingFactor; p.damping > mostDamping {
				p.damping = firstDamping // float32 can resolve no further gain on these rows
				return nil
			}
		}
		p.loss, p.damping = m.best.loss, max(p.damping/dampingFactor, leastDamping)
		copy(p.weights, m.best.weights)
	}
	return nil
}

// try steps from p at its damping, and reports whether that left a better point in m.best.
//
// A network's valleys are narrow and curved, so a straight step soon leaves the
// floor. The step is therefore corrected from the residuals where it landed, with
// the same factorisation: a form of geodesic acceleration. For the same time, the
// error is about a quarter of that without it.
func (m *marquardt) try(p *point) bool {
	strength := m.decay * p.loss
	if !m.factor.factorise(m.gram, p.damping+strength) {
		return false
	}
	start := p.cost(strength)
	lowest, previous := start, start
	copy(m.trial.weights, p.weights)
	copy(m.move, m.gradient)
	for corrections := 0; ; corrections++ {
		for i, weight := range m.trial.weights {
			m.move[i] += float64(strength*float64(weight)) + float64(p.damping*float64(weight-p.weights[i]))
		}
		m.factor.solve(m.move)
		for i, move := range m.move {
			m.trial.weights[i] -= float32(move)
		}
		m.trial.loss = m.Residuals(m.residuals, m.trial.weights)
		cost := m.trial.cost(strength)
		if cost < lowest {
			lowest, m.best.loss = cost, m.trial.loss
			copy(m.best.weights, m.trial.weights)
		}
		gaining := previous-cost > correctionGain*max(start-cost, 0)
		if corrections == mostCorrections || corrections > 0 && !gaining {
			return lowest < start
		}
		previous = cost
		m.Gradient(m.move, p.weights, m.residuals)
	}
}
