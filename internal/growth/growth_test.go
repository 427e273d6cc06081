package growth

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mostnet/mostnet/internal/network"
)

var twoClasses = []network.Head{{Kind: network.Logistic, Size: 1}}

// spirals is Wieland's benchmark: 97 points on each of two arms that wind three times.
func spirals() *network.Data {
	data := &network.Data{Rows: 194, Inputs: 2, Heads: twoClasses}
	for i := range 97 {
		sin, cos := math.Sincos(float64(i) * math.Pi / 16)
		radius := 6.5 * float64(104-i) / 104
		x, y := float32(radius*sin), float32(radius*cos)
		data.X, data.Y = append(data.X, x, y, -x, -y), append(data.Y, 0, 1)
	}
	return data
}

func parity(inputs int) *network.Data {
	data := &network.Data{Rows: 1 << inputs, Inputs: inputs, Heads: twoClasses}
	for row := range data.Rows {
		for bit := range inputs {
			data.X = append(data.X, float32(2*(row>>bit&1)-1))
		}
		data.Y = append(data.Y, float32(bits.OnesCount(uint(row))%2))
	}
	return data
}

// sampled has normal inputs, and a target given by a rule.
func sampled(rows, inputs int, head network.Head, rule func(x []float32, noise float32) float32) *network.Data {
	random := rand.New(rand.NewPCG(1, 1))
	data := &network.Data{Rows: rows, Inputs: inputs, Heads: []network.Head{head}}
	for row := range rows {
		for range inputs {
			data.X = append(data.X, float32(random.NormFloat64()))
		}
		data.Y = append(data.Y, rule(data.X[row*inputs:], float32(random.NormFloat64())))
	}
	return data
}

func span(from, to int) []int32 {
	var rows []int32
	for row := from; row < to; row++ {
		rows = append(rows, int32(row))
	}
	return rows
}

// misses is the mean squared error and the largest error of a single output.
func misses(net *network.Network, data *network.Data, rows []int32) (meanSquared, worst float64) {
	outputs := make([]float32, len(rows))
	network.NewPredictor(net).Select(data.X, rows, outputs)
	for i, row := range rows {
		miss := math.Abs(float64(outputs[i] - data.Y[row]))
		meanSquared, worst = meanSquared+miss*miss/float64(len(rows)), max(worst, miss)
	}
	return meanSquared, worst
}

func descendOn(data *network.Data, rows []int32) func(*network.Network, func(int, float64) bool) error {
	return func(net *network.Network, watch func(int, float64) bool) error {
		trainer := network.NewTrainer(net, data, rows, network.Optimizer{Kind: network.Momentum, Beta1: 0.9}, 1)
		for epoch := 0; ; epoch += 10 {
			if loss, _ := misses(net, data, rows); !watch(epoch, loss) {
				return nil
			}
			for range 10 * trainer.StepsPerEpoch() {
				trainer.Step(0.5)
			}
			trainer.Sync()
		}
	}
}

func TestDNCSolvesParity(t *testing.T) {
	for inputs := 2; inputs <= 6; inputs++ {
		data := parity(inputs)
		rows := span(0, data.Rows)
		// Ash's own settings.
		dnc := DNC{Window: 1000, Flatness: 0.05, MaxEpochs: 50000, Descend: descendOn(data, rows)}
		net, err := dnc.Grow(network.Shape{Inputs: inputs, Heads: data.Heads, Activation: network.Sigmoid}, 1)
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%d bits: %d units", inputs, net.Hidden[0])
		if _, worst := misses(net, data, rows); worst >= 0.5 || net.Hidden[0] > 2*inputs {
			t.Errorf("%d bits: %d units leave an error of %.2f", inputs, net.Hidden[0], worst)
		}
	}
}

