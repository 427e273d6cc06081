package predict

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/kernel"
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
	engine       *Engine
	positiveOnly bool // an effect below 0 counts as 0
	first        network.Layer
	ends         []int                // of each column's inputs
	candidates   []int                // the features that make inputs, and so can be reasons
	fanOuts      [][]float32          // each network's first weights, input after input
	tails        []*network.Predictor // each network, from its first layer's sums on
}

func newExplainer(e *Engine, positiveOnly bool) *explainer {
	x := &explainer{engine: e, positiveOnly: positiveOnly, first: e.Networks[0].Layers()[0], ends: e.Transform.Starts()[1:]}
	for i, f := range e.Transform {
		if f.Width() > 0 {
			x.candidates = append(x.candidates, i)
		}
	}
	for i := range e.Networks {
		fanOut := make([]float32, x.first.Biases)
		for at, weight := range e.Networks[i].Weights[:x.first.Biases] {
			fanOut[at%e.inputs*x.first.Units+at/e.inputs] = weight
		}
		x.fanOuts, x.tails = append(x.fanOuts, fanOut), append(x.tails, network.NewPredictor(e.Networks[i].Tail()))
	}
	return x
}

// into returns a function that takes blocks of rows in order, and adds each row's
// count strongest reasons to each target's list.
func (x *explainer) into(reasons [][]reason, rows, count int) func(first int, inputs []float32, outcomes []*metrics.Outcome) {
	e := x.engine
	for t := range reasons {
		reasons[t] = make([]reason, 0, rows*count)
	}
	variants := len(x.ends) + 1 // the last is the row as it is
	sumsPerRow, outputsPerRow := variants*x.first.Units, variants*e.outputs
	together := min(rows, max(1, 8*kernel.Lanes/variants)) // few lanes are then left empty
	sums := make([]float32, together*sumsPerRow)
	outputs, means := make([]float32, together*outputsPerRow), make([]float32, together*outputsPerRow)
	return func(row int, inputs []float32, outcomes []*metrics.Outcome) {
		for group := range slices.Chunk(inputs, together*e.inputs) {
			size := len(group) / e.inputs
			network.Average(len(x.tails), means, outputs, func(member int, y []float32) {
				for i := range size {
					x.firstSums(member, group[i*e.inputs:][:e.inputs], sums[i*sumsPerRow:][:sumsPerRow])
				}
				x.tails[member].Rows(sums[:size*sumsPerRow], y)
			})
			for i := range size {
				x.rank(reasons, count, means[i*outputsPerRow:][:outputsPerRow], outcomes, row+i)
			}
			row += size
		}
	}
}

// rank adds one row's reasons, given the outputs of its variants. An effect is on a
// number itself, on the probability of the positive class of two, or on the
// probability of the answer among more.
func (x *explainer) rank(reasons [][]reason, count int, outputs []float32, outcomes []*metrics.Outcome, row int) {
	e := x.engine
	for t := range e.program.Answers {
		target := &e.program.Answers[t]
		output, scale := target.At, target.Scale
		if len(target.Classes) == 2 {
			scale = float64(2*target.Positive - 1)
		} else if len(target.Classes) > 2 {
			output, scale = target.At+int(outcomes[t].Answers[row]), 1
		}
		kept, actual := reasons[t], outputs[len(x.ends)*e.outputs+output]
		for _, feature := range x.candidates {
			varied := outputs[feature*e.outputs+output]
			effect := scale * float64(actual-varied)
			if target.Link != "" || target.NonNegative {
				effect = target.Value(actual) - target.Value(varied)
			}
			if target.Exposed != nil {
				effect *= outcomes[t].Exposures[row]
			}
			if x.positiveOnly {
				effect = max(effect, 0)
			}
			kept = keepStrongest(kept, row*count, count, reason{feature, effect})
		}
		reasons[t] = kept
	}
}

// firstSums fills a row of sums for each column set to its typical value, and a last for the row unchanged.
func (x *explainer) firstSums(member int, inputs, sums []float32) {
	e, units := x.engine, x.first.Units
	actual := sums[len(sums)-units:][:units]
	copy(actual, e.Networks[member].Weights[x.first.Biases:])
	clear(sums[:len(sums)-units])
	input := 0
	for f, end := range x.ends {
		moved := sums[f*units:][:units]
		for ; input < end; input++ {
			value, change := inputs[input], e.Typical[input]-inputs[input]
			for unit, weight := range x.fanOuts[member][input*units:][:units] {
				actual[unit] += weight * value
				moved[unit] += weight * change
			}
		}
	}
	for f := range x.ends {
		moved := sums[f*units:][:units]
		for unit, sum := range actual {
			moved[unit] += sum
		}
	}
}

// keepStrongest adds r to the list that begins at reasons[start], which stays
// sorted by strength and no longer than count.
func keepStrongest(reasons []reason, start, count int, r reason) []reason {
	place, strength := len(reasons), math.Abs(r.effect)
	if place < start+count {
		reasons = append(reasons, r)
	} else if place--; math.Abs(reasons[place].effect) >= strength {
		return reasons
	}
	for ; place > start && math.Abs(reasons[place-1].effect) < strength; place-- {
		reasons[place] = reasons[place-1]
	}
	reasons[place] = r
	return reasons
}
