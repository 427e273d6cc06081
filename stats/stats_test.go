package stats_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mostnet/mostnet/stats"
)

// randomLosses are coarse, as error counts are, so that ties occur.
func randomLosses(random *rand.Rand, models, folds int) [][]float64 {
	losses := make([][]float64, models)
	for model := range losses {
		level := random.IntN(12)
		for range folds {
			losses[model] = append(losses[model], float64(level+random.IntN(8))/70)
		}
	}
	return losses
}

func TestFigure2Of2009(t *testing.T) {
	names := []string{"LP", "MLP5", "MLP10", "MLP20"}
	ranking, err := stats.Rule{Correction: stats.Bonferroni}.MultiTest([][]float64{
		{.31, .29, .30, .32, .28, .30, .31, .29, .30, .30},
		{.20, .21, .19, .20, .22, .18, .20, .21, .19, .20},
		{.17, .17, .16, .18, .18, .15, .17, .19, .16, .17},
		{.22, .15, .23, .16, .24, .15, .22, .17, .20, .16},
	})
	must(t, err)
	var order []string
	for _, model := range ranking.Order {
		order = append(order, names[model])
	}
	same(t, "order", order, []string{"MLP10", "MLP5", "MLP20", "LP"})
	same(t, "position of LP", ranking.Position(0), 4)
}

func TestTable2Of2009(t *testing.T) {
	ranks := stats.Ranks([]stats.Finish{
		{Order: 3, Visited: 10}, {Order: 2, Visited: 5}, {Order: 1, Visited: 3}, {Order: 1, Visited: 4}, {Order: 2, Visited: 5},
	})
	same(t, "ranks", ranks, []float64{5, 3.5, 1, 2, 3.5})
}

func TestUnitsOfTheLossDoNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, test := range stats.Tests() {
		if test == stats.McNemar {
			continue
		}
		for range 100 {
			losses := randomLosses(random, 2, 10)
			want, err := stats.Rule{Test: test}.Compare(losses[0], losses[1])
			must(t, err)
			scale := math.Pow(10, 600*random.Float64()-300)
			for i := range 10 {
				losses[0][i] *= scale
				losses[1][i] *= scale
			}
			got, err := stats.Rule{Test: test}.Compare(losses[0], losses[1])
			must(t, err)
			near(t, fmt.Sprint(test, " p at scale ", scale), 1e-9, []float64{got.P}, want.P)
		}
	}
}

func TestNoModelPrecedesOneThatBeatsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, models := range []int{1, 2, 7, 150} {
		ranking, err := stats.Rule{Correction: stats.Holm}.MultiTest(randomLosses(random, models, 10))
		must(t, err)
		same(t, "distinct models", len(slices.Compact(slices.Sorted(slices.Values(ranking.Order)))), models)
		for pair := range ranking.Pairs() {
			if pair.Reject && ranking.Position(pair.Simpler) < ranking.Position(pair.Complex) {
				t.Errorf("model %d precedes %d, which beats it", pair.Simpler, pair.Complex)
			}
		}
	}
}

func TestHolmMatchesItsDefinitionOnLargeFamilies(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, size := range []int{5, 150, 400, 30000} {
		p := make([]float64, size)
		for i := range p {
			p[i] = math.Pow(random.Float64(), 6)
		}
		slices.Sort(p)
		highest := 0.0
		for i, got := range stats.Holm.Adjust(p) {
			if highest = max(highest, min(1, float64(size-i)*p[i])); got != highest {
				t.Fatalf("adjusted p %d of %d = %v, want %v", i, size, got, highest)
			}
		}
	}
}

func TestRangeOfTwoIsStudentsT(t *testing.T) {
	for _, df := range []int{1, 2, 9, 300, 100000} {
		for _, alpha := range []float64{0.9, 0.05, 1e-5} {
			want := math.Sqrt2 * distuv.StudentsT{Sigma: 1, Nu: float64(df)}.Quantile(1-alpha/2)
			near(t, fmt.Sprint("q at ", alpha, df), 1e-6, []float64{stats.StudentizedRange(alpha, 2, df)}, want)
		}
	}
}

