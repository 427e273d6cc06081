package train

import (
	"math"
	"testing"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
)

func TestAFoldIsBalancedOnItsOwnTrainingRowsAlone(t *testing.T) {
	// Row 2 is held out. Row 3 is of its group, and was left out of the search's sample.
	data := &network.Data{Rows: 4, Inputs: 1, Heads: []network.Head{{Kind: network.Linear, Size: 1}}, X: make([]float32, 4), Y: []float32{1, 2, 7, 6}}
	encoding := &crossval.Encoding{Targets: []objective.Target{{Name: "y", Scale: 1}}, Dataset: &fit.Dataset{Data: data}}
	untrained := func() crossval.Committee {
		shape := data.Shape(nil, network.SiLU)
		return crossval.Committee{Encoding: encoding, Networks: []network.Network{{Shape: shape, Weights: make([]float32, 2)}}}
	}
	final := &crossval.Final{
		Committee: untrained(),
		HeldOut:   []crossval.HeldOut{{Committee: untrained(), Train: []int32{0, 1}, Rows: []int32{2}}},
	}
	balanceTotals(final)
	whole, fold := final.Outputs([]int32{2})[0], final.HeldOut[0].Outputs([]int32{2})[0]
	if math.Abs(float64(whole-4)) > 0.01 || math.Abs(float64(fold-1.5)) > 0.01 {
		t.Errorf("the saved network answers %v and the fold's %v, want 4 and 1.5", whole, fold)
	}
}
