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
	figures := slices.Concat([]figure{{Title: "Scores", Table: scoreTable(scores, target)}}, thresholdFigures(scores[0]))
	switch {
	case len(d.Targets) == 0:
	case d.Targets[t].Confusion == nil:
		figures = append(figures, residualFigures(d.Targets[t], target)...)
		if target.Exposure == "" { // the bins are of rates, and intervals of totals
			figures = append(figures, intervalFigures(target, d.Targets[t].Fit.X)...)
		}
	default:
		if len(figures) == 1 && len(target.Classes) <= mostSideBySide {
			figures[0].Width = third
		}
		answers, ranking := confusionFigures(d.Targets[t].Confusion, target), rankingFigures(d.Targets[t].Rankings, target)
		if len(figures) > 1 {
			for i := range answers {
				answers[i].Width = half
			}
		}
		if scores[0].HasRareClass() {
			slices.Reverse(ranking) // the lift comes first
			answers, ranking = ranking, answers
		}
		figures = slices.Concat(figures, answers, ranking)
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
	addHeadline := func() {
		name, write := headline(columns[0])
		add(name, func(s metrics.Scores) string { return write(s.Value) })
		add("Its 95% interval", interval)
		add("A constant answer", func(s metrics.Scores) string { return write(s.Baseline) })
	}
	switch first := columns[0]; {
	case len(target.Classes) == 0:
		addHeadline()
		addAmountScores(add, first.Numbers)
		add("Variation accounted for (R²)", func(s metrics.Scores) string { return words.Fraction(s.R2) })
		add("Average miss (MAE)", func(s metrics.Scores) string { return words.Number(s.MAE) })
		add("99% of misses are under", func(s metrics.Scores) string { return words.Number(s.P99Error) })
		add("Largest miss", func(s metrics.Scores) string { return words.Number(s.MaxError) })
	case first.HasRareClass():
		addRankingScores(add, first.Classes)
		addHeadline()
	default:
		addHeadline()
		addRankingScores(add, first.Classes)
	}
	if len(target.Classes) > 0 {
		add("Log loss", func(s metrics.Scores) string { return words.Number(s.LogLoss) })
	}
	add("Rows scored", func(s metrics.Scores) string { return words.Thousands(s.Rows) })
	return t
}

// A scoreAdder adds a row to a table of scores, and is told how to write each column's.
type scoreAdder func(name string, write func(s metrics.Scores) string)

func addRankingScores(add scoreAdder, first *metrics.Classes) {
	add("Area under ROC (AUC)", func(s metrics.Scores) string { return optional(s.AUC) })
	if first.AUCHigh > 0 {
		add("Its 95% interval", func(s metrics.Scores) string { return fractionInterval(s.AUCLow, s.AUCHigh) })
	}
	add("Average precision", func(s metrics.Scores) string { return optional(s.AveragePrecision) })
	if first.AveragePrecisionHigh > 0 {
		add("Its 95% interval", func(s metrics.Scores) string { return fractionInterval(s.AveragePrecisionLow, s.AveragePrecisionHigh) })
	}
	if first.PositiveShare > 0 {
		add("Lift in the likeliest tenth", func(s metrics.Scores) string {
			if s.AUC == nil {
				return unknown
			}
			return times(s.Lift)
		})
	}
}

// addAmountScores judges counts, costs and quantiles by the loss that they were fitted by.
func addAmountScores(add scoreAdder, first *metrics.Numbers) {
	loss := objective.Loss(first.Loss)
	if first.BaselineDeviance+first.BaselinePinballLoss > 0 && loss != objective.Absolute {
		add("Mean "+loss.String(), func(s metrics.Scores) string { return words.Number(s.Deviance + s.PinballLoss) })
		add("That of a constant answer", func(s metrics.Scores) string { return words.Number(s.BaselineDeviance + s.BaselinePinballLoss) })
	}
	if loss.Quantile() > 0 {
		add("Rows at or below the answer", func(s metrics.Scores) string { return words.Percent(s.ShareBelow) })
	}
	if first.TopTenthLift > 0 {
		add("Lift in the highest tenth", func(s metrics.Scores) string { return times(s.TopTenthLift) })
	}
}

func times(lift float64) string { return words.Tenths(lift) + "×" }

func fractionInterval(low, high float64) string {
	if high == 0 {
		return unknown
	}
	return words.Fraction(low) + " to " + words.Fraction(high)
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
