package metrics

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestTheRMSEsIntervalHoldsWithHeavyTails(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, errors := range map[string]struct {
		draw     func() float64
		variance float64
	}{
		"normal":    {random.NormFloat64, 1},
		"lognormal": {func() float64 { return math.Exp(random.NormFloat64()) - math.Exp(0.5) }, math.E * (math.E - 1)},
		"claims": {func() float64 {
			if random.IntN(20) > 0 {
				return 0
			}
			return math.Exp(1.2 * random.NormFloat64())
		}, math.Exp(2.88) / 20},
	} {
		const runs, rows = 400, 2000
		held := 0
		for range runs {
			o := Outcome{Doubt: 0.25}
			squares := make([]float64, rows)
			for row := range squares {
				squares[row] = math.Pow(errors.draw(), 2)
			}
			if low, high := o.Mean(squares).positiveInterval(); low <= errors.variance && errors.variance <= high {
				held++
			}
		}
		if held < runs*92/100 {
			t.Errorf("%s: the interval held %d times in %d", name, held, runs)
		}
	}
}
