package feature

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mostnet/mostnet/internal/kernel"
)

// An Encoder applies a Transform, in training and prediction alike. It is safe
// for use by many goroutines.
type Encoder struct {
	features        []compiled
	width           int
	numbers, labels int // features of each sort
	operations      Operations
	scaler          *kernel.Scaler // stands in for the Scales, if every feature makes only its value
}

// A compiled is a Feature with its levels indexed.
type compiled struct {
	Feature
	cell  int              // its place among a row's numbers, or among its labels
	slots map[string]int32 // by spelling, and in lower case unless case is exact
}

// A label's slot is its level's number, or one of these.
const (
	noInput int32 = -1 // pooled, or missing where that is no level
	unseen  int32 = -2
)

// NewEncoder prepares a valid transform, which must not change afterwards.
func NewEncoder(t Transform) *Encoder {
	e := &Encoder{features: make([]compiled, len(t)), width: t.Width(), operations: t.Lower()}
	for i, f := range t {
		if f.Category != nil {
			e.features[i] = compiled{Feature: f, cell: e.labels, slots: indexLevels(f.Category)}
			e.labels++
		} else {
			e.features[i] = compiled{Feature: f, cell: e.numbers}
			e.numbers++
		}
	}
	if o := &e.operations; len(o.Scales)+len(o.Logarithms) == e.width && e.width > 0 {
		scales := slices.Repeat([]kernel.Scale{{Unit: 1}}, e.width) // which gives 0
		for _, op := range o.Scales {
			scales[op.At] = op.Scale
		}
		e.scaler, o.Scales = kernel.NewScaler(scales), nil
	}
	return e
}

func indexLevels(c *Category) map[string]int32 {
	slots := map[string]int32{"": noInput}
	add := func(level string, slot int32) {
		if slots[level] = slot; !c.ExactCase {
			slots[strings.ToLower(level)] = slot
		}
	}
	for synonym, slot := range c.Synonyms() {
		add(synonym, int32(slot))
	}
	for _, level := range c.Pooled {
		add(level, noInput)
	}
	for slot, level := range c.Levels {
		add(level, int32(slot))
	}
	return slots
}

// Width is the number of inputs that each row makes.
func (e *Encoder) Width() int { return e.width }

// Cells counts a row's numeric and date features, and its categorical ones.
func (e *Encoder) Cells() (numbers, labels int) { return e.numbers, e.labels }

// Row encodes one row into x without allocating. It takes the cells of the
// numeric and date features in order, with NaN for a missing one, and those of
// the categorical features in order.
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

func (f *compiled) slot(label string) int32 {
	label = strings.TrimSpace(label)
	if slot, ok := f.slots[label]; ok {
		return slot
	}
	if f.Category.ExactCase {
		return unseen
	}
	lower := make([]byte, 0, 256) // on the stack, unlike the result of strings.ToLower
	for _, r := range label {
		lower = utf8.AppendRune(lower, unicode.ToLower(r))
	}
	if slot, ok := f.slots[string(lower)]; ok {
		return slot
	}
	return unseen
}
