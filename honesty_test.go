package mostnet_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mostnet/mostnet"
)

func TestIntervalsCoverTheTruth(t *testing.T) {
	skipWhenShort(t)
	const runs = 40
	covered, rules := 0, map[string]rule{"linear": linear, "curved": curved, "plane": plane, "fuzzy XOR": fuzzyXOR, "coin": coin}
	for name, r := range rules {
		before := covered
		for seed := range uint64(runs) {
			m := train(t, r.table(t, 180, seed), mostnet.Options{Seed: seed})
			if e, truth := m.Summary().Estimate[0], r.onNewRows(t, m).Value; e.Low <= truth && truth <= e.High {
				covered++
			}
		}
		t.Logf("%s: covered %d of %d", name, covered-before, runs)
	}
	if covered < runs*len(rules)*9/10 {
		t.Errorf("the 95%% interval covered the truth %d times in %d", covered, runs*len(rules))
	}
}

func TestNoiseSeldomGetsAHiddenLayer(t *testing.T) {
	skipWhenShort(t)
	const runs = 50
	for name, r := range map[string]rule{"classes": coin, "numbers": noisyNumber} {
		layered := 0
		for seed := range uint64(runs) {
			if len(train(t, r.table(t, 60+6*int(seed), seed), mostnet.Options{Seed: seed}).Summary().Hidden) > 0 {
				layered++
			}
		}
		t.Logf("%s: a hidden layer in %d of %d", name, layered, runs)
		if layered > runs/10 {
			t.Errorf("%s: pure noise got a hidden layer %d times in %d", name, layered, runs)
		}
	}
}

func TestAWeakTestDoesNotSinkTheEstimate(t *testing.T) {
	skipWhenShort(t)
	for seed := range uint64(8) {
		method := mostnet.Method{Preset: "2009", Resampling: "4-fold", Test: "corrected-t"}
		s := train(t, xor.table(t, 300, seed), mostnet.Options{Method: method}).Summary()
		for _, c := range s.Visited {
			if slices.Equal(c.Hidden, s.Hidden) && math.Abs(1-s.Estimate[0].Value-c.Error) > 0.03 {
				t.Errorf("seed %d: %v erred on %v of its folds, but its accuracy is given as %v", seed, c.Hidden, c.Error, s.Estimate[0].Value)
			}
		}
	}
}

func TestProbabilitiesAreCalibrated(t *testing.T) {
	skipWhenShort(t)
	m, fresh := train(t, fuzzyXOR.table(t, 1500, 1), mostnet.Options{}), fuzzyXOR.table(t, 20_000, 2)
	answers := must(m.Predict(fresh, mostnet.PredictOptions{Probabilities: true}))(t)
	var said, happened, rows [5]float64
	for row, p := range numbers(t, answers, "probability_yes") {
		bin := min(int(5*p), 4)
		said[bin], rows[bin] = said[bin]+p, rows[bin]+1
		if fresh.Columns[fuzzyXOR.inputs].Text(row) == "yes" {
			happened[bin]++
		}
	}
	for bin := range rows {
		if !(math.Abs(said[bin]-happened[bin]) < 0.05*rows[bin]) {
			t.Errorf("said %.3f, but it happened %.3f of the time", said[bin]/rows[bin], happened[bin]/rows[bin])
		}
	}
}

func TestPredictionIntervalsCover(t *testing.T) {
	skewed := rule{inputs: 2, number: func(x []float64, r *rand.Rand) float64 { return x[0]*x[1] + 0.2*r.ExpFloat64() }}
	m, fresh := train(t, skewed.table(t, 800, 1), mostnet.Options{Effort: "quick"}), skewed.table(t, 5000, 2)
	for _, coverage := range []float64{0.5, 0.9, 0.99} {
		answers := must(m.Predict(fresh, mostnet.PredictOptions{Interval: coverage}))(t)
		low, high, inside := numbers(t, answers, "y_low"), numbers(t, answers, "y_high"), 0.0
		for row, truth := range numbers(t, fresh, "y") {
			if low[row] <= truth && truth <= high[row] {
				inside += 1 / float64(fresh.Rows())
			}
		}
		if math.Abs(inside-coverage) > 3*math.Sqrt(coverage*(1-coverage)/800) {
			t.Errorf("a %v interval covered %v", coverage, inside)
		}
	}
	if _, err := m.Predict(fresh, mostnet.PredictOptions{Interval: 0.999}); err == nil {
		t.Error("800 rows gave a 99.9% interval")
	}
}
