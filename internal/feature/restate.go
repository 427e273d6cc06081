package feature

import (
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// shownPerStored is what a spreadsheet multiplies a cell by to show it in the
// unit: it stores 16.6% as 0.166, and 12:00 as 0.5. It is 0 for other units.
func shownPerStored(unit string) float64 {
	switch unit {
	case "%":
		return 100
	case table.Clock:
		return Day
	}
	return 0
}

// A form says whether a column's percentages or times come at the size that a
// spreadsheet shows, or as the fractions that it stores.
type form uint8

const (
	openForm form = iota // no cell has told yet
	shownForm
	storedForm
	doubtfulForm // too few cells to tell, so they are taken as they stand
)

const (
	// rangeSlack is how far past the training range a reading is still believable.
	rangeSlack = 1.5
	// fewestToTellForm is how many different small numbers make chance an unlikely cause.
	fewestToTellForm = 5
)

func (n *Number) reach() float64 { return max(-n.Min, n.Max) }

// FractionLimit is the size up to which a positive bare number is, even by itself,
// a fraction that has lost its format. It is 0 unless the range keeps well away from there.
func (n *Number) FractionLimit() float64 {
	if factor := shownPerStored(n.Unit); factor > 0 && n.Min >= 3*rangeSlack*n.Max/factor {
		return n.Max / factor * rangeSlack
	}
	return 0
}

// PercentLimit is the size up to which a percentage, even by itself, is taken
// as it is shown by a column that was trained on bare numbers.
func (n *Number) PercentLimit() float64 {
	if n.reach() <= 1 {
		return 0
	}
	return min(10*n.reach(), math.MaxFloat64)
}

// magnitudes sums up the sizes of the cells whose form is in question, zeros aside.
type magnitudes struct {
	different     []float64 // the first few
	mean, largest float64
	largestRow    int
	hasNegative   bool
}

func magnitudesOf(values []float64, counts func(row int) bool) (s magnitudes) {
	cells := 0.0
	for row, x := range values {
		if x == 0 || absent(x) || !counts(row) {
			continue
		}
		if len(s.different) < fewestToTellForm && !slices.Contains(s.different, x) {
			s.different = append(s.different, x)
		}
		if math.Abs(x) > s.largest {
			s.largest, s.largestRow = math.Abs(x), row
		}
		cells++
		s.mean, s.hasNegative = s.mean+(math.Abs(x)-s.mean)/cells, s.hasNegative || x < 0
	}
	return s
}

// formOfBare judges bare numbers for a column that was trained with a format.
func (n *Number) formOfBare(s magnitudes) form {
	factor, typical := shownPerStored(n.Unit), math.Abs(n.Center)
	if n.Log == 0 {
		typical = max(typical, n.Scale)
	}
	switch {
	case s.largest == 0:
		return openForm
	case s.largest <= n.FractionLimit() && !s.hasNegative:
		return storedForm
	case s.largest*factor > rangeSlack*n.reach(), s.mean*math.Sqrt(factor) > typical:
		return shownForm
	case len(s.different) < fewestToTellForm:
		return doubtfulForm
	}
	return storedForm
}

// formOfTraining judges, by cells that have a format, the bare numbers that the column was trained on.
func (n *Number) formOfTraining(s magnitudes) form {
	switch {
	case s.largest == 0:
		return openForm
	case s.largest <= n.PercentLimit(), s.largest <= rangeSlack*n.reach() && len(s.different) == fewestToTellForm:
		return shownForm
	}
	return storedForm
}

// A restating is a column's numbers in the unit of training, and how they got there.
type restating struct {
	numbers []float64
	form    form
	how     string // for a warning; empty if there is nothing to say
}

// restate brings a column's numbers to the unit of training. Cells that are
// written with a unit are converted from it, and bare ones are in the unit of
// training unless the range shows them to be fractions. A settled form is kept.
func (n *Number) restate(column *table.Column, values []float64, settled form) (restating, error) {
	given, r := column.Profile().Unit, restating{numbers: values, form: settled}
	bare := func(row int) bool { return !column.HasUnit(row) }
	switch {
	case n.Unit == "" && shownPerStored(given) > 0:
		if r.form == openForm {
			r.form = n.formOfTraining(magnitudesOf(values, column.HasUnit))
		}
		if r.form == storedForm {
			r.change(column.HasUnit, func(x float64) float64 { return x / shownPerStored(given) })
			r.how = "was trained on fractions, going by its range, so " + exampleOf(given, "%[2]s was read as %[1]s")
		}
	case n.Unit != "" && given != "" && !SameUnit(given, n.Unit):
		from, known := measures[given]
		to, alsoKnown := measures[n.Unit]
		if known && alsoKnown && from.quantity == to.quantity {
			r.change(column.HasUnit, func(x float64) float64 { return (x+from.zero)*from.size/to.size - to.zero })
			r.how = fmt.Sprintf("was converted from %s to %s, the unit of training", words.Quote(given), words.Quote(n.Unit))
			break
		}
		for row := range values {
			if column.HasUnit(row) {
				return r, column.ErrorAt(row, fmt.Sprintf("cannot be converted to %s, the unit of training", words.Quote(n.Unit)))
			}
		}
	case shownPerStored(n.Unit) > 0:
		return r, r.readBare(n, column, bare)
	}
	return r, nil
}

func (r *restating) readBare(n *Number, column *table.Column, bare func(row int) bool) error {
	s, factor := magnitudesOf(r.numbers, bare), shownPerStored(n.Unit)
	if r.form == openForm {
		r.form = n.formOfBare(s)
	}
	switch {
	case r.form == storedForm && s.largest*factor > 10*n.reach():
		return column.ErrorAt(s.largestRow, "is too large to be a fraction, as the bare numbers above it were taken to be; "+
			exampleOf(n.Unit, "write them all like %[2]s"))
	case r.form == storedForm:
		r.change(bare, func(x float64) float64 { return x * factor })
		r.how = "holds fractions, going by its training range, so " + exampleOf(n.Unit, "%[1]s was read as %[2]s")
	case r.form == doubtfulForm:
		r.how = "has small bare numbers, which were taken as they stand; " + exampleOf(n.Unit, "if %[1]s means %[2]s, write it so")
	}
	return nil
}

// change alters the chosen rows of a copy, since the numbers may be the table's own.
func (r *restating) change(chosen func(row int) bool, convert func(float64) float64) {
	r.numbers = slices.Clone(r.numbers)
	for row, x := range r.numbers {
		if chosen(row) {
			r.numbers[row] = convert(x)
		}
	}
}

// exampleOf fills in a format with one cell as stored and as shown.
func exampleOf(unit, format string) string {
	if unit == table.Clock {
		return fmt.Sprintf(format, "0.25", "06:00")
	}
	return fmt.Sprintf(format, "0.25", "25%")
}

// After returns the encoder for a chunk of a stream and the chunks that follow
// it, so that the first cells to show a column's form decide for all the rest.
func (e *Encoder) After(chunk *table.Table) *Encoder {
	next := e
	for i := range e.features {
		f := &e.features[i]
		if f.Role != Numeric || f.form != openForm {
			continue
		}
		column, err := chunk.Column(f.Column)
		if err != nil || shownPerStored(f.Number.Unit)+shownPerStored(column.Profile().Unit) == 0 {
			continue
		}
		if c, err := f.read(column); err == nil && c.form != openForm && c.form != doubtfulForm {
			if next == e {
				copied := *e
				copied.features, next = slices.Clone(e.features), &copied
			}
			next.features[i].form = c.form
		}
	}
	return next
}

// amounts reads a numeric target in the unit of training.
func amounts(t *objective.Target, column *table.Column) ([]float64, error) {
	values, err := column.Numbers()
	if err != nil {
		return nil, err
	}
	const deviations = 3 // stand in for the range, which a target does not keep
	n := Number{Unit: t.Unit, Center: t.Center, Scale: t.Scale, Min: t.Center - deviations*t.Scale, Max: t.Center + deviations*t.Scale}
	r, err := n.restate(column, values, openForm)
	return r.numbers, err
}
