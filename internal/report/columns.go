package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
)

// addColumns says how each column was read. In a wide table, the columns that
// are not inputs come first and are never folded away.
func (p *page) addColumns(m *model.Model) {
	const few = 20
	s, forIntervals := &m.Summary, m.IntervalColumns()
	columns, shown := s.Columns, len(s.Columns)
	if len(columns) > few {
		var others, inputs []feature.Column
		for _, column := range columns {
			if column.Role.MakesInputs() {
				inputs = append(inputs, column)
			} else {
				others = append(others, column)
			}
		}
		columns, shown = slices.Concat(others, inputs), len(others)+listedRows
	}
	t := newTable(plain("Column"), plain("Role and use"), plain("Why"))
	for _, column := range columns {
		name := plain(column.Name)
		if column.Missing > 0 {
			name.Detail = "(" + words.Thousands(column.Missing) + " missing)"
		}
		role := plain(string(column.Role))
		if column.Use != "" {
			role = cell{Text: role.Text + ",", Detail: string(column.Use)}
		}
		if forIntervals.Index(column.Name) >= 0 {
			role.Detail += ", but intervals need it"
		}
		t.add(name, role, muted(column.Reason))
	}
	figures := []figure{{Width: whole, Table: t.fold(shown, "column")}}
	if slices.ContainsFunc(columns, func(c feature.Column) bool { return c.Use != "" }) {
		figures[0].Caption = "An input is used straight, as a learned curve, as codes or as words. One that did not help was dropped, and is not needed to predict."
	}
	if len(s.Notes) > 0 {
		figures = append(figures, figure{Title: "Choices made automatically", Width: whole, List: s.Notes})
	}
	p.add("How each column was read", "", figures...)
}

func methodFigure(s *model.Summary) figure {
	t := &table{}
	add := func(name string, parts ...string) {
		if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) > 0 {
			t.add(muted(name), plain(strings.Join(parts, ", ")))
		}
	}
	method, v := s.Method, s.Validation
	add("Search", named("preset", method.Preset), named("effort", method.Effort), named("strategy", method.Strategy))
	if v.Folds > 0 {
		add("Validation", v.Resampling, v.Scheme, named("by", v.OrderBy), "on "+words.Counted(v.Rows, "row"))
	}
	if method.Criterion == "" && method.Test != "" {
		add("Test", method.Test, "confidence "+strconv.FormatFloat(method.Confidence, 'g', -1, 64), named("correction", method.Correction))
	}
	add("Judged by", method.Loss)
	add("Training", method.Training)
	add("Seed", strconv.FormatUint(method.Seed, 10))
	add("Table hash", s.TableHash)
	return figure{Width: whole, Table: t}
}

func named(name, value string) string {
	if value == "" {
		return ""
	}
	return name + " " + value
}
