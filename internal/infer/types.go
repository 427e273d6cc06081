package infer

import (
	"fmt"
	"math"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// readColumns gives every column but the targets its first role, from its own cells.
func readColumns(f *frame, out *findings) error {
	for _, v := range f.variables {
		switch v.override.role {
		case feature.TargetRole:
			if v.numbers != nil {
				v.Unit = v.cells.Profile().Unit
			}
		case feature.Ignored, feature.Weight, feature.Group:
			v.Role, v.Reason, v.Missing = v.override.role, v.override.reason(), missingCells(v.cells.Profile())
			if v.Role == feature.Group {
				v.individuals = &newLabels(v.cells.Labels()).merged(foldedUnlessMarker).partition
			}
		default:
			if err := readInput(f, out, v); err != nil {
				return err
			}
			if v.override.option != "" {
				v.Reason = v.override.reason()
			}
			leaveOutIfConstant(f, v)
		}
	}
	return nil
}

func noteMissingCells(f *frame, out *findings) {
	var columns []string
	for _, v := range f.inputs() {
		if v.Missing > 0 {
			columns = append(columns, fmt.Sprintf("%s (%d)", words.Quote(v.Name), v.Missing))
		}
	}
	if columns != nil {
		out.notef("Cells are missing in %s. Their rows are still used.", words.Few(columns))
	}
}

func missingCells(p table.Profile) int {
	if p.Kind == table.Text {
		return p.Blank
	}
	return p.Blank + p.Marker
}

func readInput(f *frame, out *findings, v *variable) error {
	p := v.cells.Profile()
	filled := p.Number + p.Date + p.Other
	switch role := v.override.role; {
	case role == feature.Categorical:
		readLabels(f, v)
	case role == feature.Numeric, role == feature.Date:
		if filled > 0 && p.Number == 0 && (role == feature.Numeric || p.Date == 0) {
			return f.errorf("%s makes column %s %s, but it holds no such values", v.override.option, words.Quote(v.Name), role)
		}
		return readValues(f, out, v, role)
	case p.Kind == table.Date, p.Date > filled/2 && p.Date >= 4*(filled-p.Date):
		return readValues(f, out, v, feature.Date)
	case p.Declared && p.Kind != table.Empty:
		readLabels(f, v)
		v.Reason = "the file declares it as categories: " + v.Reason + overrideFor(p)
	case p.Kind == table.Text && !mostlyNumbers(v.cells):
		readLabels(f, v)
		v.Reason += overrideFor(p)
		if p.Number > filled/2 {
			out.notef("%s mixes numbers with text such as %s, and is read as categories; Columns.Numeric reads the numbers "+
				"and counts the rest as missing.", words.Quote(v.Name), words.Quote(p.OddText))
		}
	default:
		return readNumberLike(f, out, v)
	}
	return nil
}

func overrideFor(p table.Profile) string {
	if p.Number > 0 {
		return " (Columns.Numeric or Columns.Ignore overrides)"
	}
	return " (Columns.Ignore leaves it out)"
}

// mostlyNumbers tells a numeric column with some unreadable cells from
// categories of which some are spelt as numbers, such as 1, 2, 3 and "4+".
func mostlyNumbers(column *table.Column) bool {
	p := column.Profile()
	odd := p.Date + p.Other
	if p.Number <= odd {
		return false
	}
	if odd <= max(1, p.Number/50) {
		return true
	}
	_, levels := column.Labels()
	distinct := table.Texts("", levels).Profile()
	return distinct.Number > fewLevels && (p.Number >= 4*odd || distinct.Number >= 4*(distinct.Date+distinct.Other))
}

// readNumberLike reads a column of numbers, which may turn out to be codes or dates such as 20240131.
func readNumberLike(f *frame, out *findings, v *variable) error {
	if err := readValues(f, out, v, feature.Numeric); err != nil || !v.whole {
		return err
	}
	if v.cells.Profile().LeadingZeros {
		readLabels(f, v)
		v.Reason = "codes with leading zeros: " + v.Reason + " (Columns.Numeric overrides)"
	} else if v.lowest >= 1900_01_01 && v.highest <= 2100_12_31 {
		_, few := fewValues(v.numbers, fewLevels)
		if _, err := v.cells.Dates(table.Unknown); err == nil && (!few || splitName(v.Name).calendar()) {
			return readValues(f, out, v, feature.Date)
		}
	}
	return nil
}

// readValues reads numbers or dates, warning of any cells that are neither.
func readValues(f *frame, out *findings, v *variable, role feature.Role) (err error) {
	p := v.cells.Profile()
	v.Role, v.lenient = role, p.Kind == table.Text
	var values []float64
	if role == feature.Date {
		values, err = feature.ReadDates(v.cells, table.Unknown, v.lenient)
	} else {
		v.Unit = p.Unit
		values, err = feature.ReadNumbers(v.cells, v.lenient)
	}
	if err != nil {
		return err
	}
	v.setNumbers(values)
	v.Reason = "numbers (Columns.Categorical or Columns.Ignore overrides)"
	if role == feature.Date {
		v.describeDates()
	}
	if unreadable := v.Missing - p.Blank - p.Marker; unreadable > 0 {
		row := 0
		for !math.IsNaN(values[row]) || v.cells.KindAt(row) == table.Empty {
			row++
		}
		out.warnf("%s is read as %s, with %s unreadable and counted as missing; the first is %s, on line %d. "+
			"Correct the file, or use Columns.Categorical or Columns.Ignore.", words.Quote(v.Name), role, words.Counted(unreadable, "cell"),
			words.Quote(v.cells.Text(row)), f.table.Line(row))
	}
	return nil
}

func (v *variable) describeDates() {
	p := v.cells.Profile()
	v.dayFirst, v.monthFirst = p.DayFirst, p.MonthFirst
	if !v.looksLikeBirths() {
		v.periods = cycles(v.numbers)
	}
	v.Reason = "dates, used as " + listUses("a trend", v.periods) + " (Columns.Ignore or Columns.Categorical overrides)"
}

func listUses(first string, periods []float64) string {
	for _, period := range periods {
		first += " and a " + feature.CycleName(period) + " cycle"
	}
	return first
}

// readLabels reads a column as categories.
func readLabels(f *frame, v *variable) {
	l := newLabels(v.cells.Labels())
	if v.override.keep || !l.nearlyAllDifferent() { // what will be left out needs no tidying
		l = l.foldCase(f.sample, func() []*variable { return f.targets }).sorted()
	}
	v.Role, v.labels, v.numbers, v.Missing = feature.Categorical, l, nil, len(l.codes)-l.filled()
	v.Reason = words.Counted(len(l.levels), "label")
	if len(l.levels) > fewLevels && !v.literal {
		v.Reason += ", with any rare ones pooled"
	}
	if l.exactCase {
		v.Reason += ", in which letter case matters"
	}
}

// cycles lists the periods that the dates cover twice and sample at least three times each.
func cycles(times []float64) []float64 {
	moments := distinctSorted(times)
	if len(moments) < 2 {
		return nil
	}
	steps := gaps(moments)
	step := steps[len(steps)/2]
	span := moments[len(moments)-1] - moments[0] + step
	var periods []float64
	for _, period := range []float64{feature.Day, feature.Week, feature.Year} {
		if span >= 1.98*period && step <= period/3 {
			periods = append(periods, period)
		}
	}
	return periods
}

// isUnixTime reports seconds or milliseconds since 1970, between 2001 and 2096, under a name such as time.
func isUnixTime(v *variable, named name) bool {
	within := func(unit float64) bool { return v.lowest >= 1e9*unit && v.highest < 4e9*unit }
	return named.has([]string{"time", "ts", "at"}) && (within(1) || within(1000))
}
