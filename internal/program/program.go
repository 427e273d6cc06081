// Package program lowers a model to the short list of operations that
// prediction runs and every export prints.
package program

import (
	"math"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
)

// A Program reads a cell for each feature. Its Operations turn the cells into
// the inputs x, its Committee turns x into the outputs y, and its Answers read y.
type Program struct {
	Features feature.Transform
	feature.Operations
	Places    int // in x; the committee takes the first of them
	Committee Committee
	Answers   []Answer
}

// A Committee gives the mean outputs of networks that have one shape.
type Committee struct {
	network.Shape
	Members []network.Network
}

// An Answer reads a target from y[At:At+Size].
type Answer struct {
	objective.Target
	network.Head
	At       int
	Exposed  *Exposure // nil unless the target is a rate
	Interval *Interval // nil unless one was asked for
}

// An Exposure is the cell that a rate is multiplied by.
type Exposure struct {
	Feature int
	Blank   float64 // stands in for a missing cell
}

// Times gives the total for a rate. The result is always finite.
func (e *Exposure) Times(rate, cell float64) float64 {
	if math.IsNaN(cell - cell) {
		cell = e.Blank
	}
	return min(max(rate*max(cell, 0), -math.MaxFloat64), math.MaxFloat64)
}

// Lower takes a valid model, whose values the program shares.
func Lower(m *model.Model) *Program {
	p := &Program{
		Features: m.Transform, Operations: m.Transform.Lower(), Places: m.Transform.Width(),
		Committee: Committee{m.Networks[0].Shape, m.Networks}, Answers: Answers(m.Targets),
	}
	for i, target := range m.Targets {
		if target.Exposure != "" {
			at := m.Transform.Index(target.Exposure)
			p.Answers[i].Exposed = &Exposure{at, m.Transform[at].Number.Center}
		}
	}
	return p
}

// A Layer is one layer of one network: a row of weights and a bias for each unit.
type Layer struct {
	Rows [][]float32
	Bias []float32
}

// Weights gives each member's layers.
func (c Committee) Weights() [][]Layer {
	members := make([][]Layer, len(c.Members))
	for i, net := range c.Members {
		for _, l := range c.Layers() {
			layer := Layer{Bias: net.Weights[l.Biases:][:l.Units]}
			for unit := range l.Units {
				layer.Rows = append(layer.Rows, net.Weights[l.Weights+unit*l.Inputs:][:l.Inputs])
			}
			members[i] = append(members[i], layer)
		}
	}
	return members
}

// Answers places targets among their network's outputs. They give rates, and not totals.
func Answers(targets []objective.Target) []Answer {
	answers, at := make([]Answer, len(targets)), 0
	for i, target := range targets {
		answers[i] = Answer{Target: target, Head: target.Head(), At: at}
		at = answers[i].End()
	}
	return answers
}

// End is where the answer's outputs end in y.
func (a *Answer) End() int { return a.At + a.Size }
