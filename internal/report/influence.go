package report

import (
	"cmp"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/words"
)

// addInfluence shows which columns matter, and how.
func (p *page) addInfluence(m *model.Model) {
	var figures []figure
	if ranked := m.Diagnostics.Importance; len(ranked) > 1 && ranked[0].Value > 0 {
		figures = append(figures, importanceFigure(ranked))
	}
	if len(m.Summary.Hidden) == 0 {
		figures = append(figures, coefficientFigures(m)...)
	}
	p.add("What drives the answer", "This describes the model, and is no proof of cause and effect.", figures...)
	for t, target := range m.Targets {
		intro := "The average answer when one column is set to each value in turn, and the others are left as they are."
		if len(target.Classes) > colours {
			intro += " Each chart shows the classes that its column moves most."
		}
		p.add("How the leading columns move "+quoted(target.Name), intro, responseFigures(m, t)...)
	}
}

func importanceFigure(ranked []model.Importance) figure {
	t := &table{Class: "even", Head: []cell{plain("Column"), {Class: "bar"}, numeral("Share")}}
	for _, column := range ranked {
		t.add(plain(column.Column), bar(column.Value/ranked[0].Value), numeral(share(column.Value)))
	}
	return figure{
		Title: "Column importance", Table: t.fold(10, "column"),
		Caption: "How much the error grows when a column is shuffled, as a share of the growth for all columns. " +
			"Columns that carry the same information can hide each other.",
	}
}

func share(value float64) string {
	if value > 0 && value < 0.001 {
		return "<0.1%"
	}
	return words.Percent(value)
}

// responseFigures draws one target's responses, all on one scale so that they can be compared.
func responseFigures(m *model.Model, t int) []figure {
	target := &m.Targets[t]
	var responses []model.Response
	var values []float64
	for _, response := range m.Diagnostics.Responses {
		lines := response.Lines
		response.Lines = nil
		for _, line := range lines {
			if line.Target == t {
				line.Values = slices.Clone(line.Values)
				for i := 0; i < len(line.Values) && len(target.Classes) == 0; i++ {
					line.Values[i] = target.Value(float32(line.Values[i]))
				}
				response.Lines, values = append(response.Lines, line), append(values, line.Values...)
			}
		}
		if len(response.Lines) > 0 {
			responses = append(responses, response)
		}
	}
	if len(responses) == 0 {
		return nil
	}
	answers := numberAxis("Predicted "+target.Name, padded(extent(values...), 0.08))
	if len(target.Classes) > 0 {
		answers = percentAxis("Probability", model.Range{High: min(max(1.15*slices.Max(values), 1e-4), 1)})
	}
	figures := make([]figure, len(responses))
	for i, response := range responses {
		feature := &m.Transform[response.Feature]
		figures[i] = figure{Title: feature.Column, Width: third, Chart: responseChart(response, feature, target, answers)}
	}
	return figures
}

func responseChart(r model.Response, f *feature.Feature, target *objective.Target, answers axis) *chart {
	c := &chart{Y: answers}
	switch {
	case f.Category != nil:
		var levels []string
		for _, level := range r.Levels {
			levels = append(levels, cmp.Or(f.Category.Levels[level], "(blank)"))
		}
		c.X, c.Y = answers, namedAxis("", levels).downward()
		if len(levels) < len(f.Category.Levels) {
			c.Y.Title = "The commonest of " + words.Counted(len(f.Category.Levels), "value")
		}
	case r.Period != 0:
		c.X = cycleAxis(r.Period)
	case f.HoldsDates():
		c.X = dateAxis("", *r.Over)
	default:
		c.X = numberAxis("", *r.Over)
	}
	for place, line := range r.Lines {
		class := classColour(target, line.Class, place)
		if len(target.Classes) > 0 {
			c.key(class, className(target, line.Class))
		}
		var points []point
		for i, value := range line.Values {
			if f.Category != nil {
				c.dot(class, point{value, float64(i) + 0.5}, "")
			} else {
				points = append(points, point{r.Over.At(float64(i) / float64(len(line.Values)-1)), value})
			}
		}
		c.line(class, points...)
	}
	return c
}
