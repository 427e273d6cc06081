package feature

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/table"
)

// ReadNumbers reads a column as numbers. If lenient, other cells count as missing.
func ReadNumbers(column *table.Column, lenient bool) ([]float64, error) {
	if column.Profile().Kind == table.Text && holdsBits(column) {
		return readBits(column, lenient)
	}
	return readAs(table.Number, column, lenient, (*table.Column).Numbers)
}

// ReadDates reads a column as dates. If lenient, other cells count as missing.
func ReadDates(column *table.Column, order table.DateOrder, lenient bool) ([]float64, error) {
	return readAs(table.Date, column, lenient, func(c *table.Column) ([]float64, error) { return c.Dates(order) })
}

func readAs(kind table.Kind, column *table.Column, lenient bool, read func(*table.Column) ([]float64, error)) ([]float64, error) {
	values, err := read(column)
	if err == nil || !lenient {
		return values, err
	}
	values = slices.Repeat([]float64{math.NaN()}, column.Len())
	return values, readRows(column, RowsOfKind(kind, column), values, read)
}

// readRows reads some of a column's rows into their places in values.
func readRows(column *table.Column, rows []int32, values []float64, read func(*table.Column) ([]float64, error)) error {
	alone, err := table.New("", column)
	if err != nil {
		return err
	}
	chosen, err := read(alone.Select(rows).Columns[0])
	for i, value := range chosen {
		values[rows[i]] = value
	}
	return err
}

// RowsOfKind judges each cell by itself, unlike Column.KindAt, so that a number in
// a second unit is refused and does not pass for an unreadable cell.
func RowsOfKind(kind table.Kind, column *table.Column) []int32 {
	rows, known := []int32{}, map[string]table.Kind{}
	for row := range column.Len() {
		if _, plain := column.Number(row); plain {
			if kind == table.Number {
				rows = append(rows, int32(row))
			}
			continue
		}
		text := column.Text(row)
		if _, seen := known[text]; !seen {
			known[text] = KindOf(text)
		}
		if known[text] == kind {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// KindOf is the kind of a column that holds these texts.
func KindOf(texts ...string) table.Kind { return table.Texts("", texts).Profile().Kind }

func (n *Number) dateOrder() table.DateOrder {
	switch {
	case n.DayFirst:
		return table.DayFirst
	case n.MonthFirst:
		return table.MonthFirst
	}
	return table.Unknown
}
