package mostnet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/stats"
	"github.com/mostnet/mostnet/table"
)

func TestRareLevelsAreLearntAndDoNotFlatterTheEstimate(t *testing.T) {
	const rowsPerLevel, newRows, noise = 4, 5000, 0.3
	// Of levels with a Poisson number of rows, 24% are too rare to name. The rest are known to within about half the noise.
	best := math.Sqrt(noise*noise + 0.24 + 0.76*noise*noise/4)
	for name, rows := range map[string]int{"every row is searched": 3000, "a sample is searched": 80_000} {
		random := rand.New(rand.NewPCG(1, 2))
		effects := make([]float64, rows/rowsPerLevel)
		for level := range effects {
			effects[level] = random.NormFloat64()
		}
		var shops []string
		var xs, ys []float64
		for range rows + newRows {
			level, x := random.IntN(len(effects)), random.NormFloat64()
			shops, xs, ys = append(shops, fmt.Sprint("shop ", level)), append(xs, x), append(ys, x+effects[level]+noise*random.NormFloat64())
		}
		all, every := must(table.New("sales", table.Texts("shop", shops), table.Numbers("x", xs), table.Numbers("y", ys)))(t), resample.AllRows(rows+newRows)
		m := train(t, all.Select(every[:rows]), mostnet.Options{Effort: "quick"})
		rmse, estimate := must(m.Evaluate(all.Select(every[rows:]), nil))(t).Scores[0].Value, m.Summary().Estimate[0].Value
		if rmse > 1.1*best || estimate < 0.93*rmse || estimate > 1.2*rmse {
			t.Errorf("%s: RMSE %v, estimated as %v; the best is about %v", name, rmse, estimate, best)
		}
		// The search's own folds must see the gain too. The target's variance is about 2.
		if seen := math.Sqrt(2 * stats.Mean(m.Summary().Visited[0].Losses)); seen > 1.25*rmse {
			t.Errorf("%s: RMSE %v, but the search saw %v", name, rmse, seen)
		}
	}
}

// The search's sample has a few rows of each level, and the saved model has many.
func TestTheEstimateOfACurvedWinnerAllowsForTheRowsBeyondTheSample(t *testing.T) {
	skipWhenShort(t)
	const rows, newRows, columns, levels, noise = 120_000, 5000, 4, 1800, 0.4
	random := rand.New(rand.NewPCG(1, 2))
	xs, ys := make([]float64, rows+newRows), make([]float64, rows+newRows)
	for row := range ys {
		xs[row] = 6 * random.Float64()
		ys[row] = math.Sin(9*xs[row]) + noise*random.NormFloat64()
	}
	inputs := []*table.Column{table.Numbers("x", xs)}
	for column := range columns {
		effects, labels := make([]float64, levels), make([]string, len(ys))
		for level := range effects {
			effects[level] = 0.7 * random.NormFloat64()
		}
		for row := range ys {
			level := random.IntN(levels)
			labels[row], ys[row] = fmt.Sprint("kind ", level), ys[row]+effects[level]
		}
		inputs = append(inputs, table.Texts(fmt.Sprint("label", column), labels))
	}
	all, every := must(table.New("sales", append(inputs, table.Numbers("y", ys))...))(t), resample.AllRows(len(ys))
	m := train(t, all.Select(every[:rows]), mostnet.Options{Effort: "quick"})
	s := m.Summary()
	if s.Columns[0].Use != "curved" || s.Validation.Rows >= rows {
		t.Fatalf("x is %s, and the search used %d rows", s.Columns[0].Use, s.Validation.Rows)
	}
	if rmse := must(m.Evaluate(all.Select(every[rows:]), nil))(t).Scores[0].Value; math.Abs(s.Estimate[0].Value/rmse-1) > 0.06 {
		t.Errorf("RMSE %v, estimated as %v", rmse, s.Estimate[0].Value)
	}
}
