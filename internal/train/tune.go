package train

import (
	"context"
	"slices"

	"github.com/mostnet/mostnet/internal/encode"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/stats"
)

const (
	// The penalty moves by penaltyFactor at most penaltyMoves times, each of which must save penaltyGain of the loss.
	penaltyFactor, penaltyMoves, penaltyGain = 4.0, 2, 0.003
	// Above tuneRows, the first folds are enough to tune on.
	tuneRows = 1500
	// plainMargin is how much better columns must do as they are, to be left so. Hidden layers gain more from compression than a linear fit does.
	plainMargin = 1.02
)

// chooseScaling compresses long-tailed columns, if there are any, unless a linear fit prefers them as they are.
func (s *session) chooseScaling(ctx context.Context) error {
	defer s.analysis.Release()
	bent := func(f encode.Feature) bool { return f.Number != nil && f.Number.Bend > 0 }
	if !slices.ContainsFunc(s.analysis.Transform(encode.Compressed), bent) {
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
	s.transform, s.data.Data = s.analysis.Encode(encode.Compressed)
	compressed, err := linearLoss()
	if compressed > plainMargin*plain {
		s.transform, s.data = transform, data
	}
	return err
}

// tunePenalties settles the penalty for each depth, on its first candidate.
func (s *session) tunePenalties(ctx context.Context, candidates []*candidate) error {
	for _, c := range candidates {
		if penalty, tuned := s.penalties[len(c.hidden)]; tuned {
			c.recipe.Penalty = penalty
			continue
		}
		hidden := c.hidden
		if !s.racing && s.Method.Hidden == nil { // the papers' strategies begin at an extreme width
			hidden = slices.Repeat([]int{probeWidth}, len(c.hidden))
		}
		best, err := s.bestPenalty(ctx, hidden)
		s.penalties[len(c.hidden)], c.recipe.Penalty = best.recipe.Penalty, best.recipe.Penalty
		if slices.Equal(hidden, c.hidden) {
			c.results = best.results
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bestPenalty moves the penalty up or down by a constant factor, while that lowers the loss.
func (s *session) bestPenalty(ctx context.Context, hidden []int) (*candidate, error) {
	folds := s.folds
	if s.searchRows > tuneRows {
		folds = s.heatFolds()
	}
	best := s.trial(hidden)
	if err := s.crossValidate(ctx, []*candidate{best}, folds); err != nil {
		return best, err
	}
	for _, factor := range []float64{penaltyFactor, 1 / penaltyFactor} {
		moves := 0
		for ; moves < penaltyMoves; moves++ {
			trial := s.trial(hidden)
			trial.recipe.Penalty = best.recipe.Penalty * factor
			if err := s.crossValidate(ctx, []*candidate{trial}, folds); err != nil {
				return best, err
			}
			if stats.Mean(s.losses(trial)) > (1-penaltyGain)*stats.Mean(s.losses(best)) {
				break
			}
			best = trial
		}
		if moves > 0 {
			break
		}
	}
	return best, nil
}
