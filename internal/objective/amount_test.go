package objective

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

var aims = []struct {
	loss Loss
	link string
}{{Squared, ""}, {Absolute, ""}, {"quantile:0.9", ""}, {Squared, LogLink}, {Poisson, LogLink}, {Tweedie, LogLink}, {Gamma, LogLink}}

// amounts gives a small problem whose target suits the loss, fitted as training would.
func amounts(random *rand.Rand, loss Loss, link string) (Target, *network.Data) {
	data := &network.Data{Rows: 27, Inputs: 3}
	var values, weights []float64
	for row := range data.Rows {
		data.X = append(data.X, float32(random.NormFloat64()), float32(random.NormFloat64()), float32(random.NormFloat64()))
		values, weights = append(values, 50*math.Exp(random.NormFloat64())), append(weights, float64(1+row%3)/2)
		if row%4 == 0 && loss.Suits(0) {
			values[row] = 0
		}
		data.Weights = append(data.Weights, float32(weights[row]))
	}
	target, head, y := Target{Center: stat.Mean(values, weights), Scale: stat.PopStdDev(values, weights)}.Fitted(loss, link, values, weights)
	data.Heads, data.Y = []network.Head{head}, y
	return target, data
}

func meanLoss(net *network.Network, data *network.Data) (mean float64) {
	outputs := make([]float32, data.Rows)
	network.NewPredictor(net).Rows(data.X, outputs)
	for row := range outputs {
		mean += data.Weight(int32(row)) * Measure(data.Heads[0], outputs[row:row+1], data.Y[row]).Squared / float64(data.Rows)
	}
	return mean
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, aim := range aims {
		_, data := amounts(rand.New(rand.NewPCG(1, 2)), aim.loss, aim.link)
		net := network.New(network.Shape{Inputs: data.Inputs, Hidden: []int{4}, Heads: data.Heads, Activation: network.SiLU}, 3)
		stepped := &network.Network{Shape: net.Shape, Weights: slices.Clone(net.Weights)}
		// One step of plain descent at the rate 1 subtracts the gradient of half the loss.
		trainer := network.NewTrainer(stepped, data, resample.AllRows(data.Rows), network.Optimizer{Kind: network.Momentum}, 0)
		trainer.Step(1)
		trainer.Sync()
		for i, weight := range slices.Clone(net.Weights) {
			const nudge = 1e-3
			net.Weights[i] = weight + nudge
			above := meanLoss(net, data)
			net.Weights[i] = weight - nudge
			want := (above - meanLoss(net, data)) / (4 * nudge)
			net.Weights[i] = weight
			if got := float64(weight - stepped.Weights[i]); !(math.Abs(got-want) < 2e-4+2e-3*math.Abs(want)) {
				t.Errorf("%v, link %q: weight %d has the gradient %g, want %g", aim.loss, aim.link, i, got, want)
			}
		}
	}
}

func TestANetworkOfZerosGivesTheBestConstant(t *testing.T) {
	for _, aim := range aims {
		_, data := amounts(rand.New(rand.NewPCG(3, 4)), aim.loss, aim.link)
		withBias := func(bias float32) float64 {
			shape := network.Shape{Inputs: data.Inputs, Heads: data.Heads, Activation: network.SiLU}
			return meanLoss(&network.Network{Shape: shape, Weights: []float32{0, 0, 0, bias}}, data)
		}
		if at := withBias(0); math.Abs(at-1) > 1e-5 || withBias(0.05) < at-1e-6 || withBias(-0.05) < at-1e-6 {
			t.Errorf("%v, link %q: losses %v, %v and %v", aim.loss, aim.link, withBias(-0.05), at, withBias(0.05))
		}
	}
}

// The values are those of scikit-learn's mean_tweedie_deviance and mean_pinball_loss.
func TestLossesHaveTheirUsualValues(t *testing.T) {
	for loss, want := range map[Loss][2]float64{
		Squared:        {1, 12.25},
		Poisson:        {0.4327906486, 4.920558458},
		Tweedie:        {0.2857291632, 3.343145751},
		Gamma:          {0.1890697838, 2.408883083},
		"quantile:0.9": {0.9, 0.35},
	} {
		if got := [2]float64{loss.Of(3, 2), loss.Of(0.5, 4)}; !floats.EqualApprox(got[:], want[:], 1e-9) {
			t.Errorf("%v: got %v, want %v", loss, got, want)
		}
	}
}

func TestAnswersStayWithinTheFloorAndTheCeiling(t *testing.T) {
	logged, _ := amounts(rand.New(rand.NewPCG(5, 6)), Poisson, LogLink)
	floored := Target{Center: 1, Scale: 2, NonNegative: true}
	got := []float64{logged.Value(-1e30), logged.Value(0), logged.Value(1e30), floored.Value(-1), floored.Value(1)}
	if want := []float64{0, logged.Scale, logged.Ceiling, 0, 3}; !slices.Equal(got, want) || logged.Validate() != nil {
		t.Errorf("got %v, want %v", got, want)
	}
}
