package fit

import (
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

// ruled is one fold of random ±1 inputs, of which it tests the last quarter.
func ruled(rows, inputs int, head network.Head, rule func(pattern uint) float32) *Dataset {
	random := rand.New(rand.NewPCG(1, 1))
	data := &network.Data{Rows: rows, Inputs: inputs, Heads: []network.Head{head}}
	var order []int32
	for row := range rows {
		pattern := random.UintN(1 << inputs)
		for bit := range inputs {
			data.X = append(data.X, float32(pattern>>bit&1)*2-1)
		}
		data.Y, order = append(data.Y, rule(pattern)), append(order, int32(row))
	}
	return &Dataset{Data: data, Folds: []resample.Fold{{Train: order[:rows*3/4], Test: order[rows*3/4:]}}}
}

func parityTable(inputs int) *Dataset {
	return ruled(1000, inputs, network.Head{Kind: network.Logistic, Size: 1}, func(pattern uint) float32 { return float32(bits.OnesCount(pattern) % 2) })
}

func runPapers(t *testing.T, data *Dataset, spec Spec) Result {
	t.Helper()
	spec.Recipe.Activation = network.Sigmoid
	result, err := Run(t.Context(), data, spec)
	if err != nil {
		t.Fatal(err)
	}
	result.CPU = 0
	return result
}

func TestRivalsLearnEveryKindOfTarget(t *testing.T) {
	for name, data := range map[string]*Dataset{
		"2-bit parity":  parityTable(2),
		"3-bit parity":  parityTable(3),
		"4-bit parity":  parityTable(4),
		"three classes": ruled(1000, 4, network.Head{Kind: network.Softmax, Size: 3}, func(p uint) float32 { return float32(p % 3) }),
		"a product":     ruled(1000, 3, network.Head{Kind: network.Linear, Size: 1}, func(p uint) float32 { return float32((p^p>>1)&1)*2 - 1 }),
	} {
		for _, method := range []Method{DNC, Cascade} {
			for seed := range uint64(3) {
				spec := Spec{Recipe: Recipe{Method: method, Rate: 0.05}, Seed: seed}
				result := runPapers(t, data, spec)
				if result.Test.Error > 0.01 || len(result.Hidden) == 0 || result.Hidden[0] > 8 || result.Parameters != len(result.Weights) {
					t.Errorf("%s on %s, seed %d: layers %v have an error of %v", method, name, seed, result.Hidden, result.Test.Error)
				}
			}
		}
	}
}

func TestRivalsNeverSeeTheTestRows(t *testing.T) {
	data, spoilt := parityTable(3), parityTable(3)
	for _, row := range spoilt.Folds[0].Test {
		spoilt.Data.Y[row] = 1 - spoilt.Data.Y[row]
	}
	for _, method := range []Method{DNC, Cascade} {
		spec := Spec{Recipe: Recipe{Method: method, Rate: 0.05}}
		if !slices.Equal(runPapers(t, data, spec).Weights, runPapers(t, spoilt, spec).Weights) {
			t.Errorf("the weights of %s depend on the test rows' targets", method)
		}
	}
}

func TestCurveMatchesShorterFits(t *testing.T) {
	noisy := rand.New(rand.NewPCG(2, 2))
	// The first is still improving at the end, and the second converges early.
	for _, data := range []*Dataset{parityTable(3), ruled(300, 3, network.Head{Kind: network.Linear, Size: 1}, func(uint) float32 { return noisy.Float32() })} {
		spec := Spec{Hidden: []int{4}, Recipe: Recipe{Method: SGD, Rate: 0.01, Epochs: 250, Curve: true}}
		curve := runPapers(t, data, spec).Curve
		var want []Losses
		for spec.Recipe.Epochs = CurveEpochs; spec.Recipe.Epochs <= 250; spec.Recipe.Epochs += CurveEpochs {
			want = append(want, runPapers(t, data, spec).Test)
		}
		if !reflect.DeepEqual(curve, want) {
			t.Errorf("the curve is %v, but separate fits give %v", curve, want)
		}
	}
}

func TestTheRateRecoversFromBeingTooHigh(t *testing.T) {
	data := ruled(1000, 6, network.Head{Kind: network.Linear, Size: 1}, func(p uint) float32 { return float32(p)/16 - 2 })
	for _, hidden := range [][]int{{}, {50}} {
		result := runPapers(t, data, Spec{Hidden: hidden, Recipe: Recipe{Method: SGD, Rate: 0.1, Epochs: 100}})
		if result.Test.Squared > 0.01 {
			t.Errorf("layers %v leave a squared error of %v on a plane", hidden, result.Test.Squared)
		}
	}
}
