package encode

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mostnet/mostnet/internal/kernel"
	"github.com/mostnet/mostnet/table"
)

// An Encoder applies a Transform, in training and prediction alike. It is safe
// for use by many goroutines.
type Encoder struct {
	features        []feature
	width           int
	numbers, labels int            // features of each sort
	scaler          *kernel.Scaler // nil unless every feature is a number that makes one input, its value
	logs            []int          // the features that the scaler leaves to be done
}

// A feature is a Feature with its place among the inputs and its levels indexed.
type feature struct {
	Feature
	start, end int
	plain      bool             // a number that makes one input, its value, with no logarithm
	form       form             // of a number, once a stream has shown it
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
	e := &Encoder{features: make([]feature, len(t))}
	var plain []kernel.Scale
	for i, described := range t {
		f := feature{Feature: described, start: e.width, end: e.width + described.Width()}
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

// Table encodes every row into x, which holds Rows×Width values, and lists the
// cells worth remarking on, row by row.
func (e *Encoder) Table(t *table.Table, x []float32) ([]Remark, error) {
	source, err := e.Read(t)
	if err != nil {
		return nil, err
	}
	source.Encode(0, x[:t.Rows()*e.width])
	return source.Remarks(), nil
}

// A Source is a table's cells, ready to be encoded. It is for one goroutine.
type Source struct {
	*Encoder
	columns []cells
	byRow   []float64 // a block of numbers on its way to the scaler
}

// Read finds the features' columns by name, and reads them.
func (e *Encoder) Read(t *table.Table) (*Source, error) {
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
	return &Source{Encoder: e, columns: columns}, nil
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
	restating
	codes  []int32 // -1 is a blank
	levels []string
	slots  []int32 // of a blank, and then of each level
}

func (f *feature) read(column *table.Column) (c cells, err error) {
	switch {
	case f.Category != nil:
		c = f.labelled(column.Labels())
	case f.Role == Date:
		c.numbers, err = readDates(column, f.Number.dateOrder(), f.Number.Lenient)
	case f.Number.Boolean:
		c.numbers, err = readBits(column, f.Number.Lenient)
	default:
		c.numbers, err = readAs(table.Number, column, f.Number.Lenient, (*table.Column).Numbers)
	}
	if err == nil && f.Role == Numeric {
		c.restating, err = f.Number.restate(column, c.numbers, f.form)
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

// Encode fills x with rows, from first on. It works on a block at a time, so
// that the block stays in the cache while column after column is written into it.
func (s *Source) Encode(first int, x []float32) {
	if s.width == 0 {
		return
	}
	for block := range slices.Chunk(x, max(16, 2048/s.width)*s.width) {
		last := first + len(block)/s.width
		if s.scaler != nil {
			s.scaleBlock(first, last, block)
		} else {
			s.encodeBlock(first, last, block)
		}
		first = last
	}
}

func (s *Source) scaleBlock(first, last int, x []float32) {
	s.byRow = slices.Grow(s.byRow[:0], len(x))[:len(x)]
	byRow, width := s.byRow, s.width
	for i := range s.columns {
		at := i
		for _, number := range s.columns[i].numbers[first:last] {
			byRow[at] = number
			at += width
		}
	}
	s.scaler.Rows(x, byRow)
	s.takeLogarithms(byRow, x)
}

func (s *Source) encodeBlock(first, last int, x []float32) {
	for i := range s.features {
		f, c := &s.features[i], &s.columns[i]
		width := f.end - f.start
		switch {
		case f.plain:
			for k, number := range c.numbers[first:last] {
				x[f.start+k*s.width] = f.scale.Apply(number)
			}
		case f.Number != nil:
			for k, number := range c.numbers[first:last] {
				f.encodeNumber(number, x[f.start+k*s.width:][:width])
			}
		default:
			for k, code := range c.codes[first:last] {
				f.Category.encode(c.slots[code+1], x[f.start+k*s.width:][:width])
			}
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

func (f *feature) encodeNumber(x float64, inputs []float32) {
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
