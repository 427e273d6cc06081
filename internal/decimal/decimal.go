// Package decimal reads a float32 as the decimal that it was written as.
package decimal

import (
	"math"
	"strconv"
)

// scales has, for each exponent of a float32, the finest power of ten whose steps
// are wider than a float32's. It is 0 where Widen's products would not be exact.
var scales = func() (scales [256]float64) {
	for exponent := range scales {
		spacing := math.Ldexp(1, exponent-150)
		for scale := 1.0; scale <= 1e11 && scale*spacing < 1; scale *= 10 {
			if 10*scale*spacing >= 1 {
				scales[exponent] = scale
			}
		}
	}
	return scales
}()

// Widen gives the float64 that x's shortest spelling reads as, so that 0.1
// stays 0.1, as it would in a CSV file, and does not become 0.10000000149.
func Widen(x float32) float64 {
	wide, bits := float64(x), math.Float32bits(x)
	// At most one decimal of the coarse step reads as x. If none does, the nearest
	// of a tenth of that step does, except beside a power of two.
	if scale := scales[uint8(bits>>23)]; scale != 0 && bits<<9 != 0 {
		coarse := math.RoundToEven(wide*scale) / scale
		chosen, short := math.Float64bits(math.RoundToEven(wide*(10*scale))/(10*scale)), math.Float64bits(coarse)
		if math.Float32bits(float32(coarse)) == bits { // on integers, this takes no branch
			chosen = short
		}
		return math.Float64frombits(chosen)
	}
	if math.Abs(wide) < 1<<24 && wide == math.Trunc(wide) || math.IsNaN(wide) {
		return wide
	}
	var buffer [24]byte
	wide, _ = strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], wide, 'e', -1, 32)), 64)
	return wide
}
