package diagnose

import (
	"math"
	"strconv"
)

// limit bounds a standardised value, so that a diverged network still gives finite sums.
const limit = 1e6

func bounded(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return min(max(x, -limit), limit)
}

// significant rounds x to a number that prints with at most the given digits.
func significant(x float64, digits int) float64 {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	if err != nil { // it rounded up to infinity
		return x
	}
	return rounded
}

// roundRows shortens an amount of rows, but keeps whole counts exact and slight weights above zero.
func roundRows(rows float64) float64 {
	if rows > 0 && rows < 0.1 {
		return significant(rows, 2)
	}
	return math.Round(rows*100) / 100
}
