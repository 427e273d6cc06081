package metrics

import (
	"math"

	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/order"
)

// scoreAmounts adds the scores that suit counts, costs and quantiles, which the RMSE judges poorly.
func (o *Outcome) scoreAmounts(n *Numbers) {
	// With an exposure the rows are compared as rates, and count by their exposures.
	var truths, answers, weights []float64
	for row, truth := range o.Truth {
		exposure := 1.0
		if o.Exposures != nil {
			exposure = o.Exposures[row]
		}
		if exposure > 0 {
			truths, answers, weights = append(truths, truth/exposure), append(answers, o.Answers[row]/exposure), append(weights, o.Weight(row)*exposure)
		}
	}
	if truths == nil {
		return
	}
	constant := o.Loss.Constant(truths, weights)
	var own, baseline, below, total, rows float64
	for row, truth := range truths {
		own, baseline = own+weights[row]*o.Loss.Of(truth, answers[row]), baseline+weights[row]*o.Loss.Of(truth, constant)
		total += weights[row]
		if truth <= answers[row] {
			below += weights[row]
		}
	}
	for row := range o.Truth {
		rows += o.Weight(row)
	}
	n.Loss = string(o.Loss)
	switch {
	case math.IsNaN(own+baseline) || math.IsInf(own+baseline, 0): // a truth that the loss does not allow
	case o.Loss.Quantile() > 0:
		n.PinballLoss, n.BaselinePinballLoss, n.ShareBelow = own/rows, baseline/rows, below/total
	case o.Loss.Power() > 0:
		n.Deviance, n.BaselineDeviance = own/rows, baseline/rows
	}
	if o.Loss.Quantile() == 0 && constant > 0 {
		n.TopTenthLift = topTenth(truths, answers, weights, total) / constant
	}
}

// topTenth is the mean truth over the tenth of the weight that has the highest answers. Equal answers are taken together.
func topTenth(truths, answers, weights []float64, total float64) float64 {
	var sum, taken, last float64
	for _, row := range order.Descending(answers) {
		if taken >= total/10 && answers[row] < last {
			break
		}
		sum, taken, last = sum+weights[row]*truths[row], taken+weights[row], answers[row]
	}
	return sum / taken
}

// isAmount reports whether the target was fitted as anything but a plain number.
func (o *Outcome) isAmount() bool {
	return o.Loss != "" && o.Loss != objective.Squared || o.Exposures != nil
}
