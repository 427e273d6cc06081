package auto

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/stats"
)

const (
	// pruneShare of the stake is what each fit may give up for an e-fold fall in its parameters.
	pruneShare = 0.008
	// unstable is how many times the incumbent's loss marks a network that failed on some fold.
	unstable = 1.5
)

// Score implements crossval.Preset.
func (p *Preset) Score(ctx context.Context, sofar crossval.History, proposed []crossval.Architecture) ([]*crossval.Candidate, error) {
	candidates := make([]*crossval.Candidate, len(proposed))
	for i, architecture := range proposed {
		candidates[i] = p.candidate(architecture, p.encoding(sofar, architecture.Columns))
		p.setPruning(sofar, candidates[i])
	}
	if p.Criterion != "" {
		return candidates, p.ScoreByCriterion(ctx, candidates, func(c *crossval.Candidate) fit.Recipe { return p.recipe(c, p.RefitFold()) })
	}
	if c := candidates[0]; c.Operator == pruneOperator || c.Operator == teachOperator {
		p.carryOn(sofar, c)
		return candidates, p.pruneEarly(ctx, sofar, candidates)
	}
	if err := p.tunePenalties(ctx, sofar, candidates); err != nil {
		return candidates, err
	}
	if !p.searchesColumns() || sofar.Best == nil {
		return candidates, p.CrossValidate(ctx, p.Folds, candidates...)
	}
	for _, c := range candidates {
		if widened := p.inherit(sofar, c); widened && p.Targets[0].Classes != nil && ablation.On("more-jitter") && c.Columns == crossval.Straight {
			if err := p.tryMoreJitter(ctx, c); err != nil {
				return candidates, err
			}
		}
	}
	return candidates, p.pruneEarly(ctx, sofar, candidates)
}

// setPruning has each fit simplify its columns wherever that costs less than growth must gain.
func (p *Preset) setPruning(sofar crossval.History, c *crossval.Candidate) {
	if !p.searchesColumns() || !ablation.On("prune-columns") {
		return
	}
	share := leastStake
	if sofar.Best != nil {
		loss := stats.Mean(sofar.Best.Losses)
		share = p.stake(loss) / (loss + p.negligible())
	}
	c.Recipe.Prune, c.Recipe.MaxParameters = share*pruneShare*math.Pow(pruningFactor, float64(c.Pruning)), p.MaxParameters/p.Committee
}

// carryOn starts c from the incumbent's weights. Pruning harder needs no further training.
func (p *Preset) carryOn(sofar crossval.History, c *crossval.Candidate) {
	best, prune := sofar.Best, c.Recipe.Prune
	c.Parent, c.Teachers, c.Recipe = best, best.Teachers, best.Recipe
	c.Recipe.Prune = prune
	if c.Operator == pruneOperator {
		c.Recipe.Steps = 0
		return
	}
	c.Teachers, c.Recipe.Jitter = p.teachers(sofar), 0
	c.Recipe.Steps, c.Recipe.Rate = c.Recipe.Steps*3/2, c.Recipe.Rate/2
}

// isCheap reports a network whose fits cost so little that the search can close in on the smallest size.
func (p *Preset) isCheap(c *crossval.Candidate) bool {
	return c.Columns == crossval.Straight || p.SearchRows <= tuneRows
}

// screeningFolds is how many folds a candidate gets before it may be dropped.
func (p *Preset) screeningFolds() int { return min(p.Folds, max(3, p.Folds*2/5)) }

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
	for i, c := range candidates {
		// A probe is always finished, so that narrower networks can be pruned from it.
		isProbe := len(c.Hidden) > 0 && len(ofDepth(sofar, len(c.Hidden), c.Columns)) == 0 && !isLeap(c)
		c.Dropped = !isProbe && p.hopeless(sofar.Best, c)
		if c.Operator == bendOperator && len(candidates) == 2 {
			c.Dropped = p.hopeless(candidates[1-i], c)
		}
		if !c.Dropped {
			hopeful = append(hopeful, c)
		}
	}
	if err := p.CrossValidate(ctx, p.Folds, hopeful...); err != nil {
		return err
	}
	for _, c := range hopeful {
		// One fold's failure adds so much variance that no test would show the network to be worse.
		losses, limit := p.Losses(c), unstable*(stats.Mean(sofar.Best.Losses)+p.negligible())
		c.Dropped = stats.Mean(losses) > limit && stats.Mean(crossval.Without(losses, floats.MaxIdx(losses))) < limit && ablation.On("drop-unstable")
	}
	return nil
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
	if narrowed && ablation.On("warm-start") && p.isCheap(c) {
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
	for _, relative := range ofDepth(sofar, len(c.Hidden), c.Columns) {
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
// in the end, so it must not look worse already. A smaller one has only to keep up, and where
// fits are cheap a narrower one gets the benefit of the doubt.
func (p *Preset) hopeless(best, c *crossval.Candidate) bool {
	// Either may have more folds than the other, if it was tuned on all of them.
	folds := min(len(best.Results), len(c.Results))
	onFolds := func(c crossval.Candidate) *crossval.Candidate {
		c.Results = c.Results[:folds]
		c.Losses = p.Losses(&c)
		return &c
	}
	best, trial := onFolds(*best), onFolds(*c)
	excess := make([]float64, len(trial.Losses))
	for fold, loss := range trial.Losses {
		excess[fold] = loss - best.Losses[fold]
	}
	standardErrors := 1.5
	switch {
	case p.complexity(trial, best) < 0 && p.isCheap(best) && p.isCheap(c) && c.Operator != additiveOperator:
		standardErrors = 3
	case p.complexity(trial, best) < 0:
		standardErrors = 0
	case isLeap(c):
		standardErrors = 0
	}
	return p.netGain(best, trial)+standardErrors*math.Sqrt(stats.Variance(excess)/float64(len(excess))) < 0
}
