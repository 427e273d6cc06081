package crossval

import (
	"context"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/stats"
)

// An Architecture is the state of a search.
type Architecture struct {
	Hidden []int
	// Operator is the preset's name for the move that proposed it, and no part of its identity.
	Operator string
}

// Equal reports whether two architectures describe the same network.
func (a Architecture) Equal(b Architecture) bool { return slices.Equal(a.Hidden, b.Hidden) }

// A Candidate is an architecture, the way that it is trained, and its fits.
type Candidate struct {
	Architecture
	Encoding *Encoding
	Recipe   fit.Recipe // for a fold of the validation
	Parent   *Candidate // whose weights its fits start from, if any

	Results []fit.Result // by fold, from the first
	Whole   *fit.Result  // under a criterion: its one fit, measured on the rows that it was trained on
	Losses  []float64    // what the test compares; nil until the candidate is scored
	Dropped bool         // given up as hopeless before all its folds were fitted
}

// Variant is a copy of c with no fits yet.
func (c *Candidate) Variant() *Candidate {
	return &Candidate{Architecture: c.Architecture, Encoding: c.Encoding, Recipe: c.Recipe, Parent: c.Parent}
}

// Network gives one of c's fits its shape.
func (c *Candidate) Network(result fit.Result) network.Network {
	return network.Network{Shape: c.Encoding.Shape(fit.Spec{Hidden: c.Hidden, Recipe: c.Recipe}), Weights: result.Weights}
}

// Error is c's fraction wrong, or RMSE in the target's units, over the fits that it has.
func (c *Candidate) Error(target int) float64 {
	results := c.Results
	if len(results) == 0 {
		results = []fit.Result{*c.Whole}
	}
	var mean float64
	for _, result := range results {
		mean += result.Heads[target].Error / float64(len(results))
	}
	return c.Encoding.Targets[target].InUnits(mean)
}

// Job is c's fit on a fold.
func (p *Problem) Job(c *Candidate, fold int) Job {
	return Job{c.Encoding, fit.Spec{Fold: fold, Hidden: c.Hidden, Recipe: c.Recipe, Seed: p.Seed}}
}

// CrossValidate fits the candidates on the folds below upTo that they lack.
func (p *Problem) CrossValidate(ctx context.Context, upTo int, candidates ...*Candidate) error {
	var jobs []Job
	var owners []*Candidate
	for _, c := range candidates {
		for fold := len(c.Results); fold < upTo; fold++ {
			job := p.Job(c, fold)
			if c.Parent != nil {
				job.Start = &fit.Start{Hidden: c.Parent.Hidden, Weights: c.Parent.Results[fold].Weights}
			}
			jobs, owners = append(jobs, job), append(owners, c)
		}
	}
	results, err := p.Run(ctx, jobs)
	for i, result := range results {
		if c := owners[i]; result.Parameters > 0 && jobs[i].Fold == len(c.Results) {
			c.Results = append(c.Results, p.atThresholds(c, jobs[i].Fold, result))
		}
	}
	return err
}

// atThresholds recounts a fit's mistakes where a threshold, and not the likelier
// class, gives the answer, so that the tolerance judges the answers that will be given.
func (p *Problem) atThresholds(c *Candidate, fold int, result fit.Result) fit.Result {
	moved := func(t objective.Target) bool { return len(t.Classes) == 2 && t.Threshold != 0.5 }
	if p.Tolerance == 0 || !slices.ContainsFunc(p.Targets, moved) {
		return result
	}
	result.Heads = slices.Clone(result.Heads)
	_, outcomes := Outcomes([]HeldOut{{Committee{c.Encoding, []network.Network{c.Network(result)}}, p.All[fold].Test}})
	for head, outcome := range outcomes {
		if moved(p.Targets[head]) {
			result.Heads[head].Error = 1 - metrics.Score(outcome).Value
		}
	}
	return result
}

// HoldoutBlocks is how many parts of a single held-out set stand in for folds.
const HoldoutBlocks = 10

// Losses gives a value for each fold that c has. A single fold is cut into blocks or, for McNemar's test, into rows.
func (p *Problem) Losses(c *Candidate) []float64 {
	var losses []float64
	if p.Folds > 1 {
		for _, result := range c.Results {
			losses = append(losses, p.Loss(result.Test))
		}
		return losses
	}
	net, rows := c.Network(c.Results[0]), p.All[0].Test
	if p.Rule.Test == stats.McNemar {
		fit.EachLoss(&net, c.Encoding.Data, rows, func(_ int32, heads []fit.Losses) {
			losses = append(losses, math.Ceil(fit.Mean(heads).Error))
		})
		return losses
	}
	blocks := min(HoldoutBlocks, len(rows))
	for block := range blocks {
		part := rows[block*len(rows)/blocks : (block+1)*len(rows)/blocks]
		losses = append(losses, p.Loss(fit.Mean(fit.Measure(&net, c.Encoding.Data, part))))
	}
	return losses
}

// ScoreByCriterion fits each candidate once, on every row by the given recipe, and gives it the criterion as its only loss.
func (p *Problem) ScoreByCriterion(ctx context.Context, candidates []*Candidate, recipe func(*Candidate) fit.Recipe) error {
	jobs := make([]Job, len(candidates))
	for i, c := range candidates {
		jobs[i] = p.Job(c, p.RefitFold())
		jobs[i].Recipe = recipe(c)
	}
	results, err := p.Run(ctx, jobs)
	rows := p.All[p.RefitFold()].Train
	for i, result := range results {
		if result.Weights == nil {
			continue
		}
		c := candidates[i]
		result.Heads = fit.Measure(new(c.Network(result)), c.Encoding.Data, rows)
		training := stats.Training{
			Rows: len(rows), Parameters: result.Parameters, Error: fit.Mean(result.Heads).Error,
			Regression: objective.Task(p.Targets) == objective.Regression,
		}
		for h, losses := range result.Heads {
			if p.Targets[h].Task() == objective.Regression {
				training.NegLogLikelihood += stats.GaussianNegLogLikelihood(len(rows), losses.Squared)
			} else {
				training.NegLogLikelihood += float64(len(rows)) * losses.Log
			}
		}
		// JSON has no infinity, which is what a criterion gives where it is undefined.
		c.Whole, c.Losses = &result, []float64{math.Min(p.Criterion.Score(training), math.MaxFloat32)}
	}
	return err
}

// Tolerable reports whether there is a tolerance and c meets it on every target.
func (p *Problem) Tolerable(c *Candidate) bool { return !c.Dropped && p.NearTolerance(c, 1) }

// NearTolerance reports whether there is a tolerance and c's errors are within that multiple of it.
func (p *Problem) NearTolerance(c *Candidate, multiple float64) bool {
	for target := range p.Targets {
		if p.Tolerance == 0 || c.Error(target) > multiple*p.Tolerance {
			return false
		}
	}
	return true
}
