// Package totals recognises a row that adds up the rows above it.
package totals

import "math"

// Excess is the share by which the last value exceeds the sum of the others,
// blanks aside. It is NaN if they sum to 0.
func Excess(values []float64) float64 {
	last, sum := len(values)-1, 0.0
	for _, value := range values[:last] {
		if !math.IsNaN(value) {
			sum += value
		}
	}
	if sum == 0 {
		return math.NaN()
	}
	return values[last]/sum - 1
}
