package model

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/network"
)

// A reason is how far one column moved one answer: the answer as it is, less
// the answer with that column at its typical value.
type reason struct {
	feature int
	effect  float64
}

// An explainer predicts a row once for each column. Only the first layer's sums
// depend on the inputs, so it adjusts those and runs the rest of the network,
// which keeps the cost in line with the number of columns.
type explainer struct {
	engine *Engine
	first  network.Layer
	tails  committee // each network, from its first layer's sums on
}

func newExplainer(e *Engine) *explainer {
	x := &explainer{engine: e, first: e.Networks[0].Layers()[0]}
	for i := range e.Networks {
		x.tails = append(x.tails, network.NewPredictor(e.Networks[i].Tail()))
	}
	return x
}

// explain gives, for each target, the count strongest reasons of each row in turn.
// An effect is on a number itself, on the probability of the positive class of
// two, or on the probability of the answer among more.
func (x *explainer) explain(inputs []float32, outcomes []*metrics.Outcome, count int) [][]reason {
	e := x.engine
	variants := len(e.Transform) + 1 // the last is the row as it is
	sums := make([]float32, variants*x.first.Units)
	outputs, mean := make([]float32, variants*e.outputs), make([]float32, variants*e.outputs)
	reasons := make([][]reason, len(e.Targets))
	for row := range len(inputs) / e.inputs {
		clear(mean)
		for member, tail := range x.tails {
			x.firstSums(e.Networks[member].Weights, inputs[row*e.inputs:][:e.inputs], sums)
			tail.Rows(sums, outputs)
			for i, output := range outputs {
				mean[i] += output / float32(len(x.tails))
			}
		}
		offset := 0
		for t := range e.Targets {
			target := &e.Targets[t]
			output, scale := offset, target.Scale
			if len(target.Classes) == 2 {
				scale = float64(2*target.Positive - 1)
			} else if len(target.Classes) > 2 {
				output, scale = offset+int(outcomes[t].Answers[row]), 1
			}
			start, actual := len(reasons[t]), mean[(variants-1)*e.outputs+output]
			for feature := range e.Transform {
				effect := scale * float64(actual-mean[feature*e.outputs+output])
				reasons[t] = keepStrongest(reasons[t], start, count, reason{feature, effect})
			}
			offset += target.Head().Size
		}
	}
	return reasons
}

// firstSums fills a row of sums for each column set to its typical value, and a last for the row unchanged.
func (x *explainer) firstSums(weights, inputs, sums []float32) {
	e, units := x.engine, x.first.Units
	actual := sums[len(sums)-units:]
	copy(actual, weights[x.first.Biases:])
	clear(sums[:len(sums)-units])
	input := 0
	for f, feature := range e.Transform {
		moved := sums[f*units:][:units]
		for end := input + feature.Width(); input < end; input++ {
			value, change := inputs[input], e.Typical[input]-inputs[input]
			for unit := range moved {
				weight := weights[unit*e.inputs+input]
				actual[unit] += weight * value
				moved[unit] += weight * change
			}
		}
	}
	for moved := range slices.Chunk(sums[:len(sums)-units], units) {
		for unit, sum := range actual {
			moved[unit] += sum
		}
	}
}

// keepStrongest adds r to the list that begins at reasons[start], which stays
// sorted by strength and no longer than count.
func keepStrongest(reasons []reason, start, count int, r reason) []reason {
	place := len(reasons)
	for place > start && math.Abs(reasons[place-1].effect) < math.Abs(r.effect) {
		place--
	}
	if place == start+count {
		return reasons
	}
	reasons = slices.Insert(reasons, place, r)
	return reasons[:min(len(reasons), start+count)]
}
