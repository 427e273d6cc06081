package encode

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mostnet/mostnet/table"
)

// An Encoder applies a Transform, in training and prediction alike. It is safe
// for use by many goroutines.
type Encoder struct {
	features []feature
	width    int
}

// A feature is a Feature with its place among the inputs and its levels indexed.
type feature struct {
	Feature
	start, end int
	plain      bool             // a number that makes one input, its value
	slots      map[string]int32 // by spelling, and in lower case unless case is exact
}

// A label's slot is its level's number, or one of these.
const (
	noInput int32 = -1 // pooled, or missing where that is no level
	unseen  int32 = -2
)

// NewEncoder prepares a valid transform, which must not change afterwards.
func NewEncoder(t Transform) *Encoder {
	e := &Encoder{features: make([]feature, len(t))}
	for i, described := range t {
		f := feature{Feature: described, start: e.width, end: e.width + described.Width()}
		if f.Category != nil {
			f.slots = indexLevels(f.Category)
		} else {
			f.plain = !f.Number.NoValue && f.Width() == 1
		}
		e.features[i], e.width = f, f.end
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

// Row encodes one row into x without allocating. It takes the cells of the
// numeric and date features in order, with NaN for a missing one, and those of
// the categorical features in order.
func (e *Encoder) Row(numbers []float64, labels []string, x []float32) {
	for i := range e.features {
		switch f := &e.features[i]; {
		case f.plain:
			x[f.start], numbers = f.Number.value(numbers[0]), numbers[1:]
		case f.Number != nil:
			f.Number.encode(numbers[0], x[f.start:f.end])
			numbers = numbers[1:]
		default:
			f.Category.encode(f.slot(labels[0]), x[f.start:f.end])
			labels = labels[1:]
		}
	}
}

// Table encodes every row into x, which holds Rows×Width values, and lists the
// cells worth remarking on, row by row. Columns are matched by name.
func (e *Encoder) Table(t *table.Table, x []float32) ([]Remark, error) {
	columns := make([]cells, len(e.features))
	for i := range e.features {
		f := &e.features[i]
		column, err := t.Column(f.Column)
		if err == nil && column.Name != f.Column && e.hasFeature(column.Name) {
			err = &table.NoColumnError{File: t.Name, Name: f.Column, Nearest: column.Name}
		}
		if err != nil {
			return nil, fmt.Errorf("the model needs a column that is missing: %w", err)
		}
		if columns[i], err = f.read(column); err != nil {
			return nil, err
		}
	}
	e.fill(columns, t.Rows(), x)
	return e.remarks(columns), nil
}

func (e *Encoder) hasFeature(column string) bool {
	for i := range e.features {
		if e.features[i].Column == column {
			return true
		}
	}
	return false
}

// cells is a column ready for encoding: numbers, or labels with their slots.
type cells struct {
	numbers []float64
	codes   []int32 // -1 is a blank
	levels  []string
	slots   []int32 // of a blank, and then of each level
}

func (f *feature) read(column *table.Column) (c cells, err error) {
	switch {
	case f.Category != nil:
		c = f.labelled(column.Labels())
	case f.Role == Date:
		c.numbers, err = readDates(column, f.Number.dateOrder(), f.Number.Lenient)
	default:
		c.numbers, err = readNumbers(column, f.Number.Lenient)
	}
	return c, err
}

func (f *feature) labelled(codes []int32, levels []string) cells {
	slots := append(make([]int32, 0, len(levels)+1), f.slot(""))
	for _, level := range levels {
		slots = append(slots, f.slot(level))
	}
	return cells{codes: codes, levels: levels, slots: slots}
}

// fill works on a block of rows at a time, so that the block stays in the cache
// while column after column is written into it.
func (e *Encoder) fill(columns []cells, rows int, x []float32) {
	block := max(16, 8192/max(1, e.width))
	for first := 0; first < rows; first += block {
		last := min(rows, first+block)
		for i := range e.features {
			f, c := &e.features[i], &columns[i]
			at, width := first*e.width+f.start, f.end-f.start
			switch {
			case f.plain:
				for k, number := range c.numbers[first:last] {
					x[at+k*e.width] = f.Number.value(number)
				}
			case f.Number != nil:
				for k, number := range c.numbers[first:last] {
					f.Number.encode(number, x[at+k*e.width:][:width])
				}
			default:
				for k, code := range c.codes[first:last] {
					f.Category.encode(c.slots[code+1], x[at+k*e.width:][:width])
				}
			}
		}
	}
}

// absent reports NaN and the infinities.
func absent(x float64) bool { return math.IsNaN(x - x) }

func (n *Number) value(x float64) float32 {
	switch {
	case x >= n.Low && x <= n.High:
	case absent(x):
		return 0
	case x < n.Low:
		x = n.Low
	default:
		x = n.High
	}
	v := (x - n.Center) / n.Scale
	if n.Bend != 0 {
		v /= 1 + float64(n.Bend*math.Abs(v)) // the conversion forbids fusing, so every CPU agrees
	}
	return float32(v)
}

func (n *Number) encode(x float64, inputs []float32) {
	clear(inputs)
	if absent(x) {
		if n.FlagMissing {
			inputs[len(inputs)-1] = 1
		}
		return
	}
	if !n.NoValue {
		inputs[0], inputs = n.value(x), inputs[1:]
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

func (f *feature) slot(label string) int32 {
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
