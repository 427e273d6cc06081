package fit

import (
	"context"
	"slices"

	"github.com/mostnet/mostnet/internal/network"
)

// A subset is some of a dataset's inputs, as data of their own.
type subset struct {
	whole, data *network.Data
	inputs      []int // the place among the whole's inputs of each of its own
}

// trainOnSubset trains on the spec's Groups alone. The result has the shape of the whole dataset, with no weight on the other inputs.
func trainOnSubset(ctx context.Context, whole *Dataset, spec Spec) (Result, error) {
	s := newSubset(whole.Data, spec.Groups)
	if spec.Start != nil {
		spec.Start = new(s.narrowed(*spec.Start))
	}
	spec.Groups, spec.Teachers = nil, slices.Clone(spec.Teachers)
	for i, teacher := range spec.Teachers {
		spec.Teachers[i] = s.narrowed(teacher)
	}
	result, err := train(ctx, &Dataset{Data: s.data, Folds: whole.Folds}, spec)
	if err != nil {
		return result, err
	}
	result.Weights = s.widened(result.Hidden, result.Weights)
	if result.Pruned != nil {
		result.Pruned.Weights = s.widened(result.Hidden, result.Pruned.Weights)
	} else {
		result.Parameters = whole.Data.Shape(result.Hidden, "").Parameters() // only pruning's zeros are left out of a stored model
	}
	return result, nil
}

// newSubset takes the listed groups, and all that come from tables.
func newSubset(whole *network.Data, groups []int) subset {
	data := *whole
	s := subset{whole: whole, data: &data}
	data.Groups = nil
	for i, g := range slices.Collect(whole.EachGroup) {
		if _, listed := slices.BinarySearch(groups, i); listed || g.Tables > 0 {
			data.Groups = append(data.Groups, g.Inputs)
			for input := range g.Inputs {
				s.inputs = append(s.inputs, g.Input+input)
			}
		}
	}
	data.Inputs = len(s.inputs)
	data.X = make([]float32, 0, data.Rows*data.RowWidth())
	positions, plain := len(data.Tables), s.inputs[:data.Inputs-network.LookedUp(data.Tables)]
	for row := range slices.Chunk(whole.X, whole.RowWidth()) {
		data.X = append(data.X, row[:positions]...)
		for _, input := range plain {
			data.X = append(data.X, row[positions+input])
		}
	}
	return s
}

// narrowed leaves out a network's weights on the other inputs.
func (s subset) narrowed(start Start) Start {
	first := s.whole.Shape(start.Hidden, "").Layers()[0]
	var weights []float32
	for unit := range first.Units {
		for _, input := range s.inputs {
			weights = append(weights, start.Weights[unit*first.Inputs+input])
		}
	}
	return Start{start.Hidden, append(weights, start.Weights[first.Biases:]...)}
}

// widened gives a network weights of zero on the other inputs.
func (s subset) widened(hidden []int, weights []float32) []float32 {
	shape := s.whole.Shape(hidden, "")
	first, wide := shape.Layers()[0], make([]float32, shape.Size())
	for unit := range first.Units {
		for i, input := range s.inputs {
			wide[unit*first.Inputs+input] = weights[unit*len(s.inputs)+i]
		}
	}
	copy(wide[first.Biases:], weights[first.Units*len(s.inputs):])
	return wide
}
