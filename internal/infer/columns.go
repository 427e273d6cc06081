package infer

import (
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// readColumns gives every column but the targets its first role, from its own cells.
func (a *analyser) readColumns() error {
	for _, v := range a.variables {
		switch v.wish.role {
		case feature.TargetRole:
			if v.numbers != nil {
				v.Unit = v.cells.Profile().Unit
			}
		case feature.Ignored, feature.Weight, feature.Group:
			v.Role, v.Reason, v.Missing = v.wish.role, v.wish.reason(), missingCells(v.cells.Profile())
			if v.Role == feature.Group {
				v.individuals = &newLabels(v.cells.Labels()).merged(foldedUnlessMarker).partition
			}
		default:
			if err := a.readInput(v); err != nil {
				return err
			}
			if v.wish.flag != "" {
				v.Reason = v.wish.reason()
			}
			a.leaveOutIfConstant(v)
		}
	}
	return nil
}

func (a *analyser) noteMissingCells() {
	var columns []string
	for _, v := range a.inputs {
		if v.Missing > 0 {
			columns = append(columns, fmt.Sprintf("%s (%d)", words.Quote(v.Name), v.Missing))
		}
	}
	if columns != nil {
		a.notef("Cells are missing in %s. Their rows are still used.", words.Few(columns))
	}
}

func missingCells(p table.Profile) int {
	if p.Kind == table.Text {
		return p.Blank
	}
	return p.Blank + p.Marker
}

func (a *analyser) readInput(v *variable) error {
	p := v.cells.Profile()
	filled := p.Number + p.Date + p.Other
	switch role := v.wish.role; {
	case role == feature.Categorical:
		a.readLabels(v)
	case role == feature.Numeric, role == feature.Date:
		if filled > 0 && p.Number == 0 && (role == feature.Numeric || p.Date == 0) {
			return a.errorf("%s makes column %s %s, but it holds no such values", v.wish.flag, words.Quote(v.Name), role)
		}
		return a.readValues(v, role)
	case p.Kind == table.Date, p.Date > filled/2 && p.Date >= 4*(filled-p.Date):
		return a.readValues(v, feature.Date)
	case p.Declared && p.Kind != table.Empty:
		a.readLabels(v)
		v.Reason = "the file declares it as categories: " + v.Reason + overrideFor(p)
	case p.Kind == table.Text && !mostlyNumbers(v.cells):
		a.readLabels(v)
		v.Reason += overrideFor(p)
		if p.Number > filled/2 {
			a.notef("%s mixes numbers with text such as %s, and is read as categories; --numeric reads the numbers "+
				"and counts the rest as missing.", words.Quote(v.Name), words.Quote(p.OddText))
		}
	default:
		return a.readNumberLike(v)
	}
	return nil
}

func overrideFor(p table.Profile) string {
	if p.Number > 0 {
		return " (--numeric or --ignore overrides)"
	}
	return " (--ignore leaves it out)"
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
func (a *analyser) readNumberLike(v *variable) error {
	if err := a.readValues(v, feature.Numeric); err != nil || !v.whole {
		return err
	}
	if v.cells.Profile().LeadingZeros {
		a.readLabels(v)
		v.Reason = "codes with leading zeros: " + v.Reason + " (--numeric overrides)"
	} else if v.lowest >= 1900_01_01 && v.highest <= 2100_12_31 {
		_, few := fewValues(v.numbers, fewLevels)
		if _, err := v.cells.Dates(table.Unknown); err == nil && (!few || splitName(v.Name).calendar()) {
			return a.readValues(v, feature.Date)
		}
	}
	return nil
}

// readValues reads numbers or dates, warning of any cells that are neither.
func (a *analyser) readValues(v *variable, role feature.Role) (err error) {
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
	v.Reason = "numbers (--categorical or --ignore overrides)"
	if role == feature.Date {
		v.describeDates()
	}
	if unreadable := v.Missing - p.Blank - p.Marker; unreadable > 0 {
		row := firstUnreadable(v)
		a.warnf("%s is read as %s, with %s unreadable and counted as missing; the first is %s, on line %d. "+
			"Correct the file, or use --categorical or --ignore.", words.Quote(v.Name), role, words.Counted(unreadable, "cell"),
			words.Quote(v.cells.Text(row)), a.table.Line(row))
	}
	return nil
}

func firstUnreadable(v *variable) int {
	for row, x := range v.numbers {
		if math.IsNaN(x) && v.cells.KindAt(row) != table.Empty {
			return row
		}
	}
	return 0
}

func (v *variable) describeDates() {
	p := v.cells.Profile()
	v.dayFirst, v.monthFirst = p.DayFirst, p.MonthFirst
	if !v.looksLikeBirths() {
		v.periods = cycles(v.numbers)
	}
	v.Reason = "dates, used as " + listUses("a trend", v.periods) + " (--ignore or --categorical overrides)"
}

func listUses(first string, periods []float64) string {
	for _, period := range periods {
		first += " and a " + feature.CycleName(period) + " cycle"
	}
	return first
}

// readLabels reads a column as categories.
func (a *analyser) readLabels(v *variable) {
	l := newLabels(v.cells.Labels())
	if v.wish.keep || !l.nearlyAllDifferent() { // what will be left out needs no tidying
		l = l.foldCase(a.sample, func() []*variable { return a.targets }).sorted()
	}
	v.Role, v.labels, v.numbers, v.Missing = feature.Categorical, l, nil, len(l.codes)-l.filled()
	v.Reason = words.Counted(len(l.levels), "label")
	if len(l.levels) > fewLevels && !a.literal {
		v.Reason += ", with any rare ones pooled"
	}
	if l.exactCase {
		v.Reason += ", in which letter case matters"
	}
}

// leaveOutIfConstant drops a column with nothing to learn from. One value and
// many blanks is no constant, but a tick box.
func (a *analyser) leaveOutIfConstant(v *variable) {
	oneValue := v.labels != nil && len(v.labels.levels) == 1 || v.labels == nil && v.lowest == v.highest
	switch {
	case v.Missing == a.Rows:
		v.Role, v.Reason = feature.Ignored, "it is empty"
	case !oneValue || a.literal || v.wish.keep:
	case v.Missing == 0:
		v.leaveOut("it never varies")
	case v.Missing < max(2, a.Rows/10) && !anyRelated(v, a.targets, a.sample):
		v.leaveOut("it never varies, but for " + words.Counted(v.Missing, "blank"))
	}
}

// readOrder reads the column that the options order the rows by.
func (a *analyser) readOrder(name string) (*variable, error) {
	v, err := a.find(name, "--order-by")
	if err != nil {
		return nil, err
	}
	if v.Role == feature.TargetRole {
		return nil, fmt.Errorf("column %s cannot be given to both --target and --order-by", words.Quote(v.Name))
	}
	if v.numbers == nil {
		if p := v.cells.Profile(); p.Date > p.Number {
			v.numbers, err = v.cells.Dates(table.Unknown)
		} else {
			v.numbers, err = v.cells.Numbers()
		}
		if err != nil {
			return nil, fmt.Errorf("--order-by needs dates or numbers: %w", err)
		}
	}
	if values, few := fewValues(v.numbers, 1); few {
		return nil, a.errorf("column %s cannot order the rows, as it has %s", words.Quote(v.Name), words.Counted(len(values), "value"))
	}
	if slices.ContainsFunc(v.numbers, math.IsNaN) {
		a.notef("Rows with no %s are trained on, but never validated on.", words.Quote(v.Name))
	}
	return v, nil
}
