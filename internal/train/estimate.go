package train

import (
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/resample"
)

// trainingDoubt widens the estimate's interval. Folds share training rows, and the
// saved network is none of theirs, so the plain 95% interval covers less than 90%
// in simulation.
const trainingDoubt = 0.25

// heldOutcomes sets each target's out-of-fold answers beside the truth, for the rows that it returns.
func heldOutcomes(final *crossval.Final, analysis *infer.Analysis) (rows []int32, outcomes []*metrics.Outcome) {
	rows, outcomes = crossval.Outcomes(final.HeldOut)
	clusters := clusters(analysis.Layout, rows)
	for head, outcome := range outcomes {
		outcome.Clusters, outcome.Doubt = clusters, trainingDoubt
		outcomes[head] = inTotals(outcome, analysis.Exposure, rows)
	}
	return rows, outcomes
}

// estimate scores each target's held-out outcome.
func estimate(outcomes []*metrics.Outcome) (scores []metrics.Scores) {
	for _, outcome := range outcomes {
		scores = append(scores, metrics.Score(outcome))
	}
	return scores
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
