package growth

import (
	"math"

	"github.com/mostnet/mostnet/internal/kernel"
)

// maxGrowth is quickprop's μ: no step is more than this many times the last.
const maxGrowth = 2

// quickprop is Fahlman's optimiser. For each weight it jumps to the bottom of
// the parabola through the last two slopes.
type quickprop struct {
	weights     []float32
	slopes      []float32 // of the objective to be lowered; summed over the rows before each step
	rate, decay float32

	lastSlopes, lastSteps []float32
}

func newQuickprop(weights []float32, rate, decay float32) *quickprop {
	size := len(weights)
	return &quickprop{
		weights: weights, slopes: kernel.Aligned(kernel.Pad(size)), rate: rate, decay: decay,
		lastSlopes: make([]float32, size), lastSteps: make([]float32, size),
	}
}

func (q *quickprop) step() {
	for i, weight := range q.weights {
		// The conversions keep compilers from fusing, which would differ between CPUs.
		slope, lastSlope, lastStep := q.slopes[i]+float32(q.decay*weight), q.lastSlopes[i], q.lastSteps[i]
		direction := float32(math.Copysign(1, float64(lastStep)))
		var step float32
		switch {
		case lastStep == 0:
		case direction*slope <= direction*lastSlope*maxGrowth/(1+maxGrowth):
			step = maxGrowth * lastStep
		default:
			step = lastStep * slope / (lastSlope - slope)
		}
		if lastStep == 0 || direction*slope < 0 {
			step -= float32(q.rate * slope)
		}
		q.weights[i], q.lastSlopes[i], q.lastSteps[i] = weight+step, slope, step
	}
	clear(q.slopes)
}

// A phase decides when quickprop has stopped making headway.
type phase struct {
	change    float64 // the share by which the objective must move to count
	reference float64
	deadline  int // the epoch at which the phase ends unless the objective moves
}

const (
	phaseEpochs   = 100
	phasePatience = 8
)

func (p *phase) over(epoch int, objective float64) bool {
	if epoch == 0 {
		p.reference = objective
	} else if math.Abs(objective-p.reference) > p.change*p.reference {
		p.reference, p.deadline = objective, epoch+phasePatience
	}
	return epoch >= min(p.deadline, phaseEpochs)
}
