package metrics

import (
	"slices"
	"sort"
)

// ranking gives the area under the ROC curve and the average precision of one
// class against the rest. Tied probabilities share a threshold.
//
// Only the class's own rows are sorted. Each other row is placed among them by
// bisection, which keeps many classes cheap.
func (o *Outcome) ranking(class int) (auc, averagePrecision float64) {
	var levels []float64 // the distinct probabilities of the class's rows, rising
	for row, truth := range o.Truth {
		if int(truth) == class {
			levels = append(levels, o.probability(row, class))
		}
	}
	slices.Sort(levels)
	levels = slices.Compact(levels)

	type level struct{ hits, tied, below float64 } // below: others under this level but over the one before
	at := make([]level, len(levels)+1)
	for row, truth := range o.Truth {
		p, i := o.probability(row, class), 0
		if p > levels[0] {
			i = sort.SearchFloat64s(levels, p)
		}
		switch {
		case int(truth) == class:
			at[i].hits += o.Weight(row)
		case i < len(levels) && levels[i] == p:
			at[i].tied += o.Weight(row)
		default:
			at[i].below += o.Weight(row)
		}
	}

	var hits, others, outranked float64
	for _, level := range slices.Backward(at) {
		hits += level.hits
		outranked += level.hits * (others + level.tied/2)
		others += level.tied
		if level.hits > 0 {
			averagePrecision += level.hits * hits / (hits + others)
		}
		others += level.below
	}
	return 1 - outranked/(hits*others), averagePrecision / hits
}
