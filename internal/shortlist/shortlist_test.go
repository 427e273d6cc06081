package shortlist

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

const rows, inputs = 600, 1000

// wide has normal inputs, but for a constant last one.
func wide(head network.Head, target func(x []float32, noise float32) float32) *network.Data {
	random := rand.New(rand.NewPCG(1, 2))
	data := &network.Data{Rows: rows, Inputs: inputs, Groups: slices.Repeat([]int{1}, inputs), Heads: []network.Head{head}}
	for range rows {
		x := make([]float32, inputs)
		for i := range inputs - 1 {
			x[i] = float32(random.NormFloat64())
		}
		data.X, data.Y = append(data.X, x...), append(data.Y, target(x, float32(random.NormFloat64())))
	}
	return data
}

func TestGroupsFindsWhatMatters(t *testing.T) {
	number, classes := network.Head{Kind: network.Linear, Size: 1}, network.Head{Kind: network.Softmax, Size: 3}
	for name, c := range map[string]struct {
		head   network.Head
		target func(x []float32, noise float32) float32
		want   []int
	}{
		"a slope and a U":       {number, func(x []float32, noise float32) float32 { return x[3] + x[70]*x[70] + noise }, []int{3, 70}},
		"one behind a stronger": {number, func(x []float32, noise float32) float32 { return 50*x[3] + x[70] + noise }, []int{3, 70}},
		"a product":             {number, func(x []float32, noise float32) float32 { return x[3]*x[70] + noise/4 }, []int{3, 70}},
		"classes":               {classes, func(x []float32, noise float32) float32 { return float32(int(min(max(x[9]+noise/2+1.5, 0), 2))) }, []int{9}},
		"noise":                 {number, func(_ []float32, noise float32) float32 { return noise }, nil},
	} {
		got := Groups(wide(c.head, c.target), resample.AllRows(rows))
		missed := slices.ContainsFunc(c.want, func(group int) bool { return !slices.Contains(got, group) })
		if missed || len(got) == 0 || len(got) > len(c.want)+3 {
			t.Errorf("%s: listed %v, want %v and few others", name, got, c.want)
		}
	}
}

func TestGroupsIgnoresOtherRows(t *testing.T) {
	data := wide(network.Head{Kind: network.Linear, Size: 1}, func(x []float32, noise float32) float32 { return x[3] + noise })
	training := resample.AllRows(rows / 2)
	before := Groups(data, training)
	for row := rows / 2; row < rows; row++ {
		data.Y[row] = 100 * data.X[row*inputs+500]
	}
	if after := Groups(data, training); !slices.Equal(before, after) {
		t.Errorf("rows outside those given changed the list from %v to %v", before, after)
	}
}
