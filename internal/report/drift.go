package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/mostnet/mostnet/internal/drift"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
)

// Drift writes the page that draws a file's rows against a model's training rows.
func Drift(w io.Writer, d *drift.Drift, modelName, dataName string) error {
	const mostMoved, mostSteady = 30, 9 // columns that are drawn
	moved := d.Moved()
	answers := "Steady"
	if d.Answers.Drifted {
		answers = "Moved"
	}
	p := &page{
		Kind: "drift report", Title: dataName + " against the training of " + modelName, Warnings: d.Warnings,
		Verdict: []string{d.Verdict()},
		Tiles: []tile{
			{"Rows checked", words.Thousands(d.Rows), "no labels are needed"},
			{"Columns that moved", words.Thousands(len(moved)), "of " + words.Thousands(len(d.Columns))},
			{"Answers", answers, "against those in training"},
		},
	}
	if len(moved) > 0 {
		p.Verdict = append(p.Verdict, "Look first at "+quoted(moved[0].Name)+". "+moved[0].Describe())
		p.Tiles = append(p.Tiles, tile{"Matters most", moved[0].Name, moved[0].Changes[0].Kind})
	}
	steady := d.Columns[len(moved):]
	p.add("What has moved", "Those that move the answers most come first.", distributionFigures(moved[:min(len(moved), mostMoved)], half)...)
	p.add("The answers", "", distributionFigures(d.Answers.Targets, half)...)
	p.add("What has not", "Differences like these are within chance, or too small to matter. The largest come first.",
		distributionFigures(steady[:min(len(steady), mostSteady)], third)...)
	var figures []figure
	if len(d.Columns) > 0 {
		figures = append(figures, driftTable(d.Columns))
	}
	if len(d.Notes) > 0 {
		figures = append(figures, figure{Title: "Notes", Width: whole, List: d.Notes})
	}
	p.add("Every column", "", figures...)
	return p.write(w)
}

func distributionFigures(distributions []drift.Distribution, size width) (figures []figure) {
	const rowHeight, barHeight = 20, 0.36
	for _, d := range distributions {
		var names []string
		top := 0.01
		for _, bin := range d.Bins {
			names, top = append(names, bin.Bin), max(top, bin.Training, bin.Now)
		}
		c := &chart{X: percentAxis("Share of rows", model.Range{High: min(1.1*top, 1)}), Y: namedAxis("", names).downward(), Height: rowHeight * max(len(names), 4), Class: "bins"}
		now := "c0"
		if d.Drifted {
			now = "c1"
		}
		for i, bin := range d.Bins {
			middle := float64(i) + 0.5
			c.box("quiet", point{0, middle}, point{bin.Training, middle - barHeight}, 0.55)
			c.box(now, point{0, middle + barHeight}, point{bin.Now, middle}, 1)
		}
		c.Legend = []key{{"quiet", "in training"}, {now, "now"}}
		figures = append(figures, figure{Title: d.Name, Caption: d.Describe(), Width: size, Chart: c})
	}
	return figures
}

func driftTable(columns []drift.Distribution) figure {
	t := newTable(plain("Column"), plain("Change"), numeral("Distance"))
	for _, column := range columns {
		var kinds []string
		for _, change := range column.Changes {
			kinds = append(kinds, change.Kind)
		}
		name := plain(column.Name)
		if column.Unused {
			name.Detail = "(not used)"
		}
		t.addMarked(column.Drifted, name, plain(cmp.Or(strings.Join(kinds, ", "), "none")), numeral(fmt.Sprintf("%.3f", column.Distance)))
	}
	return figure{
		Caption: "The distance is the largest change in the share of rows that are blank, hold a label or lie in a range.",
		Width:   whole, Table: t.fold(20, "column"),
	}
}
