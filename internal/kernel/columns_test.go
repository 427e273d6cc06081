package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestColumnRoutinesAgreeWithPlainLoops(t *testing.T) {
	defer func(set instructionSet) { active = set }(active)
	random := rand.New(rand.NewPCG(1, 2))
	odd := []float64{0, -3, 3, math.Nextafter(-3, -4), math.Nextafter(3, 4), math.NaN(), math.Inf(1), math.Inf(-1), 1e300}
	for _, active = range available() {
		for n := 1; n < 300; n++ {
			values, scaled := make([]float64, n%70+1), make([]float32, n%70+1)
			for i := range values {
				values[i] = 6*random.Float64() - 3
			}
			planted := odd[n%len(odd)]
			values[random.IntN(len(values))] = planted
			if got, want := Within(values, -3, 3), math.Abs(planted) <= 3; got != want {
				t.Fatalf("%s: with %v among %d values, Within gives %v", active, planted, len(values), got)
			}
			scale := Scale{Low: -2, High: 2.5, Center: 0.1, Unit: 0.7, Bend: float64(n%2) / 5}
			scale.Column(scaled, values)
			for i, x := range values {
				if scaled[i] != scale.Apply(x) {
					t.Fatalf("%s: %v is scaled to %v, not %v", active, x, scaled[i], scale.Apply(x))
				}
			}
		}
	}
}

func TestLikeliestTakesTheFirstOfATieAndSeesTheLeastLead(t *testing.T) {
	defer func(set instructionSet) { active = set }(active)
	const classes, even = 1000, float32(0.001)
	block := make([]float32, classes*Lanes)
	for i := range block {
		block[i] = even
	}
	for lane := 1; lane < Lanes; lane++ {
		block[lane*30*Lanes+lane], block[(classes-1)*Lanes+lane] = math.Nextafter32(even, 1), math.Nextafter32(even, 1)
	}
	for _, active = range available() {
		var best [Lanes]float32
		Likeliest(&best, block)
		for lane, class := range best {
			if int(class) != lane*30 {
				t.Errorf("%s: lane %d has class %v", active, lane, class)
			}
		}
	}
}
