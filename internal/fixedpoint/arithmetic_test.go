package fixedpoint

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFunctionsAreAccurateEverywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	near := func(name string, input int32, got, want, within float64) {
		if !(math.Abs(got-want) <= within) {
			t.Fatalf("%s of %d is %v, want %v", name, input, got, want)
		}
	}
	for range 100_000 {
		a, b := int32(random.Uint32())>>random.IntN(20), int32(random.Uint32())>>1
		near("high", a, float64(high(a, b)), float64(a)*float64(b)/0x1p32-0.5, 1.5)
		near("sine", a, float64(sine(uint32(a)))/0x1p29, math.Sin(2*math.Pi*float64(a)/0x1p32), 1e-7)

		z, point := a>>1, random.IntN(26)
		value := math.Ldexp(float64(z), -point)
		near("logistic", z, float64(logistic(z, point))/One, 1/(1+math.Exp(-value)), 3e-7)
		if value < 30 {
			near("power", z, float64(power(z, point, 0)), math.Exp2(value), 0.5+1e-7*math.Exp2(value))
		}
		if z > 0 {
			near("log2", z, float64(log2(z))/0x1p25, math.Log2(float64(z)), 2e-7)
		}
	}
}
