package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func near(t testing.TB, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-6*math.Abs(want)+1e-300) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func twoClasses(truth []float64, positive []float32) *Outcome {
	o := &Outcome{Classes: []string{"no", "yes"}, Positive: 1, Truth: truth}
	for _, p := range positive {
		o.Probabilities, o.Answers = append(o.Probabilities, 1-p, p), append(o.Answers, math.Round(float64(p)))
	}
	return o
}

func TestClassScores(t *testing.T) {
	s := Score(twoClasses([]float64{0, 0, 0, 1, 1}, []float32{0.125, 0.25, 0.75, 0.375, 0.875}))
	near(t, "accuracy", s.Value, 0.6)
	near(t, "baseline", s.Baseline, 0.6)
	near(t, "AUC", *s.AUC, 5.0/6)
	near(t, "average precision", *s.AveragePrecision, (1+2.0/3)/2)
	near(t, "log loss", s.LogLoss, -math.Log(0.875*0.75*0.25*0.375*0.875)/5)
	near(t, "Brier score", s.Brier, (0.125*0.125+0.25*0.25+0.75*0.75+0.625*0.625+0.125*0.125)/5)
	near(t, "recall of no", s.Recall[0].Recall, 2.0/3)
	near(t, "recall of yes", s.Recall[1].Recall, 0.5)
}

func TestOneClassHasNoAUCButAnInterval(t *testing.T) {
	s := Score(twoClasses([]float64{1, 1, 1}, []float32{0.9, 0.8, 0.7}))
	if s.AUC != nil || s.Value != 1 || s.High != 1 || s.Low > 0.5 {
		t.Errorf("got %+v", s)
	}
}

func TestUnknownClassCountsAsWrong(t *testing.T) {
	near(t, "accuracy", Score(twoClasses([]float64{2, 1}, []float32{0.9, 0.8})).Value, 0.5)
}

func TestAUCIsTheShareOfPairsInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.IntRange(2, 30).Draw(t, "rows")
		truth, positive, weights := make([]float64, rows), make([]float32, rows), make([]float64, rows)
		for i := range rows {
			truth[i] = float64(rapid.IntRange(0, 1).Draw(t, "class"))
			positive[i] = float32(rapid.IntRange(0, 8).Draw(t, "eighths")) / 8
			weights[i] = float64(rapid.IntRange(1, 3).Draw(t, "weight"))
		}
		truth[0], truth[1] = 0, 1
		var inOrder, pairs float64
		for i := range rows {
			for j := range rows {
				if weight := weights[i] * weights[j] * truth[i] * (1 - truth[j]); positive[i] >= positive[j] {
					inOrder, pairs = inOrder+weight, pairs+weight
					if positive[i] == positive[j] {
						inOrder -= weight / 2
					}
				} else {
					pairs += weight
				}
			}
		}
		o := twoClasses(truth, positive)
		o.Weights = weights
		if got := *Score(o).AUC; math.Abs(got-inOrder/pairs) > 1e-12 {
			t.Fatalf("AUC = %v, want %v", got, inOrder/pairs)
		}
	})
}

func TestNumberScoresAtAnyScale(t *testing.T) {
	for _, unit := range []float64{1, 1e-200, 1e200} {
		s := Score(&Outcome{Truth: []float64{unit, 2 * unit, 3 * unit, 6 * unit}, Answers: []float64{unit, 3 * unit, 3 * unit, 4 * unit}})
		near(t, "RMSE", s.Value, unit*math.Sqrt(5.0/4))
		near(t, "baseline", s.Baseline, unit*math.Sqrt(14.0/4))
		near(t, "MAE", s.MAE, unit*0.75)
		near(t, "R²", s.R2, 1-5.0/14)
		near(t, "99th percentile", s.P99Error, 2*unit)
		near(t, "largest", s.MaxError, 2*unit)
	}
}

func TestCopiesOfRowsDoNotNarrowTheInterval(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	once, thrice := &Outcome{}, &Outcome{}
	for row := range int32(50) {
		truth, answer := random.NormFloat64(), random.NormFloat64()
		once.Truth, once.Answers = append(once.Truth, truth), append(once.Answers, answer)
		for range 3 {
			thrice.Truth, thrice.Answers = append(thrice.Truth, truth), append(thrice.Answers, answer)
			thrice.Clusters = append(thrice.Clusters, row)
		}
	}
	near(t, "low", Score(thrice).Low, Score(once).Low)
	near(t, "high", Score(thrice).High, Score(once).High)
}

func TestPAboveZeroMatchesStudent(t *testing.T) {
	// With two values t has one degree of freedom, where the tail is 1/2 - atan(t)/π. Here t = 2.
	near(t, "p", (&Outcome{}).Mean([]float64{1, 3}).PAboveZero(), 0.5-math.Atan(2)/math.Pi)
	near(t, "p of no difference", (&Outcome{}).Mean([]float64{0, 0, 0}).PAboveZero(), 1)
}
