package mostnet_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/table"
)

// Each test here fails without one step of the method. To see that, name the step
// in MOSTNET_OFF and add -tags ablation.

// tampering is a runner that shows each result to a function, which may change it.
type tampering func(data *fit.Dataset, spec fit.Spec, result *fit.Result)

func (tamper tampering) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	return fit.NewPool(0).Run(ctx, data, specs, func(i int, result fit.Result) {
		tamper(data, specs[i], &result)
		done(i, result)
	})
}

func (tamper tampering) train(t *testing.T, data *table.Table, options mostnet.Options) *mostnet.Model {
	t.Helper()
	options.Targets = []string{"y"}
	return must(mostnet.Train(fit.WithRunner(t.Context(), tamper), data, options))(t)
}

var noLayer = mostnet.Options{Method: mostnet.Method{Hidden: []int{0}}}

func TestCalibrationUndoesOverconfidence(t *testing.T) {
	overconfident := tampering(func(_ *fit.Dataset, _ fit.Spec, result *fit.Result) {
		for i := range result.Weights {
			result.Weights[i] *= 2
		}
	})
	data := plane.table(t, 1500, 1)
	spoilt := overconfident.train(t, data, noLayer)
	if got, sound := plane.onNewRows(t, spoilt).LogLoss, plane.onNewRows(t, train(t, data, noLayer)).LogLoss; got > 1.02*sound {
		t.Errorf("log loss %v, against %v without the overconfidence", got, sound)
	}
}

// luckiest is a search with no test to hold it back.
func luckiest(preset mostnet.Preset) mostnet.Options {
	method := mostnet.Method{Preset: preset, Strategy: "multifwd", Test: "none", Resampling: "5-fold", MaxUnits: 8, MaxSteps: 1, Start: []int{4}}
	return mostnet.Options{Effort: "quick", Method: method}
}

func TestTheEstimateIsCorrectedForSelection(t *testing.T) {
	correction := coin.meanOver(t, 8, 60, luckiest("2009"), func(m *mostnet.Model) float64 {
		s := m.Summary()
		winner := s.Visited[slices.IndexFunc(s.Visited, func(c mostnet.Candidate) bool { return c.Chosen })]
		return 1 - s.Estimate[0].Value - winner.Error
	})
	if correction < 0.02 {
		t.Errorf("on noise, the estimate's error is only %v above that of the folds that chose the winner", correction)
	}
}

// The default preset refits each fold for its estimate, so the network that stands in for the winner shows among the fits.
func TestNearTiesShareTheDefaultEstimate(t *testing.T) {
	for seed := range uint64(8) {
		var refitted sync.Map
		watching := tampering(func(_ *fit.Dataset, spec fit.Spec, _ *fit.Result) {
			if spec.Start != nil {
				refitted.Store(fmt.Sprint(spec.Hidden), true)
			}
		})
		refitted.Delete(fmt.Sprint(watching.train(t, fuzzyXOR.table(t, 80, seed), luckiest("auto")).Summary().Hidden))
		for range refitted.Range {
			return
		}
	}
	t.Error("the winner spoke for every fold of every table")
}

func TestTheEstimateIsOfNetworksRefittedLikeTheSavedOne(t *testing.T) {
	undertrained := tampering(func(_ *fit.Dataset, spec fit.Spec, result *fit.Result) {
		if spec.Start == nil {
			for i := range result.Weights {
				result.Weights[i] /= 2
			}
		}
	})
	m := undertrained.train(t, linear.table(t, 400, 1), noLayer)
	if estimate, truth := m.Summary().Estimate[0].Value, linear.onNewRows(t, m).Value; estimate > 1.2*truth {
		t.Errorf("RMSE %v was estimated as %v", truth, estimate)
	}
}

// meanOver trains on several tables of a rule, and averages a figure of the models.
func (r rule) meanOver(t *testing.T, tables, rows int, options mostnet.Options, figure func(*mostnet.Model) float64) (mean float64) {
	t.Helper()
	for seed := range uint64(tables) {
		options.Seed = seed
		mean += figure(train(t, r.table(t, rows, seed), options)) / float64(tables)
	}
	return mean
}

func TestThePenaltySuitsTheTable(t *testing.T) {
	for name, c := range map[string]struct {
		signal func(x []float64) float64
		limit  float64 // the noise is 1
	}{
		"every input matters a little": {func(x []float64) float64 { return floats.Sum(x) / 6 }, 1.3},
		"two inputs matter":            {func(x []float64) float64 { return 2*x[0] - 2*x[1] }, 1.2},
	} {
		wide := rule{inputs: 60, number: func(x []float64, r *rand.Rand) float64 { return c.signal(x) + r.NormFloat64() }}
		if rmse := wide.meanOver(t, 3, 100, noLayer, func(m *mostnet.Model) float64 { return wide.onNewRows(t, m).Value }); rmse > c.limit {
			t.Errorf("%s: RMSE %v", name, rmse)
		}
	}
}

// slight has an interaction that is real, but worth under 2% of the loss.
var slight = rule{inputs: 3, number: func(x []float64, r *rand.Rand) float64 { return 2*x[0] + 2*x[1] + 0.4*x[0]*x[2] + r.NormFloat64() }}

// Without warm starts and trimming, narrow networks land in poor minima or are never tried, and wide ones win.
func TestASmoothSurfaceGetsASmallNetwork(t *testing.T) {
	skipWhenShort(t)
	wave := rule{inputs: 2, number: func(x []float64, r *rand.Rand) float64 { return math.Sin(4*x[0]*x[1]+x[0]) + 0.05*r.NormFloat64() }}
	parameters := wave.meanOver(t, 3, 500, mostnet.Options{Effort: "quick"}, func(m *mostnet.Model) float64 { return float64(m.Summary().Parameters) })
	if parameters > 200 {
		t.Errorf("%v parameters", parameters)
	}
}

// TestAccuracyHolds guards the headline: near the best possible loss, with few parameters.
func TestAccuracyHolds(t *testing.T) {
	skipWhenShort(t)
	friedman := rule{inputs: 10, number: func(x []float64, r *rand.Rand) float64 {
		return 10*math.Sin(math.Pi*(x[0]+1)*(x[1]+1)/4) + 5*x[2]*x[2] + 5*x[3] + 2.5*x[4] + r.NormFloat64()
	}}
	var excesses, parameters []float64
	for _, c := range []struct {
		rule
		rows int
		best float64 // RMSE or log loss, of the rule itself
	}{{friedman, 1000, 1}, {curved, 400, 0.1}, {linear, 200, 0.3}, {plane, 400, 0.436}, {fuzzyXOR, 800, 0.479}} {
		m := train(t, c.table(t, c.rows, 3), mostnet.Options{})
		scores := c.onNewRows(t, m)
		loss := scores.Value
		if c.class != nil {
			loss = scores.LogLoss
		}
		excesses, parameters = append(excesses, loss/c.best), append(parameters, float64(m.Summary().Parameters))
	}
	t.Logf("losses over the best possible %.3f; parameters %v", excesses, parameters)
	if stat.GeometricMean(excesses, nil) > 1.06 || stat.GeometricMean(parameters, nil) > 40 {
		t.Error("the default models have become worse or larger")
	}
}
