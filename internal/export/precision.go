package export

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/network"
)

// This file decides which numbers C must hold in double, which most
// microcontrollers can only emulate.

const (
	floatRounding = 0x1p-24 // the most that narrowing changes a number, relative to its size
	// A number that lies within this many deviations of zero loses about as much
	// in a float as the network's own arithmetic does.
	harmlessOffset = 16
	// Past that, a column stays a float while it cannot move an answer by more than this.
	allowedError = 3e-6
	// Sizes keep well inside a float's range, so that sums and products do too.
	smallestFloat, largestFloat = 1e-30, 1e30
)

func fitsFloat(size float64) bool { return size >= smallestFloat && size <= largestFloat }

// needsDouble takes the most that a unit change in the column's input moves an answer.
func (c *column) needsDouble(gain float64) bool {
	n := c.Number
	if n == nil {
		return false
	}
	if c.IsDate() || len(n.Periods) > 0 || !c.ScalesInFloat() || max(-n.Min, n.Max) > largestFloat {
		return true
	}
	if n.Log > 0 { // a logarithm needs only the relative precision that a float has
		return false
	}
	offset := math.Abs(n.Center) / n.Scale
	return offset > harmlessOffset && 2*offset*floatRounding*gain > allowedError // the cell and the centre are both narrowed
}

// ScalesInFloat reports whether a double can be narrowed as soon as it is centred.
func (c *column) ScalesInFloat() bool {
	return fitsFloat(c.Divisor()) && (c.Number.Log == 0 || fitsFloat(c.Number.Log))
}

// NeedsDouble reports whether a float would blur a numeric target.
func (t *target) NeedsDouble() bool {
	return t.Kind == network.Linear && (!fitsFloat(t.Scale) || math.Abs(t.Center)/t.Scale > 2*harmlessOffset)
}

// gains bounds, for each network input, the slope of any probability or
// standardised target with respect to it.
func (p *plan) gains() []float64 {
	steepestUnit := map[network.Activation]float64{network.Sigmoid: 0.25, network.SiLU: 1.1}[p.Activation]
	steepestHead := map[network.HeadKind]float64{network.Linear: 1, network.Logistic: 0.25, network.Softmax: 0.5}
	gains := make([]float64, p.Inputs)
	for _, layers := range p.Networks {
		last := len(layers) - 1
		slopes := make([]float64, layers[last].Inputs)
		for _, t := range p.Targets {
			for _, row := range layers[last].Rows[t.At:t.End()] {
				for i, weight := range row {
					slopes[i] = max(slopes[i], steepestHead[t.Kind]*math.Abs(float64(weight)))
				}
			}
		}
		for _, hidden := range slices.Backward(layers[:last]) {
			earlier := make([]float64, hidden.Inputs)
			for unit, row := range hidden.Rows {
				for i, weight := range row {
					earlier[i] += slopes[unit] * steepestUnit * math.Abs(float64(weight))
				}
			}
			slopes = earlier
		}
		for i, slope := range slopes {
			gains[i] += slope / float64(len(p.Networks))
		}
	}
	return gains
}

// UsesDouble reports whether any column or target needs one.
func (c *cPlan) UsesDouble() bool {
	return len(c.Doubles) > 0 || slices.ContainsFunc(c.Targets, (*target).NeedsDouble)
}

// FloatThreshold is the smallest float that reaches the threshold, so that
// comparing in float decides as comparing in double does.
func (t *target) FloatThreshold() float64 {
	threshold := float32(t.Threshold)
	if float64(threshold) < t.Threshold {
		threshold = math.Nextafter32(threshold, 2)
	}
	return float64(threshold)
}
