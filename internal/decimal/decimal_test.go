package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestWidenAgreesWithText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float32{0, 0.1, -0.1, 1e-4, 1e6, 999999.94, float32(math.Inf(1)), math.MaxFloat32, math.SmallestNonzeroFloat32}
	for exponent := -20; exponent < 25; exponent++ {
		values = append(values, float32(math.Ldexp(1, exponent)))
	}
	for range 100_000 {
		scale := math.Pow10(random.IntN(14) - 6)
		values = append(values, math.Float32frombits(random.Uint32()), float32(random.NormFloat64()*scale), float32(float64(random.IntN(1000))*scale))
	}
	for _, x := range values {
		want, _ := strconv.ParseFloat(strconv.FormatFloat(float64(x), 'g', -1, 32), 64)
		if got := Widen(x); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("%v became %v, not %v", x, got, want)
		}
	}
}
