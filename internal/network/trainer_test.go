package network

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mostnet/mostnet/internal/kernel"
	"github.com/mostnet/mostnet/internal/resample"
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
		train(NewTrainer(net, data, resample.AllRows(data.Rows), Optimizer{Kind: Momentum, Batch: 96}, 0), 1, 1)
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
			shape := Shape{Inputs: 2, Hidden: []int{6}, Heads: []Head{{Kind: Logistic, Size: 1}}, Activation: activation}
			data := &Data{Rows: 4, Inputs: 2, Heads: shape.Heads, X: []float32{-1, -1, -1, 1, 1, -1, 1, 1}, Y: []float32{0, 1, 1, 0}}
			net := New(shape, 3)
			train(NewTrainer(net, data, resample.AllRows(4), Optimizer{Kind: kind, Beta1: 0.9}, 3), 1000, rate)
			if loss := referenceLoss(shape, widen(net.Weights), data); !(loss < 0.02) {
				t.Errorf("%s, optimiser %d: loss %g", activation, kind, loss)
			}
		}
	}
}

// mixed has every kind of head.
var mixed = Shape{Inputs: 19, Hidden: []int{23, 7}, Heads: []Head{{Kind: Softmax, Size: 5}, {Kind: Linear, Size: 1}, {Kind: Logistic, Size: 1}}, Activation: SiLU}

func TestOptimizersFollowTheirFormulas(t *testing.T) {
	const rate, beta1, beta2, penalty = 0.01, 0.8, 0.95, 0.3
	shape := Shape{Inputs: 3, Hidden: []int{2}, Heads: mixed.Heads, Activation: SiLU}
	for kind, tolerance := range map[OptimizerKind]float64{Adam: 1e-4, Momentum: 1e-6} {
		random := rand.New(rand.NewPCG(3, 3))
		net, data := randomNetwork(random, shape), randomData(random, shape, 20)
		trainer := NewTrainer(net, data, resample.AllRows(20), Optimizer{Kind: kind, Beta1: beta1, Beta2: beta2}, 0)
		want, l2 := widen(net.Weights), make([]float32, len(net.Weights))
		mean, square := make([]float64, len(want)), make([]float64, len(want))
		for step := 1.0; step <= 8; step++ {
			if step == 4 {
				copy(l2, slices.Repeat([]float32{penalty, 0}, len(l2)/2))
				trainer.SetPenalty(l2)
			}
			train(trainer, 1, rate)
			before := slices.Clone(want)
			for i := range want {
				g := slope(shape, before, data, i) + float64(l2[i])*before[i]
				mean[i], square[i] = beta1*mean[i]+(1-beta1)*g, beta2*square[i]+(1-beta2)*g*g
				if kind == Adam {
					want[i] -= rate * mean[i] / (1 - math.Pow(beta1, step)) / math.Sqrt(square[i]/(1-math.Pow(beta2, step)))
				} else {
					want[i] -= rate * mean[i] / (1 - beta1)
				}
				if !(math.Abs(float64(net.Weights[i])-want[i]) <= tolerance) {
					t.Fatalf("optimiser %d, step %g: weight %d is %g, want %g", kind, step, i, net.Weights[i], want[i])
				}
			}
		}
	}
}

func TestTrainsOnItsOwnRowsOnly(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	net, data := randomNetwork(random, mixed), randomData(random, mixed, 50)
	data.X[0], data.Y[0] = float32(math.NaN()), float32(math.NaN())
	rows := resample.AllRows(50)[1:]
	trainer := NewTrainer(net, data, rows, Optimizer{}, 0)
	clear(rows)
	if train(trainer, 10, 0.01); !finite(net.Weights) {
		t.Error("a row that was left out reached the weights")
	}
}

// A model file is the same on every CPU with vector kernels, and on every CPU
// without. A change to the arithmetic changes these sums.
func TestTrainingGivesTheSameBitsOnEveryCPU(t *testing.T) {
	want := uint32(0xa9547590)
	if kernel.InstructionSet() == "Go" {
		want = 0x3b9d1bd9
	}
	checksum := func(seed uint64) uint32 {
		random := rand.New(rand.NewPCG(5, 5))
		net, data := New(mixed, 5), randomData(random, mixed, 75)
		train(NewTrainer(net, data, resample.AllRows(75), Optimizer{}, seed), 50, 0.02)
		train(NewTrainer(net, data, resample.AllRows(75), Optimizer{Kind: Momentum, Beta1: 0.9, Batch: 64}, seed), 10, 0.02)
		out := make([]float32, 75*mixed.Outputs())
		NewPredictor(net).Rows(data.X, out)
		sum := crc32.NewIEEE()
		if err := binary.Write(sum, binary.LittleEndian, slices.Concat(net.Weights, out)); err != nil {
			t.Fatal(err)
		}
		return sum.Sum32()
	}
	if got := checksum(1); got != want {
		t.Errorf("%s gives checksum %#x, want %#x", kernel.InstructionSet(), got, want)
	}
	if checksum(2) == want {
		t.Error("the seed makes no difference")
	}
}

func TestStepDoesNotAllocate(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	data := randomData(random, mixed, prefetchAbove/mixed.Inputs+1)
	data.Weights = slices.Repeat([]float32{1}, data.Rows)
	for _, opt := range []Optimizer{{}, {Kind: Momentum, Batch: 64}} {
		trainer := NewTrainer(New(mixed, 0), data, resample.AllRows(100), opt, 0)
		if n := testing.AllocsPerRun(2, func() { train(trainer, 9, 0.01) }); n > 0 {
			t.Errorf("%+v: %g allocations in 9 steps", opt, n)
		}
	}
}

func TestConvergenceLeavesNoDenormals(t *testing.T) {
	for _, activation := range []Activation{Sigmoid, SiLU} {
		for _, opt := range []Optimizer{{}, {Kind: Momentum, Beta1: 0.5}} {
			shape := Shape{Inputs: 3, Hidden: []int{3, 2, 2}, Heads: []Head{{Kind: Softmax, Size: 3}}, Activation: activation}
			trainer := converge(New(shape, 7), randomData(rand.New(rand.NewPCG(7, 7)), shape, 32), opt)
			d := trainer.descent
			state := slices.Concat(d.Weights, d.Gradient, d.Velocity, d.Energy)
			for _, s := range trainer.pass.stages {
				state = slices.Concat(state, s.outputs, s.slopes, s.deltas)
			}
			for i, value := range state {
				if value != 0 && !(math.Abs(float64(value)) >= 0x1p-126) {
					t.Fatalf("%s, %+v: value %d of the trainer's state is %g", activation, opt, i, value)
				}
			}
		}
	}
}

func TestDivergenceShowsInTheWeights(t *testing.T) {
	net := New(mixed, 8)
	train(NewTrainer(net, randomData(rand.New(rand.NewPCG(8, 8)), mixed, 40), resample.AllRows(40), Optimizer{Kind: Momentum}, 0), 50, 1000)
	if finite(net.Weights) {
		t.Error("the weights are finite after training at rate 1000")
	}
}
