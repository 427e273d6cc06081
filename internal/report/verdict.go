package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
)

func quoted(name string) string { return "“" + name + "”" }

// listed joins the first few items as a sentence would, and counts the rest.
func listed(items []string) string {
	const few = 4
	if len(items) > few {
		items = append(items[:few-1:few-1], words.Counted(len(items)-few+1, "other"))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func targetNames(m *model.Model) string {
	var names []string
	for _, target := range m.Targets {
		names = append(names, quoted(target.Name))
	}
	return listed(names)
}

// verdict says how good the model is and what it is, for a reader who knows no statistics.
func verdict(m *model.Model) []string {
	s := &m.Summary
	var performance, holdout []string
	for _, scores := range s.Estimate {
		performance = append(performance, describeScores(scores, testedOn(s)))
	}
	for _, scores := range s.Holdout {
		holdout = append(holdout, describeScores(scores, "the "+words.Counted(scores.Rows, "holdout row")))
	}
	paragraphs := []string{strings.Join(performance, " ")}
	if len(holdout) > 0 {
		paragraphs = append(paragraphs, strings.Join(holdout, " "))
	}
	what := "a network with "
	if len(m.Networks) > 1 {
		what = fmt.Sprintf("the average of %d networks, each with ", len(m.Networks))
	}
	return append(paragraphs, fmt.Sprintf("The model is %s%s. %s%s", what, model.Describe(s.Hidden), s.Why, reliance(m.Diagnostics.Importance)))
}

func testedOn(s *model.Summary) string {
	switch v := s.Validation; {
	case v.Folds == 0:
		return "the rows that it was trained on"
	case v.Scheme == "ordered":
		return "rows later than those it learned from"
	case slices.ContainsFunc(s.Columns, func(c feature.Column) bool { return c.Role == feature.Group }):
		return "groups of rows that it had not seen"
	}
	return "rows that it had not seen"
}

func describeScores(s metrics.Scores, rows string) string {
	if s.Numbers != nil {
		explained := "none"
		if s.R2 > 0 {
			explained = words.Percent(s.R2)
		}
		return fmt.Sprintf("On %s, the model misses %s by %s on average, and accounts for %s of its variation.",
			rows, quoted(s.Target), words.Number(s.MAE), explained)
	}
	sentence := fmt.Sprintf("On %s, the model gets %s right %s of the time. Always giving the commonest answer would be right %s of the time",
		rows, quoted(s.Target), words.Percent(s.Value), words.Percent(s.Baseline))
	if s.Low > s.Baseline {
		return sentence + "."
	}
	sentence += ", so the model is not clearly more accurate."
	// With a rare class, ranking the rows is what a model can be good for.
	if s.Positive != "" && s.AUC != nil {
		sentence += fmt.Sprintf(" Given one %s row and one other, it picks out the right one %s of the time, where a guess would get 50%%.",
			quoted(s.Positive), words.Percent(*s.AUC))
	}
	return sentence
}

// reliance names the few columns, if there are such, that carry most of the importance.
func reliance(ranked []model.Importance) string {
	const few, most = 3, 0.6
	var names []string
	var share float64
	for _, column := range ranked[:min(few, max(len(ranked)-1, 0))] {
		names = append(names, quoted(column.Column))
		share += column.Value
		if share >= most {
			return " It relies mostly on " + listed(names) + "."
		}
	}
	return ""
}

func tiles(m *model.Model) []tile {
	s := &m.Summary
	var all []tile
	for _, scores := range s.Estimate {
		name, write := headline(scores)
		if len(s.Estimate) > 1 {
			name += " for " + scores.Target
		}
		constant := "always the commonest class"
		if scores.Numbers != nil {
			constant = "always the average"
		}
		all = append(all,
			tile{name, write(scores.Value), "95% interval " + interval(scores)},
			tile{"Without a model", write(scores.Baseline), constant})
	}
	return append(all,
		tile{"Size", words.Thousands(s.Parameters), "parameters, from " + words.Counted(len(m.Transform), "column")},
		tile{"Learned from", words.Thousands(s.Rows), rowsDetail(s)})
}

func rowsDetail(s *model.Summary) string {
	if s.DistinctRows > 0 && s.DistinctRows < s.Rows {
		return "rows, " + words.Thousands(s.DistinctRows) + " of them distinct"
	}
	return "rows"
}

// headline names the main score, and says how to write it.
func headline(s metrics.Scores) (name string, write func(float64) string) {
	if s.Numbers != nil {
		return "Error (RMSE)", words.Number
	}
	return "Accuracy", words.Percent
}

func interval(s metrics.Scores) string {
	_, write := headline(s)
	return write(s.Low) + " to " + write(s.High)
}
