package mostnet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

// A rule invents a table: inputs x0, x1, … uniform in ±1, and a target y.
type rule struct {
	inputs int
	bits   bool // the inputs are ±1 only
	number func(x []float64, random *rand.Rand) float64
	class  func(x []float64, random *rand.Rand) bool
}

func (r rule) table(t testing.TB, rows int, seed uint64) *table.Table {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 7))
	inputs, x := make([][]float64, r.inputs), make([]float64, r.inputs)
	var numbers []float64
	var labels []string
	for range rows {
		for i := range x {
			if x[i] = 2*random.Float64() - 1; r.bits {
				x[i] = math.Copysign(1, x[i])
			}
			inputs[i] = append(inputs[i], x[i])
		}
		switch {
		case r.number != nil:
			numbers = append(numbers, r.number(x, random))
		case r.class(x, random):
			labels = append(labels, "yes")
		default:
			labels = append(labels, "no")
		}
	}
	var columns []*table.Column
	for i, values := range inputs {
		columns = append(columns, table.Numbers(fmt.Sprint("x", i), values))
	}
	target := table.Texts("y", labels)
	if r.number != nil {
		target = table.Numbers("y", numbers)
	}
	return must(table.New("invented", append(columns, target)...))(t)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func train(t testing.TB, data *table.Table, options mostnet.Options) *mostnet.Model {
	t.Helper()
	if options.Targets == nil {
		options.Targets = []string{"y"}
	}
	return must(mostnet.Train(t.Context(), data, options))(t)
}

// onNewRows scores a model on many fresh rows of its rule, which is nearly the truth.
func (r rule) onNewRows(t testing.TB, m *mostnet.Model) mostnet.Scores {
	t.Helper()
	return must(m.Evaluate(r.table(t, 10_000, math.MaxUint32), nil))(t).Scores[0]
}

func numbers(t testing.TB, answers *table.Table, name string) []float64 {
	t.Helper()
	return must(must(answers.Column(name))(t).Numbers())(t)
}

func skipWhenShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("trains many networks")
	}
	t.Parallel()
}

func logistic(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

var (
	linear      = rule{inputs: 4, number: func(x []float64, r *rand.Rand) float64 { return 3*x[0] - 2*x[1] + 0.3*r.NormFloat64() }}
	curved      = rule{inputs: 3, number: func(x []float64, r *rand.Rand) float64 { return math.Sin(3*x[0]) + x[1]*x[1] + 0.1*r.NormFloat64() }}
	noisyNumber = rule{inputs: 6, number: func(_ []float64, r *rand.Rand) float64 { return r.NormFloat64() }}
	plane       = rule{inputs: 4, class: func(x []float64, r *rand.Rand) bool { return r.Float64() < logistic(3*x[0]-2*x[1]) }}
	xor         = rule{inputs: 2, class: func(x []float64, _ *rand.Rand) bool { return x[0]*x[1] > 0 }}
	fuzzyXOR    = rule{inputs: 4, class: func(x []float64, r *rand.Rand) bool { return r.Float64() < logistic(6*x[0]*x[1]) }}
	coin        = rule{inputs: 6, class: func(_ []float64, r *rand.Rand) bool { return r.Float64() < 0.4 }}
)
