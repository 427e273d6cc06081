package infer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/resample"
)

// guessTask tells class codes from quantities in a numeric target, and says why.
func (a *analyser) guessTask(v *variable) (task, reason string) {
	const fewCodes, mostCodes = 10, 100
	values, ok := fewValues(v.numbers, mostCodes)
	k := len(values)
	switch {
	case ok && k <= 2:
		return objective.Classification, "it has only two values"
	case !v.whole:
		return objective.Regression, "it holds decimals"
	case v.cells.Profile().LeadingZeros:
		return objective.Classification, "its values are codes with leading zeros"
	case !ok || 3*k > a.Rows:
		return objective.Regression, "it holds many different numbers"
	case k == 3:
		return objective.Classification, "it has only three values"
	}
	counts := make([]float64, k)
	for _, x := range v.numbers {
		i, _ := slices.BinarySearch(values, x)
		counts[i]++
	}
	jump, known := a.neighbourDistance(v, values)
	consecutive := values[k-1]-values[0] < 1.5*float64(k)
	described := fmt.Sprintf("its %d whole values ", k)
	switch {
	case known && jump > 0.7:
		return objective.Classification, described + "are in no order that the inputs follow"
	case k > fewCodes:
		return objective.Regression, described + "look like amounts"
	case consecutive && tapers(counts):
		return objective.Regression, described + "are consecutive and thin out, like counts"
	case consecutive && k > 5 && known && jump < 0.25:
		return objective.Regression, described + "are consecutive, in an order that the inputs follow"
	}
	return objective.Classification, described + "look like class codes"
}

// fewValues lists the distinct values, ascending, unless there are too many.
func fewValues(numbers []float64, most int) (values []float64, ok bool) {
	for _, x := range numbers {
		if i, found := slices.BinarySearch(values, x); !found && !math.IsNaN(x) {
			if values = slices.Insert(values, i, x); len(values) > most {
				return nil, false
			}
		}
	}
	return values, true
}

// tapers reports frequencies that fall away from one peak, within sampling
// noise, to a thin tail.
func tapers(counts []float64) bool {
	peak := slices.Index(counts, slices.Max(counts))
	for i := 1; i < len(counts); i++ {
		nearer, farther := counts[i-1], counts[i]
		if i <= peak {
			nearer, farther = farther, nearer
		}
		if farther-nearer > 2*math.Sqrt(farther+nearer) {
			return false
		}
	}
	return min(counts[0], counts[len(counts)-1]) < counts[peak]/4
}

// neighbourDistance asks whether rows with neighbouring target values have
// similar inputs. It is the mean squared distance between the input centroids
// of neighbouring values, over that between all pairs of values: near 1 for
// arbitrary codes, and 6/(k(k+1)) for k steps along a line. It is not known
// when the centroids differ by little more than noise.
func (a *analyser) neighbourDistance(target *variable, values []float64) (ratio float64, known bool) {
	const fewestRows, mostInputs = 5, 64
	members := make([][]int32, len(values))
	for i, row := range a.sample {
		value, _ := slices.BinarySearch(values, target.numbers[row])
		members[value] = append(members[value], int32(i))
	}
	members = slices.DeleteFunc(members, func(rows []int32) bool { return len(rows) < fewestRows })
	k := len(members)
	if k < 4 {
		return 0, false
	}
	var neighbours, all, noise float64
	inputs := a.currentInputs()
	for i := 0; i < len(inputs); i += 1 + (len(inputs)-1)/mostInputs {
		for _, x := range inputs[i].terms(a.sample) {
			means, errors := groupMeans(standardised(x), members)
			for p := range k {
				noise += 2 * errors[p] / float64(k)
				for q := range p {
					distance := square(means[p]-means[q]) - errors[p] - errors[q]
					if all += distance / float64(k*(k-1)/2); q == p-1 {
						neighbours += distance / float64(k-1)
					}
				}
			}
		}
	}
	return neighbours / all, all > 2*noise && anyRelated(&variable{numbers: target.numbers}, inputs, a.sample)
}

// groupMeans gives each group's mean, and that mean's sampling variance.
func groupMeans(x []float64, members [][]int32) (means, errors []float64) {
	for _, rows := range members {
		mean, variance := stat.MeanVariance(resample.Gather(x, rows), nil)
		means, errors = append(means, mean), append(errors, variance/float64(len(rows)))
	}
	return means, errors
}
