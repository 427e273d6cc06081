package feature

import (
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/units"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// Lengths of time, in seconds.
const (
	Day  = units.Day
	Week = 7 * Day
	Year = units.Year
)

// UnitFor is the unit that a cell written in the given one is converted to. It
// is the unit of training, if there was one. Bare numbers no larger than 2 are
// taken for what a spreadsheet stores: 0.166 for 16.6%, and 0.25 for 06:00.
func (n *Number) UnitFor(given string) string {
	const largestFraction = 2
	switch isFraction := max(-n.Min, n.Max) <= largestFraction; {
	case n.Unit != "":
		return n.Unit
	case isFraction && given == "%":
		return units.Fraction
	case isFraction && given == table.Clock:
		return "days"
	}
	return given
}

func (n *Number) readInUnit(column *table.Column) ([]float64, error) {
	return column.NumbersIn(n.UnitFor(column.Profile().Unit))
}

// unitWarning says how a column's unit was converted, or why it is in doubt. It is empty if there is nothing to say.
func (n *Number) unitWarning(given string, values []float64) string {
	if to := n.UnitFor(given); given != "" && !units.Same(given, to) {
		return fmt.Sprintf("was converted from %s to %s, the unit of training", words.Quote(given), words.Quote(to))
	}
	example, factor := "25%", 100.0
	if n.Unit == table.Clock {
		example, factor = "06:00", Day
	} else if n.Unit != "%" {
		return ""
	}
	isLarge := func(x float64) bool { return math.Abs(x)*factor > 1.5*max(-n.Min, n.Max) }
	if given != "" || slices.ContainsFunc(values, isLarge) || !slices.ContainsFunc(values, func(x float64) bool { return x > 0 }) {
		return ""
	}
	return "has small bare numbers, which were taken as they stand; if 0.25 means " + example + ", write it so"
}
