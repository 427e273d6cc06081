package network

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// slope estimates the loss's derivative by weight i from a central difference.
func slope(shape Shape, weights []float64, data *Data, i int) float64 {
	const step = 1e-5
	moved := slices.Clone(weights)
	moved[i] += step
	above := referenceLoss(shape, moved, data)
	moved[i] -= 2 * step
	return (above - referenceLoss(shape, moved, data)) / (2 * step)
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 40 {
		shape := randomShape(random, 7)
		net, data := randomNetwork(random, shape), randomData(random, shape, []int{1, 5, 32, 33, 70}[trial%5])
		if trial%2 == 1 {
			for range data.Rows {
				data.Weights = append(data.Weights, 2*random.Float32())
			}
		}
		before := widen(net.Weights)
		// One plain step of rate 1 over all rows subtracts the gradient itself.
		train(NewTrainer(net, data, allRows(data.Rows), Optimizer{Kind: Momentum, Batch: 96}, 0), 1, 1)
		for i := range before {
			got, want := before[i]-float64(net.Weights[i]), slope(shape, before, data, i)
			if !(math.Abs(got-want) <= 3e-6) {
				t.Fatalf("%+v, %d rows: gradient %d is %g, want %g", shape, data.Rows, i, got, want)
			}
		}
	}
}

func TestLearnsXOR(t *testing.T) {
	for _, activation := range []Activation{Sigmoid, SiLU} {
		for kind, rate := range map[OptimizerKind]float32{Adam: 0.05, Momentum: 0.3} {
			shape := Shape{Inputs: 2, Hidden: []int{6}, Heads: []Head{{Logistic, 1}}, Activation: activation}
			data := &Data{Rows: 4, Inputs: 2, Heads: shape.Heads, X: []float32{-1, -1, -1, 1, 1, -1, 1, 1}, Y: []float32{0, 1, 1, 0}}
			net := New(shape, 3)
			train(NewTrainer(net, data, allRows(4), Optimizer{Kind: kind, Beta1: 0.9}, 3), 1000, rate)
			if loss := referenceLoss(shape, widen(net.Weights), data); !(loss < 0.02) {
				t.Errorf("%s, optimiser %d: loss %g", activation, kind, loss)
			}
		}
	}
}
