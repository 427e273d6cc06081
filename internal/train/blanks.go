package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
)

// averageBlanks gives a blank its column's average effect, in each category that has learned none for it.
// A blank would otherwise make every input 0. That is the effect of the rare labels, which can
// be far from typical, or one that no training row has fixed. Known labels keep their answers.
func (p *Plan) averageBlanks(m *model.Model) {
	if p.Method.Preset != presetAuto {
		return
	}
	m.Transform, m.Typical, m.Networks = slices.Clone(m.Transform), slices.Clone(m.Typical), slices.Clone(m.Networks)
	for n := range m.Networks {
		m.Networks[n].Weights = slices.Clone(m.Networks[n].Weights)
	}
	room, units := cmp.Or(p.Goal.MaxParameters, math.MaxInt)-m.Parameters(), len(m.Networks)*m.Networks[0].Layers()[0].Units
	starts := m.Transform.Starts()
	var widened []oneHot
	for i, f := range m.Transform {
		if f.Category == nil {
			continue
		}
		c, means := new(*f.Category), m.Typical[starts[i]:starts[i+1]]
		m.Transform[i].Category = c
		switch levels := (oneHot{starts[i], means}); {
		case c.Signed:
			centreSigned(m, c, starts[i])
		case c.Vectors == nil && levels.coversEveryRow():
			levels.centre(m)
		case slices.Contains(c.Levels, ""):
		case c.Vectors == nil && units <= room:
			c.Levels, room = slices.Concat(c.Levels, []string{""}), room-units
			widened = append(widened, levels)
		case c.Vectors != nil && len(means) <= room:
			c.Levels, room = slices.Concat(c.Levels, []string{""}), room-len(means)
			c.Vectors = &feature.Table{Width: len(means), Values: slices.Concat(c.Vectors.Values, means)}
		}
	}
	addMeanInputs(m, widened)
}

// centreSigned moves the mean of a two-level input into the biases. Otherwise 0 is halfway between the levels, however rare one is.
func centreSigned(m *model.Model, c *feature.Category, input int) {
	c.Center, m.Typical[input] = m.Typical[input], 0
	eachUnit(m, func(weights []float32, bias *float32) { *bias += float32(c.Center * weights[input]) })
}

// A oneHot is the run of inputs that a category's levels make, and the share of the rows that has each.
type oneHot struct {
	first  int
	shares []float32
}

func (o oneHot) coversEveryRow() bool {
	const rounding = 1e-5
	covered := 0.0
	for _, share := range o.shares {
		covered += float64(share)
	}
	return covered >= 1-rounding
}

// meanWeight is what the column adds to a unit, on average.
func (o oneHot) meanWeight(weights []float32) (mean float32) {
	for i, share := range o.shares {
		mean += float32(share * weights[o.first+i])
	}
	return mean
}

// centre moves the mean weight into the biases, which makes an unseen label typical too.
// It would change the answer of any training row that has no level.
func (o oneHot) centre(m *model.Model) {
	eachUnit(m, func(weights []float32, bias *float32) {
		mean := o.meanWeight(weights)
		for i := range o.shares {
			weights[o.first+i] -= mean
		}
		*bias += mean
	})
}

// addMeanInputs follows the levels of each column, in ascending order, with an input that has their mean weight.
func addMeanInputs(m *model.Model, columns []oneHot) {
	widen := func(row []float32, added func(oneHot, []float32) float32) []float32 {
		wider, from := make([]float32, 0, len(row)+len(columns)), 0
		for _, column := range columns {
			end := column.first + len(column.shares)
			wider, from = append(append(wider, row[from:end]...), added(column, row)), end
		}
		return append(wider, row[from:]...)
	}
	for n, net := range m.Networks {
		first := net.Layers()[0]
		var weights []float32
		for unit := range first.Units {
			weights = append(weights, widen(net.Weights[unit*first.Inputs:][:first.Inputs], oneHot.meanWeight)...)
		}
		m.Networks[n].Weights = slices.Concat(weights, net.Weights[first.Biases:])
		m.Networks[n].Inputs += len(columns)
	}
	m.Typical = widen(m.Typical, func(oneHot, []float32) float32 { return 0 })
}

// eachUnit visits the weights and the bias of every unit in a first layer.
func eachUnit(m *model.Model, visit func(weights []float32, bias *float32)) {
	for _, net := range m.Networks {
		first := net.Layers()[0]
		for unit := range first.Units {
			visit(net.Weights[unit*first.Inputs:][:first.Inputs], &net.Weights[first.Biases+unit])
		}
	}
}
