package metrics

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/order"
	"github.com/mostnet/mostnet/internal/words"
)

// A Decision is what comes of answering with the positive class, of two, from some probability up.
type Decision struct {
	Threshold float64 `json:"threshold"`
	Flagged   float64 `json:"flagged"`          // the share of the rows that get that answer
	Precision float64 `json:"precision"`        // the share of those that are of the class; 0 if there are none
	Recall    float64 `json:"recall"`           // the share of the class's rows that get it
	Chosen    bool    `json:"chosen,omitempty"` // this is the model's own threshold
}

// HasRareClass reports two classes so uneven that accuracy says little, and ranking much more.
func (c *Classes) HasRareClass() bool {
	const rare = 0.2
	return c != nil && c.PositiveShare > 0 && min(c.PositiveShare, 1-c.PositiveShare) < rare
}

// Decide says what a threshold would do.
func (o *Outcome) Decide(threshold float64) Decision {
	var total, positives, flagged, hits float64
	for row, truth := range o.Truth {
		weight, hit := o.Weight(row), 0.0
		if int(truth) == o.Positive {
			hit = weight
		}
		total, positives = total+weight, positives+hit
		if o.probability(row, o.Positive) >= threshold {
			flagged, hits = flagged+weight, hits+hit
		}
	}
	d := Decision{Threshold: threshold, Flagged: flagged / total, Chosen: threshold == o.Threshold}
	if hits > 0 {
		d.Precision, d.Recall = hits/flagged, hits/positives
	}
	return d
}

// thresholdTable lists, from the highest down, the outcome's own threshold and round ones that find from a quarter to nearly all of the class.
func (o *Outcome) thresholdTable(r *ranking) (table []Decision) {
	thresholds, recalls := []float64{o.Threshold}, []float64{0.25, 0.5, 0.75, 0.9, 0.98}
	var hits float64
	for i, p := range slices.Backward(r.probabilities) {
		hits += r.levels[i].hits
		for ; len(recalls) > 0 && hits >= recalls[0]*r.hits; recalls = recalls[1:] {
			thresholds = append(thresholds, roundedDown(p))
		}
	}
	slices.Sort(thresholds)
	for _, threshold := range slices.Backward(slices.Compact(thresholds)) {
		if threshold > 0 {
			table = append(table, o.Decide(threshold))
		}
	}
	return table
}

// roundedDown keeps two significant digits of a probability, and stays below 1.
func roundedDown(p float64) float64 {
	if p == 0 {
		return 0
	}
	unit := math.Pow10(int(math.Floor(math.Log10(p))) - 1)
	return min(words.Significant(math.Floor(p/unit)*unit, 2), 0.99)
}

// PickThreshold gives the highest threshold that reaches a recall, or if that is 0 the lowest that
// keeps a precision. Given both, it gives the highest that meets both. If none meets them, it gives
// the nearest, with the recall coming first. ok is false if the positive class has no row to go by.
//
// A threshold that only just meets a goal on these rows would fall short on new ones. So, as in conformal
// prediction, it is asked to do so with one more miss and one more false alarm, where any can.
func (o *Outcome) PickThreshold(minRecall, minPrecision float64) (threshold float64, ok bool) {
	cuts, positives := o.cuts()
	if len(cuts) == 0 {
		return 0, false
	}
	if minRecall == 0 {
		slices.Reverse(cuts)
	}
	for _, goal := range []struct{ spareMisses, spareAlarms, precision float64 }{{1, 1, minPrecision}, {0, 1, minPrecision}, {0, 0, minPrecision}, {1, 0, 0}, {0, 0, 0}} {
		meets := func(c cut) bool {
			return c.hits >= minRecall*(positives+goal.spareMisses) && c.hits >= goal.precision*(c.flagged+goal.spareAlarms)
		}
		if at := slices.IndexFunc(cuts, meets); at >= 0 && goal.precision+minRecall > 0 {
			return cuts[at].threshold(), true
		}
	}
	if minRecall > 0 { // some of the class have a probability of 0
		return cuts[len(cuts)-1].threshold(), true
	}
	// Some false alarms are added to each, so that a lucky row or two at the top does not count as the most precise.
	const doubt = 5
	precisions := make([]float64, len(cuts))
	for i, c := range cuts {
		precisions[i] = c.hits / (c.flagged + doubt)
	}
	return cuts[order.Descending(precisions)[0]].threshold(), true
}

// A cut flags the rows from one probability up. Its weights have a mean of 1.
type cut struct {
	probability, nextLower float64
	flagged, hits          float64
}

// cuts lists, from the highest down, those that end on a row of the positive class, and gives that class's weight.
func (o *Outcome) cuts() (cuts []cut, positives float64) {
	probabilities := make([]float64, len(o.Truth))
	var total float64
	for row := range probabilities {
		probabilities[row], total = o.probability(row, o.Positive), total+o.Weight(row)
	}
	var open cut
	var hitsBefore float64
	rows := order.Descending(probabilities)
	for i, row := range rows {
		weight := o.Weight(row) * (float64(len(rows)) / total)
		open.probability, open.nextLower, open.flagged = probabilities[row], 0, open.flagged+weight
		if int(o.Truth[row]) == o.Positive {
			open.hits += weight
		}
		if i+1 < len(rows) {
			open.nextLower = probabilities[rows[i+1]]
		}
		if open.hits > hitsBefore && open.nextLower < open.probability {
			cuts, hitsBefore = append(cuts, open), open.hits
		}
	}
	return cuts, open.hits
}

// threshold is a short decimal between the last row that is flagged and the first that is not.
func (c cut) threshold() float64 {
	middle := c.probability/2 + c.nextLower/2
	for digits := 2; ; digits++ {
		if short := words.Significant(middle, digits); short > c.nextLower && short < c.probability {
			return short
		}
	}
}
