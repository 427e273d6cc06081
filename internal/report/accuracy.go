package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/words"
)

// addAccuracy shows how well one target is predicted, and where it goes wrong.
func (p *page) addAccuracy(m *model.Model, t int) {
	s, d, target := &m.Summary, &m.Diagnostics, &m.Targets[t]
	scores := []metrics.Scores{s.Estimate[t]}
	if s.Holdout != nil {
		scores = append(scores, s.Holdout[t])
	}
	figures := []figure{{Title: "Scores", Table: scoreTable(scores, target)}}
	if len(d.Targets) > 0 {
		if bins := d.Targets[t]; bins.Confusion != nil {
			if len(target.Classes) <= mostSideBySide {
				figures[0].Width = third
			}
			figures = slices.Concat(figures, confusionFigures(bins.Confusion, target), rankingFigures(bins.Rankings, target))
		} else {
			figures = append(figures, residualFigures(bins, target)...)
		}
	}
	intro := "These results are from " + testedOn(s) + "."
	if d.Sampled > 0 {
		intro += fmt.Sprintf(" The charts and their counts are estimated from a sample of %s.", words.Thousands(d.Sampled))
	}
	p.add("How well it predicts "+quoted(target.Name), intro, figures...)
}

// scoreTable has a column for the estimate, and one for the holdout if there is one.
func scoreTable(columns []metrics.Scores, target *objective.Target) *table {
	t := &table{}
	if len(columns) > 1 {
		t.Head = []cell{plain(""), numeral("Validation"), numeral("Holdout")}
	}
	add := func(name string, write func(s metrics.Scores) string) {
		cells := []cell{plain(name)}
		for _, scores := range columns {
			cells = append(cells, numeral(write(scores)))
		}
		t.add(cells...)
	}
	name, write := headline(columns[0])
	add(name, func(s metrics.Scores) string { return write(s.Value) })
	add("Its 95% interval", interval)
	add("A constant answer", func(s metrics.Scores) string { return write(s.Baseline) })
	if len(target.Classes) > 0 {
		add("Area under ROC (AUC)", func(s metrics.Scores) string { return optional(s.AUC) })
		add("Average precision", func(s metrics.Scores) string { return optional(s.AveragePrecision) })
		add("Log loss", func(s metrics.Scores) string { return words.Number(s.LogLoss) })
	} else {
		add("Variation accounted for (R²)", func(s metrics.Scores) string { return words.Fraction(s.R2) })
		add("Average miss (MAE)", func(s metrics.Scores) string { return words.Number(s.MAE) })
		add("99% of misses are under", func(s metrics.Scores) string { return words.Number(s.P99Error) })
		add("Largest miss", func(s metrics.Scores) string { return words.Number(s.MaxError) })
	}
	add("Rows scored", func(s metrics.Scores) string { return words.Thousands(s.Rows) })
	return t
}

const unknown = "–"

func optional(score *float64) string {
	if score == nil {
		return unknown
	}
	return words.Fraction(*score)
}

// amount writes an amount of rows, which weights and repeated folds can make fractional.
func amount(rows float64) string {
	if rows > 0 && rows < 0.5 {
		return "<1"
	}
	return words.Thousands(int64(math.Round(rows)))
}
