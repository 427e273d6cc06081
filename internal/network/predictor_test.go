package network

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/mostnet/mostnet/internal/resample"
)

func TestPredictionsAreAccurateAndAlikeEveryWay(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 60 {
		shape := randomShape(random, []int{6, 40, 200}[trial%3])
		net, data := randomNetwork(random, shape), randomData(random, shape, 1+random.IntN(70))
		p, width, weights := NewPredictor(net), shape.Outputs(), widen(net.Weights)

		all, selected, alone := make([]float32, data.Rows*width), make([]float32, data.Rows*width), make([]float32, width)
		backwards := resample.AllRows(data.Rows)
		slices.Reverse(backwards)
		p.Rows(data.X, all)
		p.Select(data.X, backwards, selected)
		for row := range data.Rows {
			x, got := data.X[row*shape.Inputs:][:shape.Inputs], all[row*width:][:width]
			p.One(x, alone)
			if chosen := selected[int(backwards[row])*width:][:width]; !slices.Equal(got, alone) || !slices.Equal(got, chosen) {
				t.Fatalf("%+v, row %d: Rows gives %v, One %v, Select %v", shape, row, got, alone, chosen)
			}
			for i, want := range referencePredict(shape, weights, x) {
				if !(math.Abs(float64(got[i])-want) <= 1e-6) {
					t.Fatalf("%+v, row %d: output %d is %g, want %g", shape, row, i, got[i], want)
				}
			}
		}
	}
}

func TestHugeInputsGiveFinitePredictions(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	for range 200 {
		shape := randomShape(random, 20)
		x := make([]float32, shape.Inputs)
		for i := range x {
			x[i] = []float32{1e6, -1e12, 1e18, math.MaxFloat32, -math.MaxFloat32}[random.IntN(5)]
		}
		p := NewPredictor(randomNetwork(random, shape))
		batch, alone := make([]float32, shape.Outputs()), make([]float32, shape.Outputs())
		p.Rows(x, batch)
		p.One(x, alone)
		if !finite(batch) || !slices.Equal(batch, alone) {
			t.Fatalf("%+v on %v: Rows gives %v, One %v", shape, x, batch, alone)
		}
	}
}

func TestPredictorIsACopyThatGoroutinesCanShare(t *testing.T) {
	net, data := New(mixed, 10), randomData(rand.New(rand.NewPCG(10, 10)), mixed, 500)
	p, want := NewPredictor(net), make([]float32, data.Rows*mixed.Outputs())
	p.Rows(data.X, want)
	clear(net.Weights)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			got := make([]float32, len(want))
			if p.Rows(data.X, got); !slices.Equal(got, want) {
				t.Error("the predictions changed")
			}
		})
	}
	group.Wait()
}

func TestOneDoesNotAllocate(t *testing.T) {
	for _, hidden := range [][]int{nil, {50}, {300}} {
		shape := mixed
		shape.Hidden = hidden
		p, x, out := NewPredictor(New(shape, 0)), make([]float32, shape.Inputs), make([]float32, shape.Outputs())
		if n := testing.AllocsPerRun(100, func() { p.One(x, out) }); n > 0 {
			t.Errorf("hidden layers %v: %g allocations", hidden, n)
		}
	}
}
