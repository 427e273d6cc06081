package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/study"
	"github.com/mostnet/mostnet/internal/words"
)

// Comparison writes the page that sets methods side by side.
func Comparison(w io.Writer, c *study.Comparison) error {
	ending, datasets := c.Outline()
	p := &page{Kind: "comparison report", Title: "Methods compared on " + datasetsTitle(datasets), Warnings: experimentWarnings(ending, datasets)}
	scored := slices.DeleteFunc(slices.Clone(c.Datasets), func(d study.Compared) bool { return len(d.Methods) == 0 })
	// On an unfinished dataset, the methods that are missing might have won.
	complete := slices.DeleteFunc(slices.Clone(scored), func(d study.Compared) bool { return !d.Complete })
	switch len(complete) {
	case 0:
		p.Verdict = []string{nothingFinished}
	case 1:
		p.Verdict = []string{"On " + complete[0].Name + ", " + describeWinner(&complete[0])}
	default:
		all := standings(complete)
		p.Verdict = []string{describeStandings(all, len(complete))}
		p.add("Over all datasets", "", standingsFigure(all, len(complete)))
	}
	p.Verdict = append(p.Verdict, "Every method was scored on the same rows ("+c.Outer+"), which played no part in its training or its search.")
	for _, dataset := range scored {
		p.addDataset(dataset.Table, "Here "+describeWinner(&dataset), methodFigures(&dataset)...)
	}
	return p.write(w)
}

func lowestError(dataset *study.Compared) study.Method {
	return slices.MinFunc(dataset.Methods, func(a, b study.Method) int { return cmp.Compare(a.Error, b.Error) })
}

// nearBest reports whether no test found the named method worse than the best.
func nearBest(dataset *study.Compared, name string) bool {
	return len(dataset.Groups) == 0 || slices.Contains(dataset.Groups[0], name)
}

func describeWinner(dataset *study.Compared) string {
	best := lowestError(dataset)
	sentence := best.Name + " had the lowest error"
	tied := slices.DeleteFunc(slices.Clone(dataset.Methods), func(m study.Method) bool { return m.Name == best.Name || !nearBest(dataset, m.Name) })
	smallest := slices.MinFunc(append([]study.Method{best}, tied...), func(a, b study.Method) int { return cmp.Compare(a.Parameters, b.Parameters) })
	var rivals []string
	for _, method := range tied {
		rivals = append(rivals, method.Name)
	}
	switch {
	case len(dataset.Methods) == 1:
		return best.Name + " is the only method scored."
	case len(dataset.Groups) == 0:
		return sentence + ", though the differences could not be tested."
	case len(rivals) == 0:
		return sentence + ", clearly below every other method's."
	}
	return fmt.Sprintf("%s, with no clear difference from %s. Of these, %s made the smallest networks.", sentence, listed(rivals), smallest.Name)
}

// A standing sums up one method over datasets.
type standing struct {
	name           string
	lowest, near   int
	units, seconds float64
}

func standings(datasets []study.Compared) []standing {
	var all []standing
	for _, dataset := range datasets {
		for _, method := range dataset.Methods {
			i := slices.IndexFunc(all, func(s standing) bool { return s.name == method.Name })
			if i < 0 {
				i, all = len(all), append(all, standing{name: method.Name})
			}
			if method.Error == lowestError(&dataset).Error {
				all[i].lowest++
			}
			if nearBest(&dataset, method.Name) {
				all[i].near++
			}
			all[i].units += method.Units
			all[i].seconds += method.CPUSeconds
		}
	}
	return all
}

func describeStandings(all []standing, datasets int) string {
	most := slices.MaxFunc(all, func(a, b standing) int { return a.lowest - b.lowest }).lowest
	var leaders, unbeaten []string
	for _, s := range all {
		if s.lowest == most {
			leaders = append(leaders, s.name)
		}
		if s.near == datasets {
			unbeaten = append(unbeaten, s.name)
		}
	}
	sentence := fmt.Sprintf("The lowest error came most often from %s: on %d of %d datasets. ", listed(leaders), most, datasets)
	switch len(unbeaten) {
	case 0:
		return sentence + "Every method was clearly beaten somewhere."
	case len(all):
		return sentence + "No method was clearly beaten on any of them."
	}
	return sentence + "Only " + listed(unbeaten) + " went without a clear defeat."
}

func standingsFigure(all []standing, datasets int) figure {
	t := newTable(plain("Method"), numeral("Lowest error"), numeral("Clearly beaten"), numeral("Mean units"), numeral("CPU seconds"))
	for _, s := range all {
		t.add(plain(s.name), numeral(words.Thousands(s.lowest)), numeral(words.Thousands(datasets-s.near)),
			numeral(words.Tenths(s.units/float64(datasets))), numeral(words.Number(s.seconds)))
	}
	return figure{Caption: "The first two figures count datasets. A tie counts for each method in it.", Width: whole, Table: t}
}

func methodFigures(dataset *study.Compared) []figure {
	title, write, scale := "Squared error over the target's variance", words.Number, numberAxis
	switch dataset.Task {
	case "classification":
		title, write, scale = "Rows wrong", words.Percent, percentAxis
	case "mixed":
		title = "Error, averaged over the targets"
	}
	t := newTable(plain("Method"), numeral("Error"), numeral("Units"), numeral("Parameters"), numeral("CPU s"))
	var names []string
	var ends []float64
	ranges, best := make([]model.Range, len(dataset.Methods)), lowestError(dataset)
	for i, method := range dataset.Methods {
		t.addMarked(method.Error == best.Error, plain(method.Name), numeral(write(method.Error)), numeral(words.Tenths(method.Units)),
			numeral(words.Thousands(int(math.Round(method.Parameters)))), numeral(words.Number(method.CPUSeconds)))
		_, margin := meanAndMargin(method.Errors)
		ranges[i] = model.Range{Low: max(method.Error-margin, 0), High: method.Error + margin}
		names, ends = append(names, method.Name), append(ends, ranges[i].Low, ranges[i].High)
	}
	const rowHeight = 30
	c := &chart{X: scale(title, roomFor(ends)), Y: namedAxis("", names).downward(), Height: rowHeight * max(len(names), 3)}
	for i, method := range dataset.Methods {
		class, y := "c0", float64(i)+0.5
		if method.Error == best.Error {
			class = "c1 chosen"
		}
		c.line(class+" faint", point{ranges[i].Low, y}, point{ranges[i].High, y})
		c.dot(class, point{method.Error, y}, write(method.Error))
	}
	return []figure{
		{Title: "Error", Caption: "Bars are 95% intervals over the repeated scorings. Further left is better.", Chart: c},
		{Title: "Error, size and time", Caption: describeGroups("error", dataset.Groups), Table: t},
	}
}
