package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestScalerAndWidenAreExactAtEveryLength(t *testing.T) {
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 0, 5e-324}
	forEachSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		for width := 1; width <= 70; width++ {
			scales := make([]Scale, width)
			for i := range scales {
				scales[i] = Scale{Low: -1 - random.Float64(), High: 2, Center: random.NormFloat64(), Unit: 0.1 + random.Float64()}
				if width%3 == 0 && i%2 == 0 {
					scales[i].Bend = random.Float64()
				}
			}
			scaler := NewScaler(scales)
			for _, rows := range []int{0, 1, 3, 16, 77} {
				n := rows * width
				src, narrow, wide := make([]float64, n), make([]float32, n+1), make([]float64, n+1)
				for i := range src {
					if src[i] = random.NormFloat64(); random.IntN(8) == 0 {
						src[i] = odd[random.IntN(len(odd))]
					}
				}
				narrow[n], wide[n] = 7, 8
				scaler.Rows(narrow[:n], src)
				if Widen(wide[:n], narrow[:n]); narrow[n] != 7 || wide[n] != 8 {
					t.Fatalf("%d rows of %d: wrote outside a slice", rows, width)
				}
				for i, x := range src {
					if want := scales[i%width].Apply(x); narrow[i] != want || wide[i] != float64(want) {
						t.Fatalf("%d rows of %d: %g became %g and then %g, want %g", rows, width, x, narrow[i], wide[i], want)
					}
				}
			}
		}
	})
}
