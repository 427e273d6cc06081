package train

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/stats"
)

const (
	// The penalty moves by penaltyFactor at most penaltyMoves times, each of which must save penaltyGain of the loss.
	penaltyFactor, penaltyMoves, penaltyGain = 4.0, 2, 0.003
	// sparseGain is what switching between a sparse penalty and a plain one must save.
	sparseGain = 0.02
	// Above tuneRows, the first folds are enough to tune on.
	tuneRows = 1500
	// plainMargin is how much better columns must do as they are, to be left so. Hidden layers gain more from compression than a linear fit does.
	plainMargin = 1.02
)

// chooseScaling compresses long-tailed columns, if there are any, unless a linear fit prefers them as they are.
func (s *session) chooseScaling(ctx context.Context) error {
	defer s.analysis.Release()
	bent := func(f feature.Feature) bool { return f.Number != nil && (f.Number.Bend > 0 || f.Number.Log > 0) }
	if !slices.ContainsFunc(s.analysis.Transform(feature.Compressed), bent) {
		return nil
	}
	linearLoss := func() (float64, error) {
		trial := s.trial([]int{})
		if err := s.crossValidate(ctx, []*candidate{trial}, s.folds); err != nil {
			return 0, err
		}
		return stats.Mean(s.losses(trial)), nil
	}
	plain, err := linearLoss()
	if err != nil {
		return err
	}
	transform, data := s.transform, s.data
	s.data = &fit.Dataset{Folds: data.Folds}
	s.transform, s.data.Data = s.analysis.Encode(feature.Compressed)
	compressed, err := linearLoss()
	if compressed > plainMargin*plain {
		s.transform, s.data = transform, data
	}
	return err
}

// tunePenalties settles the penalty for each depth, on its first candidate.
func (s *session) tunePenalties(ctx context.Context, candidates []*candidate) error {
	tuners := map[int]*tuner{}
	for _, c := range candidates {
		depth, hidden := len(c.hidden), c.hidden
		if _, done := s.tuned[depth]; done || tuners[depth] != nil {
			continue
		}
		if !s.racing && s.Method.Hidden == nil { // the papers' strategies begin at an extreme width
			hidden = slices.Repeat([]int{probeWidth}, depth)
		}
		tuners[depth] = &tuner{session: s, best: s.trial(hidden)}
	}
	var tuning errgroup.Group // each has only a few fits ready at a time
	for _, t := range tuners {
		tuning.Go(func() error { return t.tune(ctx) })
	}
	err := tuning.Wait()
	for _, c := range candidates {
		depth := len(c.hidden)
		if t := tuners[depth]; t != nil {
			if s.tuned[depth] = t.best.recipe; slices.Equal(t.best.hidden, c.hidden) {
				c.results = t.best.results
			}
		}
		c.recipe = regularisedLike(c.recipe, s.tuned[depth])
	}
	return err
}

// tryMoreJitter lets a widened classifier trade penalty for noise on its inputs.
// A probe is too narrow to gain from that, and without it width can look useless.
func (s *session) tryMoreJitter(ctx context.Context, c *candidate) error {
	t := tuner{session: s, best: c}
	if err := t.fit(ctx, c); err != nil {
		return err
	}
	trial := t.variant()
	trial.recipe.Jitter, trial.recipe.Penalty = max(0.25, 1.7*c.recipe.Jitter), c.recipe.Penalty/penaltyFactor
	_, err := t.try(ctx, trial)
	c.recipe, c.results = t.best.recipe, t.best.results
	return err
}

// retune suits the refit to the winner, which may be far wider or narrower than
// the probe. It tries noise on the inputs, which evens out a network that has
// learnt its rows by heart, and then one more move of the penalty.
func (s *session) retune(ctx context.Context, winner *candidate) error {
	t := tuner{session: s, best: &candidate{hidden: winner.hidden, recipe: winner.recipe, parent: winner}}
	if err := t.fit(ctx, t.best); err != nil {
		return err
	}
	for _, jitter := range []float64{0.1, 0.2, 0.4, 0.8} {
		trial := t.variant()
		trial.recipe.Jitter, trial.recipe.Penalty = jitter, winner.recipe.Penalty/2
		better, err := t.try(ctx, trial)
		if err != nil {
			return err
		}
		if !better {
			break
		}
	}
	err := t.climb(ctx, 1)
	winner.recipe = t.best.recipe
	return err
}

// A tuner looks for the best penalty for one architecture.
type tuner struct {
	*session
	best *candidate
}

func (t *tuner) tune(ctx context.Context) error {
	moves := penaltyMoves
	linear := len(t.best.hidden) == 0
	if linear {
		moves *= 2 // these fits are cheap, and must not lose to a hidden layer that is merely better penalised
	}
	if err := t.climb(ctx, moves); err != nil {
		return err
	}
	other := tuner{session: t.session, best: t.variant()}
	if other.best.recipe.Sparse = !t.best.recipe.Sparse; !linear {
		moves = 0
	}
	if err := other.climb(ctx, moves); err != nil {
		return err
	}
	t.keepIfBetter(other.best, sparseGain)
	return nil
}

// climb fits t.best, and then moves its penalty up or else down while that lowers the loss.
func (t *tuner) climb(ctx context.Context, moves int) error {
	if err := t.fit(ctx, t.best); err != nil {
		return err
	}
	first := t.best
	for _, factor := range []float64{penaltyFactor, 1 / penaltyFactor} {
		for range moves {
			trial := t.variant()
			trial.recipe.Penalty *= factor
			better, err := t.try(ctx, trial)
			if err != nil {
				return err
			}
			if !better {
				break
			}
		}
		if t.best != first {
			break
		}
	}
	return nil
}

// variant is a copy of t.best with no fits yet.
func (t *tuner) variant() *candidate {
	return &candidate{hidden: t.best.hidden, recipe: t.best.recipe, parent: t.best.parent}
}

func (t *tuner) fit(ctx context.Context, c *candidate) error {
	folds := t.folds
	if t.searchRows > tuneRows {
		folds = t.heatFolds()
	}
	return t.crossValidate(ctx, []*candidate{c}, folds)
}

func (t *tuner) try(ctx context.Context, trial *candidate) (better bool, err error) {
	err = t.fit(ctx, trial)
	return err == nil && t.keepIfBetter(trial, penaltyGain), err
}

func (t *tuner) keepIfBetter(trial *candidate, gain float64) bool {
	better := stats.Mean(t.losses(trial)) < (1-gain)*stats.Mean(t.losses(t.best))
	if better {
		t.best = trial
	}
	return better
}
