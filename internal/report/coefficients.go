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
	"github.com/mostnet/mostnet/internal/order"
	"github.com/mostnet/mostnet/internal/words"
)

const (
	classesPerTable  = 4
	mostCoefficients = 5000 // for one target
	mostLearnedLines = 30   // for one column's levels or words
)

// A term is one line of an additive model, in its column's own units.
type term struct {
	column, meaning string
	input           int
	factors         []float64 // the term is the sum of these times the weights from its input on
}

// An additiveModel is the mean of networks that have no hidden layer.
type additiveModel struct{ *model.Model }

func (m additiveModel) weight(place int) (mean float64) {
	for _, net := range m.Networks {
		mean += float64(net.Weights[place]) / float64(len(m.Networks))
	}
	return mean
}

// adds is what a term adds to one output.
func (m additiveModel) adds(t term, output int) (sum float64) {
	for i, factor := range t.factors {
		sum += factor * m.weight(output*m.Networks[0].Inputs+t.input+i)
	}
	return sum
}

// terms lists the most important columns first, and counts the weak levels and words that it leaves out.
func (m additiveModel) terms() (all []term, omitted int) {
	names, starts := m.Transform.InputNames(), m.Transform.Starts()
	for i, f := range m.Transform {
		switch {
		case f.Width() == 0:
		case f.Number != nil:
			all = append(all, numberTerms(f, starts[i], names)...)
		case f.Learned() == nil:
			all = append(all, levelTerms(f, starts[i])...)
		default:
			kept := m.strongest(learnedTerms(f, starts[i]))
			all, omitted = append(all, kept...), omitted+len(f.Vocabulary())-len(kept)
		}
	}
	place := map[string]int{}
	for i, column := range m.Diagnostics.Importance {
		place[column.Column] = i
	}
	slices.SortStableFunc(all, func(a, b term) int { return place[a.column] - place[b.column] })
	return all, omitted
}

// strongest keeps the terms that move some output most, the strongest first.
func (m additiveModel) strongest(terms []term) (kept []term) {
	strengths := make([]float64, len(terms))
	for output := range m.Networks[0].Outputs() {
		for i, t := range terms {
			strengths[i] = max(strengths[i], math.Abs(m.adds(t, output)))
		}
	}
	for _, i := range order.Descending(strengths)[:min(len(terms), mostLearnedLines)] {
		kept = append(kept, terms[i])
	}
	return kept
}

func levelTerms(f feature.Feature, first int) (all []term) {
	for i, level := range f.Category.Levels {
		t := term{f.Column, "is " + cmp.Or(level, "blank"), first + i, []float64{1}}
		if f.Category.Signed {
			t.input, t.factors[0] = first, float64(f.Category.SignedInputs()[i])
		}
		all = append(all, t)
	}
	return all
}

// learnedTerms has a term for each row of the feature's table.
func learnedTerms(f feature.Feature, first int) (all []term) {
	var meanings []string
	for _, name := range f.Vocabulary() {
		if f.Words != nil {
			meanings = append(meanings, "has "+quoted(name))
		} else {
			meanings = append(meanings, "is "+cmp.Or(name, "blank"))
		}
	}
	if f.Number != nil {
		for _, knot := range f.Number.Curve.Knots {
			meanings = append(meanings, "at "+f.Spell(knot))
		}
		meanings = append(meanings, "is missing")
	}
	for row, meaning := range meanings {
		t := term{column: f.Column, meaning: meaning, input: first}
		for _, value := range f.Learned().Row(row) {
			t.factors = append(t.factors, float64(value))
		}
		all = append(all, t)
	}
	return all
}

func numberTerms(f feature.Feature, first int, inputNames []string) (all []term) {
	n, from := f.Number, first
	if n.Curve != nil {
		all, from = learnedTerms(f, first), first+n.Curve.Width
	}
	for input := from; input < first+f.Width(); input++ {
		all = append(all, term{f.Column, strings.TrimPrefix(inputNames[input], f.Column+" "), input, []float64{1}})
	}
	if n.FlagMissing && n.Curve == nil {
		all[len(all)-1].meaning = "is missing"
	}
	switch slope := &all[0]; {
	case n.NoValue || n.Curve != nil:
	case n.Log > 0:
		slope.meaning, slope.factors[0] = "per doubling from "+words.Number(n.Center), math.Ln2/n.Scale
	case f.HoldsDates():
		slope.meaning, slope.factors[0] = "per day after "+date(n.Center, time.DateOnly), secondsPerDay/n.Scale
	default:
		slope.meaning, slope.factors[0] = "per unit above "+toStep(n.Center, n.Scale/100), 1/n.Scale
	}
	return all
}

