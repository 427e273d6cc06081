package auto

import (
	"context"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/stats"
)

// Score implements crossval.Preset.
func (p *Preset) Score(ctx context.Context, sofar crossval.History, proposed []crossval.Architecture) ([]*crossval.Candidate, error) {
	candidates := make([]*crossval.Candidate, len(proposed))
	for i, architecture := range proposed {
		candidates[i] = p.candidate(architecture, p.encoding)
	}
	if p.Criterion != "" {
		return candidates, p.ScoreByCriterion(ctx, candidates, func(c *crossval.Candidate) fit.Recipe { return p.recipe(c, p.RefitFold()) })
	}
	if err := p.tunePenalties(ctx, sofar, candidates); err != nil {
		return candidates, err
	}
	if p.KeepStrategy || sofar.Best == nil {
		return candidates, p.CrossValidate(ctx, p.Folds, candidates...)
	}
	for _, c := range candidates {
		if widened := p.inherit(sofar, c); widened && p.Targets[0].Classes != nil && ablation.On("more-jitter") {
			if err := p.tryMoreJitter(ctx, c); err != nil {
				return candidates, err
			}
		}
	}
	return candidates, p.pruneEarly(ctx, sofar, candidates)
}

// screeningFolds is how many folds a candidate gets before it may be dropped.
func (p *Preset) screeningFolds() int { return min(p.Folds, max(2, p.Folds*2/5)) }

// pruneEarly takes a candidate past its first folds only if it could still win.
func (p *Preset) pruneEarly(ctx context.Context, sofar crossval.History, candidates []*crossval.Candidate) error {
	folds := p.screeningFolds()
	if folds == p.Folds || !ablation.On("prune-early") {
		return p.CrossValidate(ctx, p.Folds, candidates...)
	}
	if isLeap(candidates[0]) && len(candidates) == 1 {
		folds = 2 // a leap costs as much as many other candidates, and seldom comes close
	}
	if err := p.CrossValidate(ctx, folds, candidates...); err != nil {
		return err
	}
	var hopeful []*crossval.Candidate
	for _, c := range candidates {
		// A probe is always finished, so that narrower networks can be pruned from it.
		isProbe := len(ofDepth(sofar, len(c.Hidden))) == 0
		c.Dropped = !isProbe && p.hopeless(sofar.Best, c)
		if !c.Dropped {
			hopeful = append(hopeful, c)
		}
	}
	return p.CrossValidate(ctx, p.Folds, hopeful...)
}

// isLeap reports whether c is the jump past a plateau, or descends from it.
func isLeap(c *crossval.Candidate) bool { return c.Operator == leapOperator || c.Recipe.Sharpness > 0 }

// inherit gives c the recipe of its nearest relative and, if that is wider, its
// weights in each fold. A narrow network pruned from a wide one seldom lands in
// the poor minima that random starts do. It reports whether c is an ordinary widening.
func (p *Preset) inherit(sofar crossval.History, c *crossval.Candidate) (widened bool) {
	if len(c.Hidden) == 0 || len(c.Results) > 0 {
		return false
	}
	nearest := nearest(sofar, c)
	if isLeap(c) || nearest != nil && isLeap(nearest) {
		c.Recipe = leapRecipe(c)
	} else if nearest != nil {
		c.Recipe = regularisedLike(c.Recipe, nearest.Recipe)
	}
	narrowed := nearest != nil && slices.Compare(nearest.Hidden, c.Hidden) > 0
	if narrowed && ablation.On("warm-start") {
		c.Parent, c.Recipe.Steps = nearest, c.Recipe.Steps*7/10
	}
	return nearest != nil && !narrowed && !isLeap(c)
}

// nearest is the next wider finished candidate of c's depth, or else the widest; nil if there is none.
func nearest(sofar crossval.History, c *crossval.Candidate) *crossval.Candidate {
	if c.Operator == trimOperator {
		return sofar.Best
	}
	var nearest *crossval.Candidate
	for _, relative := range ofDepth(sofar, len(c.Hidden)) {
		if relative.Dropped {
			continue
		}
		nearest = relative
		if relative.Hidden[0] > c.Hidden[0] {
			break
		}
	}
	return nearest
}

// hopeless judges c on its first folds. A larger network has to be clearly better
// in the end, so it must look better already; a smaller one has only to keep up.
func (p *Preset) hopeless(best, c *crossval.Candidate) bool {
	if p.Tolerance > 0 {
		return p.Tolerable(best) && !p.NearTolerance(c, 1.5)
	}
	trial := c.Variant()
	trial.Losses = p.Losses(c)
	excess := make([]float64, len(trial.Losses))
	for fold, loss := range trial.Losses {
		excess[fold] = loss - best.Losses[fold]
	}
	standardErrors := 0.5
	switch {
	case p.complexity(c.Architecture, best.Architecture) < 0:
		standardErrors = 3
	case isLeap(c):
		standardErrors = 0
	}
	return p.netGain(best, trial)+standardErrors*math.Sqrt(stats.Variance(excess)/float64(len(excess))) < 0
}
