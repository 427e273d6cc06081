package train

import (
	"context"
	"math"
	"slices"

	"github.com/mostnet/mostnet/stats"
)

// heatFolds is how many folds a candidate gets before it may be dropped.
func (s *session) heatFolds() int { return min(s.folds, max(2, s.folds*2/5)) }

// race cross-validates the default search's candidates. Each starts from a
// relative's weights where it can, and goes past its first folds only if it could still win.
func (s *session) race(ctx context.Context, candidates []*candidate) error {
	for _, c := range candidates {
		if widened := s.adopt(c); widened && s.targets[0].Classes != nil {
			if err := s.tryMoreJitter(ctx, c); err != nil {
				return err
			}
		}
	}
	if s.incumbent == nil || s.heatFolds() == s.folds {
		return s.crossValidate(ctx, candidates, s.folds)
	}
	heat := s.heatFolds()
	if candidates[0].leap && len(candidates) == 1 {
		heat = 2 // a leap costs as much as many other candidates, and seldom comes close
	}
	if err := s.crossValidate(ctx, candidates, heat); err != nil {
		return err
	}
	var hopeful []*candidate
	for _, c := range candidates {
		// A probe is always finished, so that narrower networks can be pruned from it.
		isProbe := len(s.ofDepth(len(c.hidden))) == 0
		if c.dropped = !isProbe && s.hopeless(c); !c.dropped {
			hopeful = append(hopeful, c)
		}
	}
	return s.crossValidate(ctx, hopeful, s.folds)
}

// adopt gives c the recipe of its nearest relative and, if that is wider, its
// weights in each fold. A narrow network pruned from a wide one seldom lands in
// the poor minima that random starts do. It reports whether c is an ordinary widening.
func (s *session) adopt(c *candidate) (widened bool) {
	if len(c.hidden) == 0 || len(c.results) > 0 {
		return false
	}
	nearest := s.nearest(c)
	if c.leap = c.leap || (nearest != nil && nearest.leap); c.leap {
		c.recipe = s.leapRecipe(c)
	} else if nearest != nil {
		c.recipe = regularisedLike(c.recipe, nearest.recipe)
	}
	if nearest != nil && slices.Compare(nearest.hidden, c.hidden) > 0 {
		c.parent, c.recipe.Steps = nearest, c.recipe.Steps*7/10
	}
	return nearest != nil && c.parent == nil && !c.leap
}

// nearest is the next wider finished candidate of c's depth, or else the widest; nil if there is none.
func (s *session) nearest(c *candidate) *candidate {
	if s.trimming {
		return s.incumbent
	}
	var nearest *candidate
	for _, relative := range s.ofDepth(len(c.hidden)) {
		if !relative.dropped {
			if nearest = relative; relative.hidden[0] > c.hidden[0] {
				break
			}
		}
	}
	return nearest
}

// hopeless judges c on its first folds. A larger network has to be clearly better
// in the end, so it must look better already; a smaller one has only to keep up.
func (s *session) hopeless(c *candidate) bool {
	if s.Goal.Tolerance > 0 {
		return s.tolerable(s.incumbent) && !s.meetsTolerance(c.results, 1.5)
	}
	trial := &candidate{hidden: c.hidden, losses: s.losses(c)}
	excess := make([]float64, len(trial.losses))
	for fold, loss := range trial.losses {
		excess[fold] = loss - s.incumbent.losses[fold]
	}
	standardErrors := 0.5
	switch {
	case s.complexity(c.hidden, s.incumbent.hidden) < 0:
		standardErrors = 3
	case c.leap:
		standardErrors = 0
	}
	return s.gain(s.incumbent, trial)+standardErrors*math.Sqrt(stats.Variance(excess)/float64(len(excess))) < 0
}
