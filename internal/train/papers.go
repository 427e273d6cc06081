package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// The presets.
const (
	presetAuto = "auto"
	preset2009 = "2009"
	preset2003 = "2003"
)

// resolve checks m and fills in its preset's defaults. With the auto preset,
// Strategy stays empty for the default search, and Resampling for folds that
// suit the table.
func (m *Method) resolve() error {
	m.Preset, m.Confidence = cmp.Or(m.Preset, presetAuto), cmp.Or(m.Confidence, 0.95)
	if m.Criterion != "" {
		if m.Test != "" && m.Test != string(stats.NoTest) {
			return errors.New("--criterion takes the place of a test, so it cannot be combined with --test")
		}
		if err := stats.Criterion(m.Criterion).Validate(); err != nil {
			return err
		}
		m.Test = string(stats.NoTest)
	}
	switch m.Preset {
	case presetAuto:
		m.Correction = cmp.Or(m.Correction, string(stats.NoCorrection))
	case preset2009:
		m.Strategy, m.Resampling = cmp.Or(m.Strategy, string(search.MultiForward)), cmp.Or(m.Resampling, "10-fold")
		m.Correction = cmp.Or(m.Correction, string(stats.Bonferroni))
	case preset2003:
		m.Strategy, m.Resampling = cmp.Or(m.Strategy, string(search.MOST2003)), cmp.Or(m.Resampling, "5x2")
		m.Correction = cmp.Or(m.Correction, string(stats.NoCorrection))
	default:
		return fmt.Errorf("--preset is auto, 2009 or 2003, not %q", m.Preset)
	}
	plan, err := parseResampling(m.Resampling)
	if err != nil {
		return err
	}
	if plan.Kind == resample.FiveByTwo {
		m.Test = cmp.Or(m.Test, string(stats.FiveByTwoF))
	}
	m.Test = cmp.Or(m.Test, string(stats.PairedT))
	if _, err := m.space(1, 1).Settings(search.Strategy(cmp.Or(m.Strategy, string(search.MultiForward)))); err != nil {
		return err
	}
	return m.rule().Validate()
}

func parseResampling(name string) (resample.Plan, error) {
	switch name {
	case "":
		return resample.Plan{Kind: resample.KFold}, nil
	case "5x2":
		return resample.Plan{Kind: resample.FiveByTwo}, nil
	case "holdout":
		return resample.Plan{Kind: resample.Holdout}, nil
	}
	count, isFolds := strings.CutSuffix(name, "-fold")
	if folds, err := strconv.Atoi(count); isFolds && err == nil && folds >= 2 {
		return resample.Plan{Kind: resample.KFold, Folds: folds}, nil
	}
	return resample.Plan{}, fmt.Errorf("--resampling is K-fold with K at least 2, 5x2 or holdout, not %q", name)
}

func (m *Method) rule() stats.Rule {
	return stats.Rule{Test: stats.Test(m.Test), Alpha: 1 - m.Confidence, Correction: stats.Correction(m.Correction)}
}

func (m *Method) space(inputs, outputs int) search.Space {
	space := search.Space{
		Inputs: inputs, Outputs: outputs, MaxUnits: m.MaxUnits, MaxLayers: m.MaxLayers, ByConnections: m.Complexity == "connections",
	}
	for _, name := range m.Operators {
		space.Operators = append(space.Operators, search.Operator(name))
	}
	return space
}

// usePapersRecipe trains as the papers do, and compares on the error itself.
func (s *session) usePapersRecipe(_ context.Context) error {
	s.activation, s.training = network.Sigmoid, "sigmoid units, gradient descent with momentum"
	s.loss = loss{"error", func(l fit.Losses) float64 { return l.Error }}
	s.recipe = func([]int, int) fit.Recipe {
		return fit.Recipe{Method: fit.SGD, Activation: network.Sigmoid, Rate: 0.01, Epochs: 100}
	}
	return nil
}

// scoreCriterion fits each candidate once, on every row, and gives it the criterion as its only loss.
func (s *session) scoreCriterion(ctx context.Context, candidates []*candidate) error {
	var specs []fit.Spec
	rows := s.data.Folds[s.refitFold()].Train
	for _, c := range candidates {
		specs = append(specs, fit.Spec{Fold: s.refitFold(), Hidden: c.hidden, Recipe: s.recipe(c.hidden, len(rows)), Seed: s.Seed})
	}
	results, err := s.runFits(ctx, specs)
	for i, result := range results {
		if result.Weights == nil {
			continue
		}
		c := candidates[i]
		result.Heads = fit.Measure(new(s.network(c, result)), s.data.Data, rows)
		training := stats.Training{Rows: len(rows), Parameters: result.Parameters, Error: fit.Mean(result.Heads).Error}
		training.Regression = !slices.ContainsFunc(s.data.Data.Heads, func(h network.Head) bool { return h.Kind != network.Linear })
		for h, losses := range result.Heads {
			if s.data.Data.Heads[h].Kind == network.Linear {
				training.NegLogLikelihood += stats.GaussianNegLogLikelihood(len(rows), losses.Squared)
			} else {
				training.NegLogLikelihood += float64(len(rows)) * losses.Log
			}
		}
		// JSON has no infinity, which is what a criterion gives where it is undefined.
		c.whole, c.losses = &result, []float64{math.Min(stats.Criterion(s.Method.Criterion).Score(training), math.MaxFloat32)}
	}
	return err
}
