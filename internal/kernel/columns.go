package kernel

import "math"

// This file has what prediction needs to work on a table's columns.

// Column fills dst with what [Scale.Apply] gives for each value of src.
func (s *Scale) Column(dst []float32, src []float64) {
	require(len(dst) == len(src))
	scale, whole, bends := [scaleFields]float64{s.Low, s.High, s.Center, s.Unit, s.Bend, 1}, len(src)&^(Vector-1), 0
	if s.Bend != 0 {
		bends = 1
	}
	standardiseColumn(dst, src, scale[:], whole, bends)
	for i := whole; i < len(src); i++ {
		dst[i] = s.Apply(src[i])
	}
}

func standardiseColumnGo(dst []float32, src, scale []float64, n, _ int) {
	s := Scale{scale[0], scale[1], scale[2], scale[3], scale[4]}
	for i, x := range src[:n] {
		dst[i] = s.Apply(x)
	}
}

// extremePlaces is how many values of each kind the extremes routine keeps.
const extremePlaces = Vector / 2

// Within reports whether every value is finite, and between least and most.
func Within(values []float64, least, most float64) bool {
	var kept [3 * extremePlaces]float64
	for i := range extremePlaces {
		kept[i], kept[extremePlaces+i] = least, most
	}
	whole := len(values) &^ (extremePlaces - 1)
	extremes(kept[:], values, whole)
	extremesGo(kept[:], values[whole:], len(values)-whole)
	for i := range extremePlaces {
		if kept[i] != least || kept[extremePlaces+i] != most || math.IsNaN(kept[2*extremePlaces+i]) {
			return false
		}
	}
	return true
}

func extremesGo(dst, src []float64, n int) {
	for _, x := range src[:n] {
		if x < dst[0] {
			dst[0] = x
		} else if x > dst[extremePlaces] {
			dst[extremePlaces] = x
		}
		dst[2*extremePlaces] += x - x
	}
}

// FirstRows makes Gather take rows as they come.
var FirstRows = func() (rows [Lanes]int32) {
	for lane := range rows {
		rows[lane] = int32(lane)
	}
	return rows
}()

// Likeliest sets each lane of dst to the number of the class with the highest
// of the block's probabilities, and the first of any tie.
func Likeliest(dst *[Lanes]float32, block []float32) {
	require(len(block) >= Lanes)
	likeliest(dst[:], block, len(block)/Lanes)
}

func likeliestGo(dst, block []float32, classes int) {
	for lane := range Lanes {
		best := 0
		for class := range classes {
			if block[class*Lanes+lane] > block[best*Lanes+lane] {
				best = class
			}
		}
		dst[lane] = float32(best)
	}
}
