package report

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/words"
)

const (
	classesPerTable  = 4
	mostCoefficients = 5000 // for one target
)

// A term is one line of a linear model, in its column's own units.
type term struct {
	column, meaning string
	input           int
	factor          float64 // turns the input's weight into the term's
}

// terms lists the most important columns first.
func terms(m *model.Model) []term {
	var all []term
	names, input := m.Transform.InputNames(), 0
	for _, feature := range m.Transform {
		all = append(all, featureTerms(feature, input, names)...)
		input += feature.Width()
	}
	place := map[string]int{}
	for i, column := range m.Diagnostics.Importance {
		place[column.Column] = i
	}
	slices.SortStableFunc(all, func(a, b term) int { return place[a.column] - place[b.column] })
	return all
}

func featureTerms(f feature.Feature, first int, inputNames []string) []term {
	var all []term
	if c := f.Category; c != nil {
		for i, level := range c.Levels {
			t := term{f.Column, "is " + cmp.Or(level, "blank"), first + i, 1}
			if c.Signed {
				t.input, t.factor = first, float64(2*i-1)
			}
			all = append(all, t)
		}
		return all
	}
	for input := first; input < first+f.Width(); input++ {
		all = append(all, term{f.Column, strings.TrimPrefix(inputNames[input], f.Column+" "), input, 1})
	}
	n := f.Number
	if n.FlagMissing {
		all[len(all)-1].meaning = "is missing"
	}
	switch {
	case n.NoValue:
	case n.Log > 0:
		all[0].meaning, all[0].factor = "per doubling from "+words.Number(n.Center), math.Ln2/n.Scale
	case f.HoldsDates():
		all[0].meaning, all[0].factor = "per day after "+date(n.Center, time.DateOnly), secondsPerDay/n.Scale
	default:
		all[0].meaning, all[0].factor = "per unit above "+toStep(n.Center, n.Scale/100), 1/n.Scale
	}
	return all
}

// coefficientFigures needs a model with no hidden layer.
func coefficientFigures(m *model.Model) []figure {
	var figures []figure
	all, output := terms(m), 0
	for _, target := range m.Targets {
		headings, scale := target.Classes, 1.0
		caption := "Each class's score is its starting value plus every line that applies, and the highest score wins."
		switch len(target.Classes) {
		case 0:
			headings, scale = []string{"Adds"}, target.Scale
			caption = "The prediction is the starting value plus every line that applies."
		case 2:
			headings, scale = []string{"Adds"}, float64(2*target.Positive-1)
			caption = "The log-odds of " + quoted(target.Classes[target.Positive]) + " are the starting value plus every line that applies."
		}
		shown := all[:min(len(all), max(mostCoefficients/len(headings), 1))]
		caption += coefficientCaveats(m, len(all)-len(shown))
		for chunk := range slices.Chunk(headings, classesPerTable) {
			t := coefficientTable(m, shown, chunk, output, scale, &target)
			size := whole
			if len(headings) == 1 {
				size = half
			}
			figures = append(figures, figure{Title: "Coefficients for " + quoted(target.Name), Caption: caption, Width: size, Table: t})
			output, caption = output+len(chunk), ""
		}
	}
	return figures
}

func coefficientCaveats(m *model.Model, omitted int) string {
	var caveats string
	if slices.ContainsFunc(m.Transform, func(f feature.Feature) bool { return f.Number != nil && f.Number.Bend != 0 }) {
		caveats += " Each slope holds near the value that it is measured from, and flattens far from it."
	}
	if slices.ContainsFunc(m.Transform, func(f feature.Feature) bool { return f.Number != nil && f.Number.Log > 0 }) {
		caveats += " A doubling counts for less among a column's smallest values."
	}
	if len(m.Networks) > 1 {
		caveats += " The networks' coefficients are averaged."
	}
	if omitted > 0 {
		caveats += " This leaves out " + words.Counted(omitted, "line") + " of the least important columns."
	}
	return caveats
}

// coefficientTable has a column for each heading, which stand for the outputs from first on.
func coefficientTable(m *model.Model, terms []term, headings []string, first int, scale float64, target *objective.Target) *table {
	layer := m.Networks[0].Layers()[0]
	weight := func(place int) (mean float64) {
		for _, net := range m.Networks {
			mean += scale * float64(net.Weights[place]) / float64(len(m.Networks))
		}
		return mean
	}
	t := newTable(plain("Column"))
	if len(headings) > 1 {
		t.Class = "even"
	}
	start := []cell{plain("Starting value")}
	for i, heading := range headings {
		value := words.Number(weight(layer.Biases + first + i))
		if len(target.Classes) == 0 {
			value = toStep(target.Center+weight(layer.Biases+first), target.Scale/1000)
		}
		t.Head, start = append(t.Head, numeral(heading)), append(start, numeral(value))
	}
	t.add(start...)
	for _, term := range terms {
		cells := []cell{{Text: term.column, Detail: term.meaning}}
		for i := range headings {
			cells = append(cells, numeral(words.Number(term.factor*weight((first+i)*layer.Inputs+term.input))))
		}
		t.add(cells...)
	}
	return t.fold(10, "line")
}
