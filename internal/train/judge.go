package train

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// test returns the comparison of two candidates: the rule's test, after the
// cases that need none. The visits' losses lack the fold left out, unless that is -1.
func (s *session) test(rule stats.Rule, leftOut int) func(favoured, challenger search.Visit[[]int]) (float64, error) {
	return func(favoured, challenger search.Visit[[]int]) (float64, error) {
		a, b := s.candidate(favoured.State), s.candidate(challenger.State)
		if p, settled := s.verdict(a, b); settled {
			return p, nil
		}
		if !s.racing || rule.Test == stats.McNemar {
			result, err := rule.Compare(favoured.Losses, challenger.Losses)
			return result.P, err
		}
		if !s.worthwhile(favoured, challenger) {
			return 1, nil
		}
		result, err := rule.Compare(s.logarithms(favoured.Losses), s.logarithms(challenger.Losses))
		if err != nil || len(a.hidden) > 0 {
			return result.P, err
		}
		// On pure noise a layer can win just by learning less, so it must beat a constant answer too.
		constant, err := rule.Compare(s.logarithms(without(s.constantLosses, leftOut)), s.logarithms(challenger.Losses))
		return max(result.P, constant.P), err
	}
}

// logarithms lets the default search test ratios of losses. On differences, one
// very bad fold would add so much variance that its network could not be beaten.
func (s *session) logarithms(losses []float64) []float64 {
	logs := make([]float64, len(losses))
	for fold, loss := range losses {
		logs[fold] = math.Log(max(loss+s.negligible(), math.SmallestNonzeroFloat64))
	}
	return logs
}

func without(losses []float64, fold int) []float64 {
	if fold < 0 {
		return losses
	}
	return slices.Delete(slices.Clone(losses), fold, fold+1)
}

// verdict settles the comparisons that are not a matter of chance, with a
// p-value of 0 or 1. A dropped candidate loses to any other, and one that meets
// --tolerance beats one that does not and is beaten by none.
func (s *session) verdict(favoured, challenger *candidate) (p float64, settled bool) {
	switch {
	case challenger.dropped || s.tolerable(favoured):
		return 1, true
	case favoured.dropped || s.tolerable(challenger):
		return 0, true
	}
	return 0, false
}

// tolerable reports whether --tolerance is set and c meets it on every target.
func (s *session) tolerable(c *candidate) bool {
	return !c.dropped && s.meetsTolerance(c.measured(), 1)
}

func (s *session) meetsTolerance(results []fit.Result, slack float64) bool {
	if s.Goal.Tolerance == 0 {
		return false
	}
	for target := range s.targets {
		if s.errorOf(results, target) > slack*s.Goal.Tolerance {
			return false
		}
	}
	return true
}

// measured returns the fits that c's error is known from.
func (c *candidate) measured() []fit.Result {
	if len(c.results) == 0 {
		return []fit.Result{*c.whole}
	}
	return c.results
}
