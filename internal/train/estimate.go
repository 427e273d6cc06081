package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/resample"
)

// trainingDoubt widens the estimate's interval. Folds share training rows, and the
// saved network is none of theirs, so the plain 95% interval covers less than 90%
// in simulation.
const trainingDoubt = 0.25

// estimate scores each target out of fold, and returns the targets with their margins.
func estimate(final *crossval.Final, analysis *infer.Analysis) (scores []metrics.Scores, targets []objective.Target) {
	rows, outcomes := crossval.Outcomes(final.HeldOut)
	targets, clusters := slices.Clone(final.Targets), clusters(analysis.Layout, rows)
	for head, outcome := range outcomes {
		outcome.Clusters, outcome.Doubt = clusters, trainingDoubt
		if outcome.Classes == nil {
			targets[head].Margins = margins(outcome)
		}
		scores = append(scores, metrics.Score(inTotals(outcome, analysis.Exposure, rows)))
	}
	return scores, targets
}

// timeBlocks is how many stretches of a time series count as independent.
const timeBlocks = 20

// clusters says which of the validated rows tell the same story: neighbours in
// time, rows of one group, or one row tested several times.
func clusters(layout resample.Layout, rows []int32) []int32 {
	clusters := make([]int32, len(rows))
	if layout.Times != nil {
		times := resample.Gather(layout.Times, rows)
		slices.Sort(times)
		for i, row := range rows {
			earlier, _ := slices.BinarySearch(times, layout.Times[row])
			clusters[i] = int32(earlier * timeBlocks / len(rows))
		}
		// A few periods of many rows each say nothing as blocks.
		if slices.Max(clusters) >= timeBlocks*3/4 {
			return clusters
		}
	}
	numbers := map[int32]int32{}
	for i, row := range rows {
		if layout.Groups != nil {
			row = layout.Groups[row]
		}
		if _, seen := numbers[row]; !seen {
			numbers[row] = int32(len(numbers))
		}
		clusters[i] = numbers[row]
	}
	return clusters
}

// margins are conformal: with n out-of-fold errors, a new row's is within the
// ⌈c(n+1)⌉-th smallest with probability c. Rows count by their weights.
func margins(o *metrics.Outcome) []objective.Margin {
	errors, weights := make([]float64, len(o.Truth)), make([]float64, len(o.Truth))
	var total float64
	for i, truth := range o.Truth {
		errors[i], weights[i] = math.Abs(o.Answers[i]-truth), 1
		if o.Weights != nil {
			weights[i] = o.Weights[i]
		}
		total += weights[i]
	}
	stat.SortWeighted(errors, weights)
	var margins []objective.Margin
	n := float64(len(errors))
	for permille, covered, i := 50, weights[0], 0; permille < 1000; permille += marginStep(permille) {
		coverage := float64(permille) / 1000
		needed := total * coverage * (n + 1) / n * (1 - 1e-12)
		for covered < needed && i+1 < len(errors) {
			i++
			covered += weights[i]
		}
		if covered >= needed {
			margins = append(margins, objective.Margin{Coverage: coverage, Error: errors[i]})
		}
	}
	return margins
}

// marginStep spaces the stored coverages, in thousandths, more closely where people use them.
func marginStep(permille int) int {
	switch {
	case permille < 500:
		return 50
	case permille < 990:
		return 10
	}
	return 1
}
