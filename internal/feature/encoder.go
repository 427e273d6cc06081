package feature

import (
	"math"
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
	numbers, labels int            // features of each sort
	scaler          *kernel.Scaler // nil unless every feature is a number that makes one input, its value
	logs            []int          // the features that the scaler leaves to be done
}

// A feature is a Feature with its place among the inputs and its levels indexed.
type compiled struct {
	Feature
	start, end int
	plain      bool             // a number that makes one input, its value, with no logarithm
	scale      kernel.Scale     // of a number
	slots      map[string]int32 // by spelling, and in lower case unless case is exact
}

// A label's slot is its level's number, or one of these.
const (
	noInput int32 = -1 // pooled, or missing where that is no level
	unseen  int32 = -2
)

// NewEncoder prepares a valid transform, which must not change afterwards.
func NewEncoder(t Transform) *Encoder {
	e := &Encoder{features: make([]compiled, len(t))}
	var plain []kernel.Scale
	for i, described := range t {
		f := compiled{Feature: described, start: e.width, end: e.width + described.Width()}
		if f.Category != nil {
			f.slots = indexLevels(f.Category)
			e.labels++
		} else {
			onlyValue := !f.Number.NoValue && f.Width() == 1
			f.plain, f.scale = onlyValue && f.Number.Log == 0, f.Number.scale()
			if f.plain {
				plain = append(plain, f.scale)
			} else if onlyValue {
				plain, e.logs = append(plain, kernel.Scale{Unit: 1}), append(e.logs, i)
			}
			e.numbers++
		}
		e.features[i], e.width = f, f.end
	}
	if len(plain) == len(t) && len(t) > 0 {
		e.scaler = kernel.NewScaler(plain)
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
	if e.scaler != nil {
		if e.scaler.Rows(x, numbers[:len(x)]); e.logs != nil {
			e.takeLogarithms(numbers, x)
		}
		return
	}
	for ; len(x) > 0; x = x[e.width:] {
		for i := range e.features {
			switch f := &e.features[i]; {
			case f.plain:
				x[f.start], numbers = f.scale.Apply(numbers[0]), numbers[1:]
			case f.Number != nil:
				f.encodeNumber(numbers[0], x[f.start:f.end])
				numbers = numbers[1:]
			default:
				f.Category.encode(f.slot(labels[0]), x[f.start:f.end])
				labels = labels[1:]
			}
		}
	}
}

func (e *Encoder) takeLogarithms(numbers []float64, x []float32) {
	for _, i := range e.logs {
		for n := e.features[i].Number; i < len(x); i += e.width {
			x[i] = n.logarithm(numbers[i])
		}
	}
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

func (n *Number) logarithm(x float64) float32 {
	if absent(x) {
		return 0
	}
	return float32(math.Log(n.ratio(x)) / n.Scale)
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

func (f *compiled) encodeNumber(x float64, inputs []float32) {
	n := f.Number
	clear(inputs)
	if absent(x) {
		if n.FlagMissing {
			inputs[len(inputs)-1] = 1
		}
		return
	}
	switch {
	case n.NoValue:
	case n.Log > 0:
		inputs[0], inputs = n.logarithm(x), inputs[1:]
	default:
		inputs[0], inputs = f.scale.Apply(x), inputs[1:]
	}
	for i, period := range n.Periods {
		sin, cos := math.Sincos(2 * math.Pi * (x / period))
		inputs[2*i], inputs[2*i+1] = float32(sin), float32(cos)
	}
}

func (c *Category) encode(slot int32, inputs []float32) {
	clear(inputs)
	switch {
	case slot < 0:
	case c.Signed:
		inputs[0] = float32(2*slot - 1)
	default:
		inputs[slot] = 1
	}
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
