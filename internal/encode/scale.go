package encode

import "math"

// A Scaling is a way of bringing numeric columns to a common size.
type Scaling int

// The scalings.
const (
	Standard Scaling = iota // mean 0 and deviation 1
)

// fitScale describes a column's value input. NaNs are missing cells.
func fitScale(values []float64, _ Scaling) Number {
	n := Number{Min: math.Inf(1), Max: math.Inf(-1)}
	var count, mean, squares float64
	for _, x := range values {
		if math.IsNaN(x) {
			continue
		}
		n.Min, n.Max = min(n.Min, x), max(n.Max, x)
		count++
		delta := x - mean
		mean += delta / count
		squares += delta * (x - mean)
	}
	if count == 0 || n.Min == n.Max {
		return Number{Min: mean, Max: mean, Low: mean, High: mean, Center: mean, Scale: 1}
	}
	span := n.Max - n.Min
	n.Low, n.High = n.Min-span, n.Max+span
	n.Center, n.Scale = mean, math.Sqrt(squares/count)
	return n
}
