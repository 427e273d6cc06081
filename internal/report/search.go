package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
)

// layers writes hidden layers briefly.
func layers(hidden []int) string {
	widths := make([]string, len(hidden))
	for i, units := range hidden {
		widths[i] = strconv.Itoa(units)
	}
	return cmp.Or(strings.Join(widths, "+"), "none")
}

// A contender is a network placed by its size and its loss.
type contender struct {
	model.Candidate
	mean, margin    float64
	chosen, dropped bool
}

func contenders(visited []model.Candidate, chosen []int) []contender {
	folds := 0
	for _, candidate := range visited {
		folds = max(folds, len(candidate.Losses))
	}
	all := make([]contender, len(visited))
	for i, candidate := range visited {
		c := contender{Candidate: candidate, chosen: slices.Equal(candidate.Hidden, chosen), dropped: len(candidate.Losses) < folds}
		c.mean, c.margin = meanAndMargin(candidate.Losses)
		all[i] = c
	}
	slices.SortStableFunc(all, func(a, b contender) int { return a.Parameters - b.Parameters })
	return all
}

// meanAndMargin gives the mean of a value per fold, and half its 95% t interval.
func meanAndMargin(values []float64) (mean, margin float64) {
	folds := float64(len(values))
	if folds < 2 {
		return stat.Mean(values, nil), 0
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return mean, distuv.StudentsT{Sigma: 1, Nu: folds - 1}.Quantile(0.975) * stat.StdErr(deviation, folds)
}

func (p *page) addSearch(m *model.Model) {
	s := &m.Summary
	if len(s.Visited) < 2 {
		return
	}
	all := contenders(s.Visited, s.Hidden)
	caption := "Each dot is a network, labelled with its hidden units."
	if slices.ContainsFunc(all, func(c contender) bool { return c.margin > 0 }) {
		caption += " Bars are 95% intervals over the folds. The tests compare fold by fold, so they can tell apart networks whose bars overlap."
	}
	figures := []figure{
		{Title: "Error against size", Caption: caption, Chart: sizeChart(all, lossTitle(s.Method))},
		{Title: "Networks tried", Table: candidateTable(all, m)},
	}
	if len(s.Steps) > 0 {
		figures = append(figures, pathFigure(s))
	}
	p.add("Why this network", "", figures...)
}

func lossTitle(method model.Method) string {
	if method.Criterion != "" {
		return strings.ToUpper(method.Criterion) + "; lower is better"
	}
	return "Held-out " + cmp.Or(method.Loss, "error")
}

// sizeChart takes contenders in order of size.
func sizeChart(all []contender, loss string) *chart {
	c := &chart{
		X: logAxis("Parameters", extent(float64(all[0].Parameters), float64(all[len(all)-1].Parameters))).across(),
		Y: lossAxis(loss, all),
	}
	at := func(n contender) point { return point{float64(n.Parameters), n.mean} }
	var trend []point
	for _, n := range all {
		class, name := "c0", "up to one hidden layer"
		if len(n.Hidden) > 1 {
			class, name = "c3", "more layers"
		}
		switch {
		case n.chosen:
			class, name = "c1 chosen", "chosen"
		case n.dropped:
			class, name = "quiet hollow", "dropped early"
		}
		if !n.dropped && n.margin > 0 {
			c.line(class+" faint", point{at(n).x, max(n.mean-n.margin, 0)}, point{at(n).x, n.mean + n.margin})
		}
		if !n.dropped && len(n.Hidden) < 2 {
			trend = append(trend, at(n))
		}
		if n.chosen {
			c.label("above chosen", at(n), layers(n.Hidden))
		}
		c.dot(class, at(n), fmt.Sprintf("%s: %s", model.Describe(n.Hidden), words.Number(n.mean)))
		c.key(class, name)
	}
	c.line("c0", trend...).Weight = 1
	for _, n := range all {
		c.labelIfRoom("above", at(n), layers(n.Hidden))
	}
	return c
}

// lossAxis is logarithmic when the worst network would otherwise flatten the rest.
func lossAxis(title string, all []contender) axis {
	const wideRatio = 8
	var means, ends []float64
	for _, n := range all {
		means, ends = append(means, n.mean), append(ends, n.mean)
		if !n.dropped && n.margin > 0 {
			ends = append(ends, max(n.mean-n.margin, 0), n.mean+n.margin)
		}
	}
	over := extent(ends...)
	if middle := extent(means...); middle.Low > 0 && middle.High > wideRatio*middle.Low {
		return logAxis(title+", log scale", model.Range{Low: max(over.Low, middle.Low/3), High: over.High})
	}
	room := padded(over, 0.1)
	if over.Low >= 0 {
		room.Low = max(room.Low, 0)
	}
	return numberAxis(title, room)
}

func candidateTable(all []contender, m *model.Model) *table {
	heading, write := "Wrong", words.Percent
	if len(m.Targets[0].Classes) == 0 {
		heading, write = "RMSE", words.Number
	}
	if len(m.Targets) > 1 {
		heading += " for " + m.Targets[0].Name
	}
	t := newTable(plain("Hidden units"), cell{Text: "Parameters", Class: "num word"}, numeral(heading), plain(""))
	shown := 11
	for i, n := range all {
		fate := ""
		if n.chosen {
			fate, shown = "chosen", max(shown, i+1)
		} else if n.dropped {
			fate = "dropped after " + words.Counted(len(n.Losses), "fold")
		}
		t.addMarked(n.chosen, plain(layers(n.Hidden)), numeral(words.Thousands(n.Parameters)), numeral(write(n.Error)), muted(fate))
	}
	return t.fold(shown, "network")
}

func pathFigure(s *model.Summary) figure {
	hasP := s.Method.Criterion == "" && s.Method.Test != "none"
	t := newTable(plain("Hidden units compared"), plain("Outcome"))
	caption := stopReason(s.Stopped)
	if hasP {
		t.Head = append(t.Head, numeral("p"))
		caption = fmt.Sprintf("Each test asks whether a larger network beats a simpler one; it has to, with p below %.3g, to replace it. %s",
			1-s.Method.Confidence, caption)
	}
	name := func(candidate int) string { return layers(s.Visited[candidate].Hidden) }
	for i, step := range s.Steps {
		t.Rows = append(t.Rows, row{Heading: fmt.Sprintf("%d. %s", i+1, describeStep(s.Visited, step))})
		for _, test := range step.Tests {
			outcome := muted("no clear gain")
			if test.Reject {
				outcome = cell{Text: name(test.Complex) + " is better", Class: "gain"}
			}
			cells := []cell{plain(name(test.Complex) + " against " + name(test.Simpler)), outcome, numeral(pValue(test))}
			t.add(cells[:len(t.Head)]...)
		}
	}
	return figure{Title: "The search, step by step", Caption: caption, Width: whole, Table: t.fold(12, "line")}
}

func describeStep(visited []model.Candidate, step model.Step) string {
	var tried []string
	for _, candidate := range step.Tried {
		tried = append(tried, layers(visited[candidate].Hidden))
	}
	move := "stayed there"
	if step.To != step.From {
		move = "moved to " + model.Describe(visited[step.To].Hidden)
	}
	return fmt.Sprintf("From %s, tried %s, and %s.", model.Describe(visited[step.From].Hidden), cmp.Or(strings.Join(tried, ", "), "nothing new"), move)
}

// pValue gives the value that decided a test, and the raw one if a correction changed it.
func pValue(test model.Comparison) string {
	decisive, raw := probability(math.Max(test.Adjusted, test.P)), probability(test.P)
	if decisive == raw {
		return raw
	}
	return fmt.Sprintf("%s (%s before correction)", decisive, raw)
}

func probability(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return strconv.FormatFloat(p, 'f', 3, 64)
}

func stopReason(stopped string) string {
	reason := stopped
	switch stopped {
	case "no-improvement":
		reason = "nothing that it tried next was an improvement"
	case "error-target":
		reason = "the error was low enough"
	case "step-limit":
		reason = "it had taken all the steps allowed"
	case "cycle":
		reason = "it came back to a network that it had left"
	case model.TimeLimit:
		reason = "time ran out"
	case model.Interrupted:
		reason = "it was interrupted"
	}
	return "The search stopped because " + reason + "."
}
