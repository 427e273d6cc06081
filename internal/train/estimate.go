package train

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/internal/resample"
)

// outOfFold predicts each fold's test rows, and returns those rows and their outputs.
func (s *session) outOfFold(folds []heldOut) (rows []int32, outputs []float32) {
	for _, fold := range folds {
		rows = append(rows, fold.rows...)
	}
	width := folds[0].networks[0].Outputs()
	outputs = make([]float32, len(rows)*width)
	var predicting sync.WaitGroup
	rest := outputs
	for _, fold := range folds {
		mean := rest[:len(fold.rows)*width]
		rest = rest[len(mean):]
		predicting.Go(func() {
			one := make([]float32, len(mean))
			for i := range fold.networks {
				network.NewPredictor(&fold.networks[i]).Select(s.data.Data.X, fold.rows, one)
				for j, output := range one {
					mean[j] += output / float32(len(fold.networks))
				}
			}
		})
	}
	predicting.Wait()
	return rows, outputs
}

// trainingDoubt widens the estimate's interval. Folds share training rows, and the
// saved network is none of theirs, so the plain 95% interval covers less than 90%
// in simulation.
const trainingDoubt = 0.25

// outcomes sets each target's out-of-fold answers beside the truth.
func (s *session) outcomes(folds []heldOut) []*metrics.Outcome {
	data := s.data.Data
	rows, outputs := s.outOfFold(folds)
	var weights []float64
	if data.Weights != nil {
		for _, row := range rows {
			weights = append(weights, float64(data.Weights[row]))
		}
	}
	outcomes, clusters := predict.Decide(s.targets, outputs), s.clusters(rows)
	for head, outcome := range outcomes {
		target := &s.targets[head]
		outcome.Weights, outcome.Clusters, outcome.Doubt, outcome.Truth = weights, clusters, trainingDoubt, make([]float64, len(rows))
		for i, row := range rows {
			truth := data.Y[int(row)*len(s.targets)+head]
			if outcome.Truth[i] = float64(truth); target.Classes == nil {
				outcome.Truth[i] = target.Value(truth)
			}
		}
	}
	return outcomes
}

// estimate scores each target out of fold, and sets the numeric ones' margins.
func (s *session) estimate(folds []heldOut) []metrics.Scores {
	var scores []metrics.Scores
	for head, outcome := range s.outcomes(folds) {
		if outcome.Classes == nil {
			s.targets[head].Margins = margins(outcome)
		}
		scores = append(scores, metrics.Score(outcome))
	}
	return scores
}

// timeBlocks is how many stretches of a time series count as independent.
const timeBlocks = 20

// clusters says which of the validated rows tell the same story: neighbours in
// time, rows of one group, or one row tested several times.
func (s *session) clusters(rows []int32) []int32 {
	layout, clusters := s.analysis.Layout, make([]int32, len(rows))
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
		if errors[i], weights[i] = math.Abs(o.Answers[i]-truth), 1; o.Weights != nil {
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
