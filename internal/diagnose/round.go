package diagnose

import (
	"math"

	"github.com/mostnet/mostnet/internal/words"
)

// limit bounds a standardised value, so that a diverged network still gives finite sums.
const limit = 1e6

func bounded(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return min(max(x, -limit), limit)
}

// roundRows shortens an amount of rows, but keeps whole counts exact and slight weights above zero.
func roundRows(rows float64) float64 {
	if rows > 0 && rows < 0.1 {
		return words.Significant(rows, 2)
	}
	return math.Round(rows*100) / 100
}
