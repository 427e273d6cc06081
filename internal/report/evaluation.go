package report

import (
	"fmt"
	"io"

	"github.com/mostnet/mostnet/internal/evaluate"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
)

// Names says what to call the files of an evaluation.
type Names struct{ Model, Data, Rival string }

// Evaluation writes the page that says how m did on labelled rows.
func Evaluation(w io.Writer, e *evaluate.Evaluation, m *model.Model, names Names) error {
	p := &page{Kind: "evaluation report", Title: names.Model + " on " + names.Data, Warnings: e.Cautions}
	if e.Against != nil {
		p.Verdict = []string{e.Against.Verdict(names.Model, names.Rival)}
		p.add("Against "+names.Rival, "Both models answered the same rows, and were compared row by row.", contestFigure(e, names))
	}
	for i, scores := range e.Scores {
		check := e.Checks[i]
		name, write := headline(scores)
		p.Verdict = append(p.Verdict, fmt.Sprintf("%s for %s is %s on %s. That is %s.",
			name, quoted(scores.Target), write(scores.Value), words.Counted(scores.Rows, "row"), check.Estimate.Describe(write)))
		p.Tiles = append(p.Tiles, evaluationTiles(scores, check, len(e.Scores) > 1)...)
		figures := []figure{{Title: "Scores", Table: scoreTable([]metrics.Scores{scores}, &m.Targets[i])}, calibrationFigure(check, scores)}
		if scores.Classes != nil {
			figures = append(figures, recallFigure(scores, check))
			figures = append(figures, thresholdFigures(scores)...)
		}
		p.add("How well it predicts "+quoted(scores.Target), "", figures...)
		if e.By != nil {
			p.add(quoted(scores.Target)+" by "+quoted(e.By.Column), "", subgroupFigures(e.By, i, scores)...)
		}
	}
	return p.write(w)
}

func evaluationTiles(scores metrics.Scores, check evaluate.Check, named bool) []tile {
	name, write := headline(scores)
	if named {
		name += " for " + scores.Target
	}
	predicted, actual := check.Bias.Means()
	mean := "Mean answer"
	if check.Bias.Class != "" {
		mean = "Mean probability of " + quoted(check.Bias.Class)
	}
	return []tile{
		{name, write(scores.Value), "95% interval " + interval(scores)},
		{"Estimated in training", write(check.Estimate.Value), "95% interval " + write(check.Estimate.Low) + " to " + write(check.Estimate.High)},
		{"Without a model", write(scores.Baseline), "always " + check.Constant},
		{mean, predicted, "against a true " + actual},
	}
}

func calibrationFigure(check evaluate.Check, scores metrics.Scores) figure {
	var points []point
	var values []float64
	for _, bin := range check.Calibration.Bins {
		points, values = append(points, point{bin.Predicted, bin.Actual}), append(values, bin.Predicted, bin.Actual)
	}
	over := padded(extent(values...), 0.08)
	c := &chart{X: numberAxis("Predicted "+check.Target, over), Y: numberAxis("Mean of the true values", over)}
	gap := words.Number(check.Calibration.Error)
	if scores.Classes != nil {
		over, gap = model.Range{High: min(max(1.1*over.High, 0.01), 1)}, words.Tenths(100*check.Calibration.Error)+" points"
		given := "Probability of the answer"
		if scores.Positive != "" {
			given = "Probability of " + scores.Positive
		}
		c.X, c.Y = percentAxis(given, over), percentAxis("How often it came true", over)
	}
	c.guide("perfect", point{over.Low, over.Low}, point{over.High, over.High})
	c.line("c0", points...)
	for i, p := range points {
		c.dot("c0", p, words.Counted(check.Calibration.Bins[i].Rows, "row"))
	}
	caption := "Predictions can be taken at face value if the dots follow the dashed line. The mean gap is " + gap + "."
	if check.Bias.Quantile > 0 {
		caption = "The model aims at a quantile, so the means need not follow the dashed line. Here " + check.Bias.Describe() + "."
	}
	return figure{Title: "Calibration", Chart: c, Caption: caption}
}

func recallFigure(scores metrics.Scores, check evaluate.Check) figure {
	t := newTable(plain("True class"), numeral("Rows"), numeral("Recall"))
	for _, label := range check.Unmatched {
		if label.Rows < feature.FewestRows {
			break
		}
		t.addMarked(true, cell{Text: label.Label, Detail: "(no class of the model)"}, numeral(words.Thousands(label.Rows)), numeral(words.Percent(0)))
	}
	for _, class := range scores.Recall {
		t.add(plain(class.Class), numeral(words.Thousands(class.Rows)), numeral(words.Percent(class.Recall)))
	}
	return figure{Title: "Class by class", Caption: "Recall is the share of a class's rows that the model finds.", Table: t.fold(listedRows, "row")}
}

func contestFigure(e *evaluate.Evaluation, names Names) figure {
	t := newTable(plain("Lower is better"), numeral(names.Model), numeral(names.Rival), numeral("p"))
	for _, test := range e.Against.Tests {
		own, other := words.Apart(test.Loss, test.RivalLoss)
		t.add(cell{Text: test.Measure, Detail: "(" + test.Target + ")"}, numeral(own), numeral(other), numeral(probability(min(test.PWorse, test.PBetter))))
	}
	return figure{Width: whole, Table: t, Caption: "Each p is one-sided. The verdict multiplies it by the number of tests."}
}

func subgroupFigures(by *evaluate.Breakdown, target int, all metrics.Scores) []figure {
	const rowHeight = 24
	name, write := headline(all)
	t := newTable(plain(by.Column), numeral("Rows"), numeral(name), numeral("Model"), numeral("Truth"))
	var names []string
	ends := []float64{all.Value}
	for _, group := range by.Groups {
		scores, bias, label := group.Scores[target], group.Bias[target], plain(group.Name)
		label.Detail = group.Remark(target)
		predicted, actual := bias.Means()
		if all.Classes != nil && all.Positive == "" {
			predicted = bias.Class + ": " + predicted
		}
		t.addMarked(label.Detail != "", label, numeral(words.Thousands(group.Rows)), numeral(write(scores.Value)), numeral(predicted), numeral(actual))
		names, ends = append(names, group.Name), append(ends, scores.Value)
		if scores.Rows >= 10 { // the intervals of fewer would flatten the rest
			ends = append(ends, scores.Low, scores.High)
		}
	}
	c := &chart{X: numberAxis(name, roomFor(ends)), Y: namedAxis("", names).downward(), Height: rowHeight * max(len(names), 4)}
	if over := roomFor(ends); all.Classes != nil {
		c.X = percentAxis(name, model.Range{Low: over.Low, High: min(over.High, 1)})
	}
	c.guide("all rows", point{all.Value, 0}, point{all.Value, float64(len(names))})
	for i, group := range by.Groups {
		scores, class, y := group.Scores[target], "c0", float64(i)+0.5
		if group.Worse[target] {
			class = "c1"
			c.key(class, "clearly worse than the rest")
		}
		c.line(class+" faint", point{scores.Low, y}, point{scores.High, y})
		c.dot(class, point{scores.Value, y}, write(scores.Value))
	}
	return []figure{{Title: name, Caption: "Bars are 95% intervals.", Chart: c}, {Title: "Scores and bias", Caption: "The last two columns are the mean prediction and the true mean.", Table: t.fold(20, "subgroup")}}
}
