package interval

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/mostnet/mostnet/internal/objective"
)

// A score is a held-out row's truth less its answer, in units of the row's reach.
type score struct {
	value  float64
	toZero float64 // the margin below the answer that would reach 0
	weight float64
	isLate bool // in the last fifth of ordered rows, or up to the last half of few
}

// margins gives a margin for each coverage that there are enough scores for. Each side is multiplied by its unit.
//
// Rows in time order are not exchangeable, so their margins must also hold for the latest
// rows alone, and for the scores less their mean, since a level's drift may not go on.
func margins(scores []score, units [2]float64, hasFloor, isOrdered bool) []objective.Margin {
	slices.SortFunc(scores, func(a, b score) int { return cmp.Compare(a.value, b.value) })
	samples := []*sample{newSample(scores, hasFloor)}
	if isOrdered {
		late := slices.DeleteFunc(slices.Clone(scores), func(s score) bool { return !s.isLate })
		samples = append(samples, newSample(late, hasFloor), newSample(centred(scores), hasFloor))
	}
	var all []objective.Margin
	var widest [2]float64 // so that each interval holds the narrower ones, and the answer
	for permille := 50; permille < 1000; permille += coverageStep(permille) {
		coverage := float64(permille) / 1000
		for i, s := range samples {
			sides, ok := s.sides(coverage)
			if !ok && i == 0 {
				return all
			}
			widest = [2]float64{max(widest[below], sides[below]), max(widest[above], sides[above])}
		}
		down, up := widest[below]*units[below], widest[above]*units[above]
		all = append(all, objective.Margin{Coverage: coverage, Error: up/2 + down/2, Shift: up/2 - down/2})
	}
	return all
}

// coverageStep spaces the stored coverages, in thousandths, more closely where people use them.
func coverageStep(permille int) int {
	switch {
	case permille < 500:
		return 50
	case permille < 990:
		return 10
	}
	return 1
}

func centred(scores []score) []score {
	var sum, total float64
	for _, s := range scores {
		sum, total = sum+float64(s.weight*s.value), total+s.weight
	}
	moved := slices.Clone(scores)
	for i := range moved {
		moved[i].value -= sum / total
	}
	return moved
}

// A ranking is values in ascending order, whose weights have a mean of 1.
type ranking struct {
	values []float64
	before []float64 // the weight of the values before each, and then of them all
}

func newRanking(scores []score, value func(score) float64) ranking {
	r := ranking{make([]float64, len(scores)), make([]float64, len(scores)+1)}
	for i, s := range scores {
		r.values[i], r.before[i+1] = value(s), r.before[i]+s.weight
	}
	for i, total := 0, r.before[len(scores)]; i <= len(scores); i++ {
		r.before[i] = r.before[i] * float64(len(scores)) / total
	}
	return r
}

// under is the weight of the values that are less than x, and over that of those which are more.
func (r ranking) under(x float64) float64 { return r.before[sort.SearchFloat64s(r.values, x)] }

func (r ranking) over(x float64) float64 {
	return r.before[len(r.values)] - r.under(math.Nextafter(x, math.Inf(1)))
}

// A sample is scores that are ready to be counted.
type sample struct {
	ranking
	toZero *ranking // nil unless bounds stop at 0
}

// newSample takes scores in ascending order.
func newSample(scores []score, hasFloor bool) *sample {
	s := &sample{ranking: newRanking(scores, func(s score) float64 { return s.value })}
	if hasFloor {
		byFloor := slices.Clone(scores)
		slices.SortFunc(byFloor, func(a, b score) int { return cmp.Compare(a.toZero, b.toZero) })
		s.toZero = new(newRanking(byFloor, func(s score) float64 { return s.toZero }))
	}
	return s
}

// sides is conformal. A new row is as likely to fall in any of the n+1 gaps among n scores,
// so an interval may leave out (1-coverage)(n+1) gaps: one for each score outside it, and one
// for each end that is set by itself. With few rows the two ends are set together.
func (s *sample) sides(coverage float64) (sides [2]float64, ok bool) {
	const (
		rounding   = 1e-9
		fewestGaps = 6 // with fewer, the two ends would rest on a score or two each
	)
	n := len(s.values)
	gaps := (1-coverage)*float64(n+1) + rounding
	if gaps < 1 {
		return sides, false
	}
	if gaps < fewestGaps {
		fits := func(margin float64) bool { return s.under(-margin)+s.over(margin) <= gaps-1 }
		margin := min(s.least(below, fits), s.least(above, fits))
		return [2]float64{margin, margin}, true
	}
	misses := gaps - 2
	// Only a lower bound above 0 can miss. If those rows bore the whole share, a count that is mostly 0 would get bounds such as 0.01.
	sides[below] = s.least(below, func(margin float64) bool {
		share := 0.5
		if s.toZero != nil {
			share *= s.toZero.over(margin) / float64(n)
		}
		return s.under(-margin) <= share*misses
	})
	misses -= s.under(-sides[below])
	sides[above] = s.least(above, func(margin float64) bool { return s.over(margin) <= misses })
	return sides, true
}

// least bisects the distances from 0 of one side's scores for the least that fits. It is infinite if none does.
func (s *sample) least(side int, fits func(margin float64) bool) float64 {
	n := len(s.values)
	distance := func(i int) float64 {
		if side == below {
			return max(-s.values[n-1-i], 0)
		}
		return max(s.values[i], 0)
	}
	if i := sort.Search(n, func(i int) bool { return fits(distance(i)) }); i < n {
		return distance(i)
	}
	return math.Inf(1)
}
