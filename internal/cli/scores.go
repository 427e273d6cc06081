package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet"
)

// printScores says how well one target is predicted on the rows described.
func printScores(out *console, s mostnet.Scores, rowsDescribed string, mostClasses int) {
	out.paragraph("", fmt.Sprintf("Predicting %s, on %s:", s.Target, rowsDescribed))
	name, write := headline(s)
	rows := [][]string{
		{name, fmt.Sprintf("%s (95%% interval %s to %s)", write(s.Value), write(s.Low), write(s.High))},
		{"constant answer", write(s.Baseline)},
	}
	if s.Classes != nil {
		rows = append(rows, classScores(s.Classes, mostClasses)...)
	} else if n := s.Numbers; n != nil {
		rows = append(rows,
			[]string{"R²", fraction(n.R2)},
			[]string{"mean absolute error", number(n.MAE)},
			[]string{"99% of errors under", number(n.P99Error)},
			[]string{"largest error", number(n.MaxError)},
		)
	}
	out.table(rows)
}

// headline names the main score, and says how to write it.
func headline(s mostnet.Scores) (name string, write func(float64) string) {
	if s.Metric == "rmse" {
		return "RMSE", number
	}
	return s.Metric, percent
}

func classScores(c *mostnet.Classes, mostClasses int) (rows [][]string) {
	if c.AUC != nil {
		rows = append(rows, []string{"AUC", fraction(*c.AUC)})
	}
	if c.AveragePrecision != nil {
		rows = append(rows, []string{"average precision", fraction(*c.AveragePrecision) + " for " + cmp.Or(c.Positive, "the mean class")})
	}
	rows = append(rows, []string{"log loss", number(c.LogLoss)})

	shown, heading := c.Recall, "recall"
	if len(shown) > mostClasses {
		shown = slices.SortedStableFunc(slices.Values(shown), func(a, b mostnet.ClassRecall) int { return cmp.Compare(a.Recall, b.Recall) })
		shown, heading = shown[:mostClasses], "recall, worst first"
	}
	for _, class := range shown {
		rows = append(rows, []string{heading, fmt.Sprintf("%s of %s (%s)", percent(class.Recall), class.Class, counted(class.Rows, "row"))})
		heading = ""
	}
	if rest := len(c.Recall) - len(shown); rest > 0 {
		rows = append(rows, []string{"", fmt.Sprintf("and %d more", rest)})
	}
	return rows
}