func TestSignedRankIsSteadyWhereItTurnsApproximate(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	a, b := make([]float64, 301), make([]float64, 301)
	for i := range a {
		a[i] = random.NormFloat64() + 0.1
	}
	a[300] = 1e-6
	exact, err := stats.Rule{Test: stats.SignedRank}.Compare(a[:300], b[:300])
	must(t, err)
	approximate, err := stats.Rule{Test: stats.SignedRank}.Compare(a, b)
	must(t, err)
	near(t, "p", 0.05, []float64{approximate.P}, exact.P)
}

func TestCriteria(t *testing.T) {
	classes := stats.Training{Rows: 1000, Parameters: 10, Error: 0.1, NegLogLikelihood: 300}
	numbers := stats.Training{Rows: 1000, Parameters: 10, Error: 0.5, Regression: true}
	coarse := classes
	coarse.Bits = 8
	crowded := stats.Training{Rows: 10, Parameters: 10, Error: 0.1}
	near(t, "scores", 1e-5, []float64{
		stats.AIC.Score(classes), stats.BIC.Score(classes), stats.MDL.Score(classes), stats.MDL.Score(coarse),
		stats.SRM.Score(classes), stats.SRM.Score(numbers), stats.SRM.Score(crowded), stats.GaussianNegLogLikelihood(100, 1),
	}, 620, 669.0776, 482.6374, 512.8085, 0.215679, 0.665855, math.Inf(1), 141.8939)
}

func TestNoTestComparesCriteria(t *testing.T) {
	inf := math.Inf(1)
	ranking, err := stats.Rule{Test: stats.NoTest, Correction: stats.Bonferroni}.MultiTest([][]float64{{inf}, {-3}, {-5}, {-5}, {inf}})
	must(t, err)
	same(t, "order", ranking.Order, []int{2, 3, 1, 0, 4})
}

func TestRefusals(t *testing.T) {
	two := [][]float64{{1, 2}, {2, 1}}
	for want, c := range map[string]struct {
		rule   stats.Rule
		losses [][]float64
	}{
		`no test called "z"`:       {stats.Rule{Test: "z"}, two},
		`no correction called "z"`: {stats.Rule{Correction: "z"}, two},
		"between 0 and 1":          {stats.Rule{Alpha: 1}, two},
		"must be positive":         {stats.Rule{TestTrainRatio: -1}, two},
		"10 losses":                {stats.Rule{Test: stats.FiveByTwoF}, two},
		"0 or 1":                   {stats.Rule{Test: stats.McNemar}, two},
		"at least 2 folds":         {losses: [][]float64{{1}, {2}}},
		"model 2 has 1 losses":     {losses: [][]float64{{1, 2}, {2}}},
		"loss 2 of model 1 is NaN": {losses: [][]float64{{1, math.NaN()}, {2, 1}}},
		"is +Inf":                  {losses: [][]float64{{1, math.Inf(1)}, {2, 1}}},
		"no models":                {},
	} {
		if _, err := c.rule.MultiTest(c.losses); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func BenchmarkMultiTest(b *testing.B) {
	for _, models := range []int{51, 500, 2551} {
		losses := randomLosses(rand.New(rand.NewPCG(5, 5)), models, 10)
		for _, test := range []stats.Test{stats.PairedT, stats.RankSum} {
			b.Run(fmt.Sprint(test, "/", models), func(b *testing.B) {
				for b.Loop() {
					_, err := stats.Rule{Test: test, Correction: stats.Holm}.MultiTest(losses)
					must(b, err)
				}
			})
		}
	}
}

func ExampleRule_MultiTest() {
	names := []string{"linear", "small", "large"}
	ranking, err := stats.Rule{Correction: stats.Holm}.MultiTest([][]float64{
		{0.30, 0.28, 0.33, 0.31, 0.29},
		{0.21, 0.20, 0.22, 0.23, 0.19},
		{0.20, 0.21, 0.20, 0.23, 0.19},
	})
	if err != nil {
		panic(err)
	}
	for _, model := range ranking.Order {
		fmt.Println(names[model])
	}
	// Output:
	// small
	// large
	// linear
}
