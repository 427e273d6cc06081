package network

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPredictionsAreAccurateAndAlikeEveryWay(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 60 {
		shape := randomShape(random, []int{6, 40, 200}[trial%3])
		net, data := randomNetwork(random, shape), randomData(random, shape, 1+random.IntN(70))
		p, width, weights := NewPredictor(net), shape.Outputs(), widen(net.Weights)

		all, selected, alone := make([]float32, data.Rows*width), make([]float32, data.Rows*width), make([]float32, width)
		backwards := allRows(data.Rows)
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
