package feature

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/kernel"
)

// An Encoder applies a Transform, in training and prediction alike. It is safe
// for use by many goroutines.
type Encoder struct {
	features        []compiled
	width           int
	numbers, labels int // features of each sort
	operations      Operations
	// If every feature makes only its value, these stand in for the Scales: for rows, and for columns.
	scaler *kernel.Scaler
	scales []kernel.Scale
}

// A compiled is a Feature with its levels or words indexed.
type compiled struct {
	Feature
	cell     int // its place among a row's numbers, or among its labels
	snapshot int // the feature that Number.Before names, or -1
	levelIndex
	words wordIndex
}

// isAdjusted reports a number that is not simply its cell.
func (f *compiled) isAdjusted() bool {
	return f.snapshot >= 0 || f.Number != nil && f.Number.MissingCodes != nil
}

// adjust applies MissingCodes, and Before if there is a snapshot date.
func (f *compiled) adjust(x, snapshot float64) float64 {
	switch {
	case f.snapshot >= 0:
		return DaysBefore(x, snapshot)
	case slices.Contains(f.Number.MissingCodes, x):
		return math.NaN()
	}
	return x
}

// DaysBefore is the number that [Number.Before] makes of two dates in seconds.
func DaysBefore(date, snapshot float64) float64 { return (snapshot - date) / Day }

// NewEncoder prepares a valid transform, which must not change afterwards.
func NewEncoder(t Transform) *Encoder {
	e := &Encoder{features: make([]compiled, len(t)), width: t.Width(), operations: t.Lower()}
	isAdjusted := false
	for i, f := range t {
		c := compiled{Feature: f, cell: e.labels, snapshot: -1}
		switch {
		case f.Category != nil:
			c.levelIndex = f.Category.index()
			e.labels++
		case f.Words != nil:
			c.words = f.Words.index()
			e.labels++
		default:
			c.cell = e.numbers
			e.numbers++
			if f.Number.Before != "" {
				c.snapshot = t.Index(f.Number.Before)
			}
		}
		e.features[i], isAdjusted = c, isAdjusted || c.isAdjusted()
	}
	if o := &e.operations; len(o.Scales)+len(o.Logarithms) == e.width && e.width == len(t) && e.width > 0 && !isAdjusted {
		scales := slices.Repeat([]kernel.Scale{{Unit: 1}}, e.width) // which gives 0
		for _, op := range o.Scales {
			scales[op.At] = op.Scale
		}
		e.scaler, e.scales, o.Scales = kernel.NewScaler(scales), scales, nil
	}
	return e
}

// Width is the number of inputs that each row makes.
func (e *Encoder) Width() int { return e.width }

// Cells counts a row's numeric and date features, and its categorical and text ones.
func (e *Encoder) Cells() (numbers, labels int) { return e.numbers, e.labels }

// Number picks a feature's number, as the model reads it, out of the numbers of one row.
func (e *Encoder) Number(feature int, numbers []float64) float64 {
	b := block{Encoder: e, byRow: numbers}
	return b.adjusted(&e.features[feature], e.features[feature].cell)
}

// Row encodes one row into x without allocating. It takes the cells of the
// numeric and date features in order, with NaN for a missing one, and those of
// the categorical and text features in order.
func (e *Encoder) Row(numbers []float64, labels []string, x []float32) {
	e.Rows(numbers, labels, x[:e.width])
}

// Rows is Row for rows that follow one another, until x is full.
func (e *Encoder) Rows(numbers []float64, labels []string, x []float32) {
	if e.scaler == nil {
		clear(x)
	} else {
		e.scaler.Rows(x, numbers[:len(x)])
		if e.operations.Logarithms == nil {
			return
		}
	}
	e.operations.apply(&block{Encoder: e, x: x, byRow: numbers, labelsByRow: labels})
}

// absent reports NaN and the infinities.
func absent(x float64) bool { return math.IsNaN(x - x) }

func (n *Number) scale() kernel.Scale {
	return kernel.Scale{Low: n.Low, High: n.High, Center: n.Center, Unit: n.Scale, Bend: n.Bend}
}

// ratio is what the logarithmic form takes the logarithm of.
func (n *Number) ratio(x float64) float64 {
	return (min(max(x, n.Low), n.High) + n.Log) / (n.Center + n.Log)
}

// Cell is the number, within the training range, that gives a value input.
func (n *Number) Cell(input float64) float64 {
	const leastDivisor = 1e-30 // rounding can take an input to the bend's limit
	x := n.Center + n.Scale*input/max(1-n.Bend*math.Abs(input), leastDivisor)
	if n.Log > 0 {
		x = (n.Center+n.Log)*math.Exp(n.Scale*input) - n.Log
	}
	return min(max(x, n.Min), n.Max)
}
