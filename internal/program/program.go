// Package program lowers a model to the short list of operations that
// prediction runs and every export prints.
package program

import (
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
	At int
}

// Lower takes a valid model, whose values the program shares.
func Lower(m *model.Model) *Program {
	return &Program{
		Features: m.Transform, Operations: m.Transform.Lower(),
		Committee: Committee{m.Networks[0].Shape, m.Networks}, Answers: Answers(m.Targets),
	}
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

// Answers places targets among their network's outputs.
func Answers(targets []objective.Target) []Answer {
	answers, at := make([]Answer, len(targets)), 0
	for i, target := range targets {
		answers[i] = Answer{target, target.Head(), at}
		at = answers[i].End()
	}
	return answers
}

// End is where the answer's outputs end in y.
func (a *Answer) End() int { return a.At + a.Size }
