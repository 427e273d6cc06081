package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/stats"
)

// A candidate is an architecture and its fits.
type candidate struct {
	hidden  []int
	recipe  fit.Recipe   // for a fold of the validation
	results []fit.Result // by fold, from the first
	whole   *fit.Result  // under a criterion: its one fit, measured on the rows that it was trained on
	losses  []float64    // what the test compares; nil until the candidate is scored
	parent  *candidate   // whose weights its fits start from, if any
	leap    bool         // it is the jump past a plateau, or descends from it
	dropped bool         // given up as hopeless before all its folds were fitted
}

// A loss is the measure that candidates are compared on.
type loss struct {
	name string
	of   func(fit.Losses) float64
}

func (s *session) candidate(hidden []int) *candidate {
	for _, c := range s.scored {
		if slices.Equal(c.hidden, hidden) {
			return c
		}
	}
	s.scored = append(s.scored, s.trial(hidden))
	return s.scored[len(s.scored)-1]
}

// trial is a candidate that the search does not hear of.
func (s *session) trial(hidden []int) *candidate {
	return &candidate{hidden: append([]int{}, hidden...), recipe: s.recipe(hidden, len(s.data.Folds[s.folds/2].Train))}
}

func (s *session) shape(hidden []int) network.Shape {
	return network.Shape{Inputs: s.data.Data.Inputs, Hidden: hidden, Heads: s.data.Data.Heads, Activation: s.activation}
}

func (s *session) network(c *candidate, result fit.Result) network.Network {
	return network.Network{Shape: s.shape(c.hidden), Weights: result.Weights}
}

// refitFold is the fold that trains on every row.
func (s *session) refitFold() int { return len(s.data.Folds) - 1 }

// runFits returns each spec's result. After an error, those that did not finish are zero.
func (s *session) runFits(ctx context.Context, specs []fit.Spec) ([]fit.Result, error) {
	results := make([]fit.Result, len(specs))
	if len(specs) == 0 {
		return results, nil
	}
	err := s.Run.Runner.Run(ctx, s.data, specs, func(index int, result fit.Result) {
		results[index] = result
		s.counting.Lock()
		defer s.counting.Unlock()
		s.fits++
		s.report(Event{})
	})
	return results, err
}

// crossValidate fits the candidates on the folds below upTo that they lack.
func (s *session) crossValidate(ctx context.Context, candidates []*candidate, upTo int) error {
	var specs []fit.Spec
	var owners []*candidate
	for _, c := range candidates {
		for fold := len(c.results); fold < upTo; fold++ {
			spec := fit.Spec{Fold: fold, Hidden: c.hidden, Recipe: c.recipe, Seed: s.Seed, LossesOnly: s.lossesOnly}
			if c.parent != nil {
				spec.Start = &fit.Start{Hidden: c.parent.hidden, Weights: c.parent.results[fold].Weights}
			}
			specs, owners = append(specs, spec), append(owners, c)
		}
	}
	results, err := s.runFits(ctx, specs)
	for i, result := range results {
		if c := owners[i]; result.Parameters > 0 && specs[i].Fold == len(c.results) {
			c.results = append(c.results, s.atThresholds(c, specs[i].Fold, result))
		}
	}
	return err
}

// atThresholds recounts a fit's mistakes where a threshold, and not the likelier
// class, gives the answer, so that --tolerance judges the answers that will be given.
func (s *session) atThresholds(c *candidate, fold int, result fit.Result) fit.Result {
	moved := func(t objective.Target) bool { return len(t.Classes) == 2 && t.Threshold != 0.5 }
	if s.Goal.Tolerance == 0 || !slices.ContainsFunc(s.targets, moved) {
		return result
	}
	result.Heads = slices.Clone(result.Heads)
	for head, outcome := range s.outcomes([]heldOut{{s.data.Folds[fold].Test, []network.Network{s.network(c, result)}}}) {
		if moved(s.targets[head]) {
			result.Heads[head].Error = 1 - metrics.Score(outcome).Value
		}
	}
	return result
}

// Score implements search.Scorer.
func (s *session) Score(ctx context.Context, states [][]int) ([][]float64, error) {
	candidates := make([]*candidate, len(states))
	for i, hidden := range states {
		if err := s.shape(hidden).Validate(); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		if s.tune != nil {
			if err := s.tune(ctx, hidden); err != nil {
				return nil, err
			}
		}
		candidates[i] = s.candidate(hidden)
	}
	score := s.scoreFolds
	if s.Method.Criterion != "" {
		score = s.scoreCriterion
	}
	err := score(ctx, candidates)
	losses := make([][]float64, len(states))
	for i, c := range candidates {
		if losses[i] = c.losses; c.losses != nil {
			s.report(Event{Tried: new(s.describe(c))})
		}
	}
	return losses, err
}

func (s *session) scoreFolds(ctx context.Context, candidates []*candidate) error {
	var err error
	if s.Method.Preset == presetAuto {
		err = s.tunePenalties(ctx, candidates)
	}
	if err == nil && s.racing {
		err = s.race(ctx, candidates)
	} else if err == nil {
		err = s.crossValidate(ctx, candidates, s.folds)
	}
	for _, c := range candidates {
		// A start that was cut short is still better than no model.
		if c.dropped || len(c.results) == s.folds || (c == s.scored[0] && len(c.results) > 0) {
			c.losses = s.losses(c)
		}
	}
	return err
}

// holdoutBlocks is how many parts of a single held-out set stand in for folds.
const holdoutBlocks = 10

// losses gives a value per fold. A single fold is cut into blocks or, for McNemar's test, into rows.
func (s *session) losses(c *candidate) []float64 {
	if s.folds > 1 {
		losses := make([]float64, len(c.results))
		for fold, result := range c.results {
			losses[fold] = s.loss.of(result.Test)
		}
		return losses
	}
	var losses []float64
	net, rows := s.network(c, c.results[0]), s.data.Folds[0].Test
	if stats.Test(s.Method.Test) == stats.McNemar {
		fit.EachLoss(&net, s.data.Data, rows, func(_ int32, heads []fit.Losses) {
			losses = append(losses, math.Ceil(fit.Mean(heads).Error))
		})
		return losses
	}
	blocks := min(holdoutBlocks, len(rows))
	for block := range blocks {
		part := rows[block*len(rows)/blocks : (block+1)*len(rows)/blocks]
		losses = append(losses, s.loss.of(fit.Mean(fit.Measure(&net, s.data.Data, part))))
	}
	return losses
}

// errorOf is a candidate's fraction wrong, or RMSE in its units, on one target.
func (s *session) errorOf(results []fit.Result, target int) float64 {
	var mean float64
	for _, result := range results {
		mean += result.Heads[target].Error / float64(len(results))
	}
	if s.targets[target].Classes == nil {
		return s.targets[target].Scale * math.Sqrt(mean)
	}
	return mean
}