// A scorecard says how to read one target's outputs.
type scorecard struct {
	headings     []string // one for each output
	caption      string
	start, write func(output float64) string // of a bias, and of what a term adds
}

func scorecardOf(target *objective.Target) scorecard {
	scaled := func(scale float64) func(float64) string {
		return func(output float64) string { return words.Number(scale * output) }
	}
	switch {
	case len(target.Classes) > 2:
		return scorecard{target.Classes, "Each class's score is its starting value plus every line that applies, and the highest score wins.", scaled(1), scaled(1)}
	case len(target.Classes) == 2:
		signed := scaled(float64(2*target.Positive - 1))
		return scorecard{[]string{"Adds"}, "The log-odds of " + quoted(target.Classes[target.Positive]) + " are the starting value plus every line that applies.", signed, signed}
	}
	subject := "The prediction"
	if target.Exposure != "" {
		subject += " for each unit of " + quoted(target.Exposure)
	}
	if target.Link == objective.LogLink {
		return scorecard{
			[]string{"Changes by"}, subject + " is the starting value, changed in turn by the percentage on every line that applies.",
			func(output float64) string { return words.Number(target.Value(float32(output))) }, percentChange,
		}
	}
	return scorecard{
		[]string{"Adds"}, subject + " is the starting value plus every line that applies.",
		func(output float64) string { return toStep(target.Center+target.Scale*output, target.Scale/1000) }, scaled(target.Scale),
	}
}

// percentChange writes the change that adding to a logarithm makes. A vast one is written as that addition.
func percentChange(log float64) string {
	const vast = 9
	switch change := words.Number(100*math.Expm1(log)) + "%"; {
	case math.Abs(log) > vast:
		return "× exp(" + words.Number(log) + ")"
	case log > 0:
		return "+" + change
	default:
		return change
	}
}

// coefficientFigures needs a model with no hidden layer.
func coefficientFigures(stored *model.Model) []figure {
	var figures []figure
	m, output := additiveModel{stored}, 0
	all, omitted := m.terms()
	for _, target := range m.Targets {
		card := scorecardOf(&target)
		shown := all[:min(len(all), max(mostCoefficients/len(card.headings), 1))]
		caption := card.caption + coefficientCaveats(stored, omitted+len(all)-len(shown))
		for chunk := range slices.Chunk(card.headings, classesPerTable) {
			size := whole
			if len(card.headings) == 1 {
				size = half
			}
			figures = append(figures, figure{Title: "Coefficients for " + quoted(target.Name), Caption: caption, Width: size, Table: m.table(shown, card, chunk, output)})
			output, caption = output+len(chunk), ""
		}
	}
	return figures
}

func coefficientCaveats(m *model.Model, omitted int) string {
	var caveats string
	hasNumber := func(matches func(n *feature.Number) bool) bool {
		return slices.ContainsFunc(m.Transform, func(f feature.Feature) bool { return f.Number != nil && matches(f.Number) })
	}
	if hasNumber(func(n *feature.Number) bool { return n.Curve != nil }) {
		caveats += " A curve runs straight between the values listed, and is level beyond them."
	}
	if hasNumber(func(n *feature.Number) bool { return n.Curve == nil && n.Bend != 0 }) {
		caveats += " Each slope holds near the value that it is measured from, and flattens far from it."
	}
	if hasNumber(func(n *feature.Number) bool { return n.Curve == nil && n.Log > 0 }) {
		caveats += " A doubling counts for less among a column's smallest values."
	}
	if len(m.Networks) > 1 {
		caveats += " The networks' coefficients are averaged."
	}
	if omitted > 0 {
		caveats += " This leaves out " + words.Counted(omitted, "line") + " of the least weight."
	}
	return caveats
}

// table has a column for each heading, which stand for the outputs from first on.
func (m additiveModel) table(terms []term, card scorecard, headings []string, first int) *table {
	t := newTable(plain("Column"))
	if len(headings) > 1 {
		t.Class = "even"
	}
	start, biases := []cell{plain("Starting value")}, m.Networks[0].Layers()[0].Biases
	for i, heading := range headings {
		t.Head, start = append(t.Head, numeral(heading)), append(start, numeral(card.start(m.weight(biases+first+i))))
	}
	t.add(start...)
	for _, term := range terms {
		cells := []cell{{Text: term.column, Detail: term.meaning}}
		for i := range headings {
			cells = append(cells, numeral(card.write(m.adds(term, first+i))))
		}
		t.add(cells...)
	}
	return t.fold(10, "line")
}
