package feature

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/order"
)

// A Table is rows of Width learned values.
type Table struct {
	Width  int       `json:"width"`
	Values []float32 `json:"values"`
}

// Row is one row's values.
func (t *Table) Row(i int) []float32 { return t.Values[i*t.Width:][:t.Width] }

func (t *Table) validate(rows int) error {
	const largest = 1e30 // keeps a sum of all the rows finite
	switch {
	case t.Width < 1 || t.Width > MaxInputs || len(t.Values) != rows*t.Width:
		return fmt.Errorf("its table has %d values, which are not %d rows of %d", len(t.Values), rows, t.Width)
	case slices.ContainsFunc(t.Values, func(v float32) bool { return !(v >= -largest && v <= largest) }):
		return errors.New("its table holds a value that is out of bounds")
	}
	return nil
}

// A Curve is a learned piecewise-linear function of a number. Its table has a
// row for each knot, and then one for a missing cell. It is level beyond the end knots.
type Curve struct {
	Knots []float64 `json:"knots"` // ascending, in the column's own units
	Table
}

// Position places x a fraction of the way from one row to the next, with
// 0 <= fraction <= 1. The fraction is 0 on a knot, beyond the ends and for a
// missing cell, and the next row may then not exist. It needs only the knots.
func (c *Curve) Position(x float64) (row int, fraction float64) {
	knots := c.Knots
	switch last := len(knots) - 1; {
	case absent(x):
		return last + 1, 0
	case x <= knots[0]:
		return 0, 0
	case x >= knots[last]:
		return last, 0
	}
	row = order.AtMost(knots[1:len(knots)-1], x)
	return row, (x - knots[row]) / (knots[row+1] - knots[row])
}

// Apply sets the curve's Width inputs for x.
func (c *Curve) Apply(x float64, inputs []float32) {
	row, fraction := c.Position(x)
	from, to := c.Row(row), c.Row(min(row+1, len(c.Knots)))
	for i, value := range from {
		inputs[i] = float32(float64(value) + float64(fraction*(float64(to[i])-float64(value))))
	}
}

// Validate checks a curve that was read from a file.
func (c *Curve) Validate() error {
	if len(c.Knots) == 0 {
		return errors.New("its curve has no knots")
	}
	for i, knot := range c.Knots {
		if absent(knot) || i > 0 && (knot <= c.Knots[i-1] || absent(knot-c.Knots[i-1])) {
			return errors.New("its curve's knots must ascend in finite steps")
		}
	}
	return c.validate(len(c.Knots) + 1)
}

// Learned is the feature's table, or nil if it has none.
func (f Feature) Learned() *Table {
	switch {
	case f.Words != nil:
		return &f.Words.Table
	case f.Category != nil:
		return f.Category.Vectors
	case f.Number.Curve != nil:
		return &f.Number.Curve.Table
	}
	return nil
}

// Parameters counts the values in the learned tables.
func (t Transform) Parameters() int {
	count := 0
	for _, f := range t {
		if learned := f.Learned(); learned != nil {
			count += len(learned.Values)
		}
	}
	return count
}

// WithTable returns a feature that reads the same cell as f, a number or a category, but
// whose only inputs are a table's. A number's table is a curve through the knots.
func (f Feature) WithTable(knots []float64, table Table) Feature {
	switch {
	case f.Category != nil:
		f.Category = new(*f.Category)
		f.Category.Signed, f.Category.Center, f.Category.Vectors = false, 0, &table
	case f.Number != nil:
		f.Number = new(*f.Number)
		f.Number.NoValue, f.Number.FlagMissing, f.Number.Periods, f.Number.Curve = false, false, nil, &Curve{knots, table}
	}
	return f
}

// ForReading is f without its learned values, which reading its cells does not need.
func (f Feature) ForReading() Feature {
	zeros := Table{Width: 1, Values: make([]float32, len(f.Vocabulary()))}
	switch {
	case f.Words != nil:
		f.Words = &Words{Words: f.Words.Words, Separators: f.Words.Separators, Table: zeros}
	case f.Category != nil && f.Category.Vectors != nil:
		f.Category = new(*f.Category)
		f.Category.Vectors = &zeros
	case f.Number != nil && f.Number.Curve != nil:
		f.Number = new(*f.Number)
		f.Number.Curve = &Curve{Knots: []float64{0}, Table: Table{Width: 1, Values: []float32{0, 0}}}
	}
	return f
}