func TestWideningKeepsWhatWasLearnt(t *testing.T) {
	data := parity(3)
	net := network.New(network.Shape{Inputs: 3, Hidden: []int{4}, Heads: data.Heads, Activation: network.Sigmoid}, 1)
	for i := range net.Weights {
		net.Weights[i] = float32(math.Sin(float64(i * i)))
	}
	wider := widen(net, 2)
	wider.Weights[wider.Layers()[1].Weights+4] = 0
	before, after := make([]float32, 8), make([]float32, 8)
	network.NewPredictor(net).Rows(data.X, before)
	network.NewPredictor(wider).Rows(data.X, after)
	if !slices.Equal(before, after) {
		t.Errorf("with the new unit silenced, outputs moved from %v to %v", before, after)
	}
}

func TestDNCKeepsTheSizeThatValidatesBest(t *testing.T) {
	data, widest := parity(2), 0
	net, err := DNC{
		Flatness: 1, Target: 1e-12, Descend: descendOn(data, span(0, 4)),
		Validate: func(net *network.Network) float64 {
			widest = max(widest, net.Hidden[0])
			return math.Abs(float64(net.Hidden[0] - 3))
		},
	}.Grow(network.Shape{Inputs: 2, Heads: data.Heads, Activation: network.Sigmoid}, 1)
	if err != nil || net.Hidden[0] != 3 || widest != 3+patience {
		t.Errorf("kept %v after trying %d units, with error %v", net.Hidden, widest, err)
	}
}

func growCascade(t testing.TB, heldOut []int32, data *network.Data, rows []int32, seed uint64) Cascade {
	t.Helper()
	cascade, err := CascadeCorrelation(t.Context(), data, rows, heldOut, seed)
	if err != nil {
		t.Fatal(err)
	}
	return cascade
}

func TestCascadeSolvesTwoSpirals(t *testing.T) {
	data, rows := spirals(), span(0, 194)
	for seed := range uint64(5) {
		cascade := growCascade(t, nil, data, rows, seed)
		net, flat := cascade.Flatten(data, rows)
		t.Logf("seed %d: %d units", seed, cascade.Units)
		if _, worst := misses(net, flat, rows); worst >= 0.4 {
			t.Errorf("seed %d: %d units leave an error of %.2f", seed, cascade.Units, worst)
		}
	}
}

func TestCascadeGrowsOnlyAsFarAsValidationSupports(t *testing.T) {
	number := network.Head{Kind: network.Linear, Size: 1}
	for name, c := range map[string]struct {
		rule               func(x []float32, noise float32) float32
		minUnits, maxUnits int
	}{
		"plane":  {func(x []float32, noise float32) float32 { return x[0] - x[1]/2 + noise/4 }, 0, 2},
		"valley": {func(x []float32, noise float32) float32 { return max(x[0], -x[0]) + noise/4 }, 1, 30},
	} {
		data := sampled(1500, 4, number, c.rule)
		cascade := growCascade(t, span(800, 1000), data, span(0, 800), 1)
		net, flat := cascade.Flatten(data, span(1000, 1500))
		loss, _ := misses(net, flat, span(1000, 1500))
		if units := cascade.Units; units < c.minUnits || units > c.maxUnits || loss > 1.5/16 {
			t.Errorf("%s: %d units leave a squared error of %.3f, and the noise alone gives %.3f", name, units, loss, 1.0/16)
		}
	}
}

func TestCascadeIgnoresRowsOfNoWeight(t *testing.T) {
	data := parity(3)
	data.X, data.Y = slices.Repeat(data.X, 2), append(data.Y, 1, 0, 0, 1, 0, 1, 1, 0)
	data.Rows, data.Weights = 16, append(slices.Repeat([]float32{2}, 8), make([]float32, 8)...)
	net, flat := growCascade(t, nil, data, span(0, 16), 1).Flatten(data, span(0, 8))
	if _, worst := misses(net, flat, span(0, 8)); worst >= 0.4 {
		t.Errorf("mislabelled rows of no weight leave an error of %.2f", worst)
	}
}

func TestCascadeStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := CascadeCorrelation(ctx, spirals(), span(0, 194), nil, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCascadeOnSpirals(b *testing.B) {
	for b.Loop() {
		growCascade(b, nil, spirals(), span(0, 194), 1)
	}
}
