package export

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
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

// doubleColumns says which columns a float would blur.
func (p *plan) doubleColumns() []bool {
	doubles, gains := make([]bool, len(p.Columns)), p.gains()
	for i, c := range p.Columns {
		if n := c.Number; n != nil {
			// A float must tell a code for a missing number from the whole numbers beside it.
			blurred := slices.ContainsFunc(n.MissingCodes, func(code float64) bool { return math.Abs(code)*floatRounding >= 1 })
			doubles[i] = c.IsDate() || len(n.Periods) > 0 || max(-n.Min, n.Max) > largestFloat || blurred
		}
	}
	for _, op := range p.Scales {
		offset := math.Abs(op.Center) / op.Unit
		blurred := offset > harmlessOffset && 2*offset*floatRounding*gains[op.At] > allowedError // the cell and the centre are both narrowed
		doubles[op.Feature] = doubles[op.Feature] || blurred || !fitsFloat(op.Unit)
	}
	for _, op := range p.Logarithms { // which need only the relative precision that a float has
		doubles[op.Feature] = doubles[op.Feature] || !fitsFloat(op.Unit) || !fitsFloat(-op.Center)
	}
	for _, op := range p.Curves {
		doubles[op.Feature] = doubles[op.Feature] || blursCurve(op.Curve, gains[op.At:])
	}
	return doubles
}

// blursCurve reports a piece that is steep for its distance from zero, or too short or long for a float.
func blursCurve(c *feature.Curve, gains []float64) bool {
	for k, knot := range c.Knots[1:] {
		length, reach, rise := knot-c.Knots[k], max(-c.Knots[k], knot), 0.0
		for i, value := range c.Row(k) {
			rise += gains[i] * math.Abs(float64(c.Row(k + 1)[i]-value))
		}
		if !fitsFloat(length) || float32(knot) == float32(c.Knots[k]) || reach > harmlessOffset*length && reach*floatRounding*rise/length > allowedError {
			return true
		}
	}
	return max(-c.Knots[0], c.Knots[len(c.Knots)-1]) > largestFloat
}

// NeedsDouble reports whether a float would blur a numeric target.
func (t *target) NeedsDouble() bool {
	return t.Kind == network.Linear && (!fitsFloat(t.Scale) || math.Abs(t.Center)/t.Scale > 2*harmlessOffset)
}

// gains bounds, for each network input, the slope of any probability or
// standardised target with respect to it.
func (p *plan) gains() []float64 {
	steepestUnit := map[network.Activation]float64{network.Sigmoid: 0.25, network.SiLU: 1.1}[p.Committee.Activation]
	steepestHead := map[network.HeadKind]float64{network.Linear: 1, network.Logistic: 0.25, network.Softmax: 0.5}
	gains := make([]float64, p.Places)
	for _, t := range p.Targets {
		if t.Interval != nil { // at a stretch of 1
			for _, at := range slices.Concat(t.Interval.Below, t.Interval.Above) {
				gains[at] = (t.Interval.Error + math.Abs(t.Interval.Shift)) / t.Scale
			}
		}
	}
	for _, layers := range p.Committee.Weights() {
		last := len(layers) - 1
		slopes := make([]float64, len(layers[last].Rows[0]))
		for _, t := range p.Targets {
			for _, row := range layers[last].Rows[t.At:t.End()] {
				for i, weight := range row {
					slopes[i] = max(slopes[i], steepestHead[t.Kind]*math.Abs(float64(weight)))
				}
			}
		}
		for _, hidden := range slices.Backward(layers[:last]) {
			earlier := make([]float64, len(hidden.Rows[0]))
			for unit, row := range hidden.Rows {
				for i, weight := range row {
					earlier[i] += slopes[unit] * steepestUnit * math.Abs(float64(weight))
				}
			}
			slopes = earlier
		}
		for i, slope := range slopes {
			gains[i] += slope / float64(len(p.Committee.Members))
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
