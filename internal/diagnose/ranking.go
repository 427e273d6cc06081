package diagnose

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/order"
	"github.com/mostnet/mostnet/internal/words"
)

const (
	// fewClasses is the most lines that one chart can keep apart.
	fewClasses = 6
	// Rows are first tallied in slots of equal width in log-odds, which needs no sorting.
	slots      = 2048
	maxLogOdds = 16
	// A bin ends once it has moved this far along the ROC curve's two axes together.
	curveStep = 1.0 / 32
)

// rankings ranks the positive class of two, each of a few, or all of many together.
func rankings(o *metrics.Outcome) []model.Ranking {
	classes := []int{model.AllClasses}
	if len(o.Classes) == 2 {
		classes[0] = o.Positive
	} else if len(o.Classes) <= fewClasses {
		classes = order.UpTo(len(o.Classes))
	}
	var all []model.Ranking
	tally := make([]bin, slots)
	for _, class := range classes {
		clear(tally)
		tallyClass(tally, o, class)
		if ranking, ok := mergeSlots(tally, class); ok {
			all = append(all, ranking)
		}
	}
	return all
}

// A bin holds amounts of rows, and the sum of their weighted probabilities.
type bin struct{ hits, misses, expected float64 }

func (b *bin) add(other bin) {
	b.hits += other.hits
	b.misses += other.misses
	b.expected += other.expected
}

func (b *bin) probability() float64 { return min(b.expected/(b.hits+b.misses), 1) }

func tallyClass(tally []bin, o *metrics.Outcome, class int) {
	first, last := class, class
	if class == model.AllClasses {
		first, last = 0, len(o.Classes)-1
	}
	for row, truth := range o.Truth {
		weight := o.Weights[row]
		for c := first; c <= last; c++ {
			p := float64(o.Probabilities[row*len(o.Classes)+c])
			slot := &tally[slotOf(p)]
			slot.expected += weight * p
			if c == int(truth) {
				slot.hits += weight
			} else {
				slot.misses += weight
			}
		}
	}
}

func slotOf(p float64) int {
	logOdds := math.Log(p / (1 - p))
	return int(min(max((logOdds/maxLogOdds+1)*slots/2, 0), slots-1))
}

// mergeSlots joins slots into bins that are short on the ROC curve and, for the
// sake of calibration, lie within one tenth of probability. It fails when the
// class holds all of the rows or none.
func mergeSlots(tally []bin, class int) (model.Ranking, bool) {
	var total, open bin
	for _, slot := range tally {
		total.add(slot)
	}
	ranking := model.Ranking{Class: class}
	if total.hits == 0 || total.misses == 0 {
		return ranking, false
	}
	finish := func() {
		ranking.Probability = append(ranking.Probability, words.Significant(open.probability(), 4))
		ranking.Hits = append(ranking.Hits, roundRows(open.hits))
		ranking.Misses = append(ranking.Misses, roundRows(open.misses))
		open = bin{}
	}
	length := func(b bin) float64 { return b.hits/total.hits + b.misses/total.misses }
	tenth := func(b bin) int { return min(int(10*b.probability()), 9) }
	for _, slot := range slices.Backward(tally) {
		if length(slot) == 0 {
			continue
		}
		if length(open) > 0 && (length(open)+length(slot) > curveStep || tenth(open) != tenth(slot)) {
			finish()
		}
		open.add(slot)
	}
	finish()
	return ranking, true
}
