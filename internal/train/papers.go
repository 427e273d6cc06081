package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/stats"
)

// The 2009 paper's grid: these rates, and 50 to 250 epochs. It is searched once
// with no hidden layer, and once with ten units on behalf of all other networks.
var gridRates = [...]float64{0.001, 0.005, 0.01, 0.05, 0.1}

const (
	gridEpochs = 250
	gridUnits  = 10
)

// usePapersRecipe trains as the papers do, and compares on the error itself.
// Each grid is searched when it is first needed, so that a run which is cut
// short in the second still has a model.
func (s *session) usePapersRecipe() {
	s.activation, s.training = network.Sigmoid, "sigmoid units, gradient descent with momentum and an adaptive rate"
	s.loss = loss{"fraction wrong, or squared error of the standardised target", func(l fit.Losses) float64 { return l.Error }}
	standIns := [2][]int{{}, {gridUnits}}
	var recipes [2]fit.Recipe
	s.recipe = func(hidden []int, _ int) fit.Recipe { return recipes[min(len(hidden), 1)] }
	s.tune = func(ctx context.Context, hidden []int) (err error) {
		kind := min(len(hidden), 1)
		if recipes[kind].Method != "" {
			return nil
		}
		if recipes[kind], err = s.searchGrid(ctx, standIns[kind]); err == nil {
			s.training += fmt.Sprintf("; rate %v for %d epochs, chosen with %s", recipes[kind].Rate, recipes[kind].Epochs, model.Describe(standIns[kind]))
		}
		return err
	}
}

// searchGrid picks the rate and epochs with the lowest validation error. One fit
// for each rate and fold serves every number of epochs. Ties go to fewer epochs,
// and then to the lower squared error.
func (s *session) searchGrid(ctx context.Context, hidden []int) (fit.Recipe, error) {
	var specs []fit.Spec
	for _, rate := range gridRates {
		recipe := fit.Recipe{Method: fit.SGD, Activation: network.Sigmoid, Rate: rate, Epochs: gridEpochs, Curve: true}
		for fold := range s.folds {
			specs = append(specs, fit.Spec{Fold: fold, Hidden: hidden, Recipe: recipe, Seed: s.Seed})
		}
	}
	results, err := s.runFits(ctx, specs)
	if err != nil {
		return fit.Recipe{}, err
	}
	var best fit.Recipe
	var lowest fit.Losses
	for point := range gridEpochs / fit.CurveEpochs {
		for i, rate := range gridRates {
			var folds []fit.Losses
			for _, result := range results[i*s.folds:][:s.folds] {
				if point >= len(result.Curve) {
					return fit.Recipe{}, errors.New("a fit came back without the losses that were asked of it")
				}
				folds = append(folds, result.Curve[point])
			}
			mean, epochs := fit.Mean(folds), (point+1)*fit.CurveEpochs
			tied := math.Abs(mean.Error-lowest.Error) <= 1e-12*lowest.Error
			if best.Method == "" || !tied && mean.Error < lowest.Error || tied && epochs == best.Epochs && mean.Squared < lowest.Squared {
				best, lowest = fit.Recipe{Method: fit.SGD, Activation: network.Sigmoid, Rate: rate, Epochs: epochs}, mean
			}
		}
	}
	return best, nil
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
