package metrics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/objective"
)

// leastProbability keeps one confident mistake from making the log loss infinite.
const leastProbability = 1e-7

// An Outcome sets one target's predictions beside the truth, row by row.
type Outcome struct {
	Target    string
	Classes   []string // nil for a numeric target
	Positive  int      // the class of interest, of two
	Threshold float64  // the probability from which that is the answer

	// Truth and Answers hold values or class numbers. A truth of len(Classes) is
	// a class that the model does not know.
	Truth, Answers []float64
	Probabilities  []float32      // rows × classes
	Weights        []float64      // nil when all rows count alike
	Loss           objective.Loss // that a numeric target was fitted by
	Exposures      []float64      // what the truths and answers are proportional to; nil for none
	// Clusters numbers the sets of rows that are not independent of each other,
	// from 0; nil when all rows are.
	Clusters []int32
	// Doubt widens the standard error by this share, for uncertainty that the rows do not show.
	Doubt float64
}

// Score summarises an outcome that has at least one row.
func Score(o *Outcome) Scores {
	scores := Scores{Target: o.Target, Rows: len(o.Truth)}
	if o.Classes == nil {
		o.scoreNumbers(&scores)
	} else {
		o.scoreClasses(&scores)
	}
	return scores
}

// SquaredErrors gives each row's squared error in units of scale, or the sum of those of its probabilities.
func (o *Outcome) SquaredErrors(scale float64) []float64 {
	errors := make([]float64, len(o.Truth))
	for row, truth := range o.Truth {
		if o.Classes == nil {
			residual := (o.Answers[row] - truth) / scale
			errors[row] = residual * residual
			continue
		}
		errors[row] = 1 - 2*o.probability(row, int(truth))
		for class := range o.Classes {
			p := o.probability(row, class)
			errors[row] += p * p
		}
	}
	return errors
}

// BrierFactor turns SquaredErrors into Brier scores. Of two classes only one counts, as in scikit-learn.
func (o *Outcome) BrierFactor() float64 {
	if len(o.Classes) == 2 {
		return 0.5
	}
	return 1
}

// Weight is how much a row counts.
func (o *Outcome) Weight(row int) float64 {
	if o.Weights == nil {
		return 1
	}
	return o.Weights[row]
}

func (o *Outcome) probability(row, class int) float64 {
	if class >= len(o.Classes) {
		return 0
	}
	return float64(o.Probabilities[row*len(o.Classes)+class])
}

func (o *Outcome) scoreNumbers(s *Scores) {
	// Working in units of the largest value keeps squares finite at any scale.
	center := stat.Mean(o.Truth, o.Weights)
	residuals, unit := make([]float64, len(o.Truth)), math.SmallestNonzeroFloat64
	for row, truth := range o.Truth {
		residuals[row] = math.Abs(o.Answers[row] - truth)
		unit = max(unit, residuals[row], math.Abs(truth-center))
	}
	var variance, total float64
	for row, truth := range o.Truth {
		deviation := (truth - center) / unit
		variance += o.Weight(row) * deviation * deviation
		total += o.Weight(row)
	}
	variance /= total

	squared := o.Mean(o.SquaredErrors(unit))
	low, high := squared.positiveInterval()
	s.Metric, s.Baseline = "rmse", unit*math.Sqrt(variance)
	s.Value, s.Low, s.High = unit*math.Sqrt(squared.Value), unit*math.Sqrt(low), unit*math.Sqrt(high)
	s.Numbers = &Numbers{MAE: stat.Mean(residuals, o.Weights)}
	if variance > 0 {
		s.R2 = max(1-squared.Value/variance, -math.MaxFloat64)
	}
	if o.isAmount() {
		o.scoreAmounts(s.Numbers)
	}
	weights := slices.Clone(o.Weights)
	stat.SortWeighted(residuals, weights)
	s.P99Error, s.MaxError = stat.Quantile(0.99, stat.Empirical, residuals, weights), residuals[len(residuals)-1]
}

func (o *Outcome) scoreClasses(s *Scores) {
	type tally struct {
		rows         int
		total, right float64
	}
	tallies := make([]tally, len(o.Classes)+1)
	right := make([]float64, len(o.Truth))
	var total, logLoss float64
	for row, truth := range o.Truth {
		weight, class := o.Weight(row), &tallies[int(truth)]
		if o.Answers[row] == truth {
			right[row] = 1
		}
		class.rows++
		class.total += weight
		class.right += weight * right[row]
		total += weight
		logLoss -= weight * math.Log(max(o.probability(row, int(truth)), leastProbability))
	}

	accuracy := o.Mean(right)
	s.Metric, s.Value = "accuracy", accuracy.Value
	s.Low, s.High = accuracy.fractionInterval()
	s.Classes = &Classes{LogLoss: logLoss / total, Brier: o.BrierFactor() * stat.Mean(o.SquaredErrors(1), o.Weights), Recall: []ClassRecall{}}
	var ranked []int
	for class, name := range o.Classes {
		tally := tallies[class]
		if tally.total == 0 {
			continue
		}
		s.Baseline = max(s.Baseline, tally.total/total)
		s.Recall = append(s.Recall, ClassRecall{Class: name, Rows: tally.rows, Recall: tally.right / tally.total})
		if tally.total < total && (len(o.Classes) > 2 || class == o.Positive) {
			ranked = append(ranked, class)
		}
	}
	if len(o.Classes) == 2 {
		s.Positive = o.Classes[o.Positive]
	}
	if len(ranked) > 0 {
		o.scoreRankings(s.Classes, ranked, min(tallies[o.Positive].rows, len(o.Truth)-tallies[o.Positive].rows))
	}
}
