package network

import (
	"cmp"
	"math"

	"github.com/mostnet/mostnet/internal/kernel"
)

// An OptimizerKind names a rule that turns gradients into steps.
type OptimizerKind int

// The rules on offer.
const (
	Adam     OptimizerKind = iota // with bias correction, and ε = 1e-8 squared under the root
	Momentum                      // velocity = Beta1*velocity + gradient; weights -= rate*velocity
)

// An Optimizer says how a Trainer steps. The zero value is ready to use.
type Optimizer struct {
	Kind  OptimizerKind
	Beta1 float32 // decay of past gradients; 0 means 0.9 for Adam, and none for Momentum
	Beta2 float32 // decay of Adam's squared gradients; 0 means 0.99
	Batch int     // the most rows in a step, best a multiple of 32; 0 means 32
	// TableRate multiplies the rate for lookup tables, which move only every few steps; 0 means 1.
	TableRate float32
}

func (o Optimizer) withDefaults() Optimizer {
	if o.Kind == Adam {
		o.Beta1 = cmp.Or(o.Beta1, 0.9)
		o.Beta2 = cmp.Or(o.Beta2, 0.99)
	}
	o.Batch, o.TableRate = cmp.Or(o.Batch, lanes), cmp.Or(o.TableRate, 1)
	return o
}

// descent is an optimiser under way.
type descent struct {
	Optimizer
	kernel.Descent
	// Dividing a decaying sum by the same sum of ones gives Adam's corrected mean.
	velocityCount, energyCount float32
}

// newDescent starts from a copy of the weights.
func newDescent(weights []float32) kernel.Descent {
	size := kernel.Pad(len(weights))
	memory := arena(kernel.Aligned(5 * size))
	copy(memory, weights)
	return kernel.Descent{
		Weights: memory.take(size), Gradient: memory.take(size), Penalty: memory.take(size),
		Velocity: memory.take(size), Energy: memory.take(size),
	}
}

func (d *descent) step(rate float32) {
	if d.Kind == Momentum {
		d.Momentum(rate, d.Beta1)
		return
	}
	// The conversions keep compilers from fusing, which would differ between CPUs.
	d.velocityCount = float32(d.Beta1*d.velocityCount) + 1
	d.energyCount = float32(d.Beta2*d.energyCount) + 1
	d.Adam(rate*float32(math.Sqrt(float64(d.energyCount)))/d.velocityCount, d.Beta1, d.Beta2)
}
