package stats_test

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/stats"
)

// The cases in testdata/reference.json were computed with SciPy and statsmodels,
// or from exact counts where those libraries have no such test.
type referenceCase struct {
	ID, Kind string
	Input    struct {
		A, B, P        []float64
		Losses         [][]float64
		Alpha          float64
		TestTrainRatio float64 `json:"test_train_ratio"`
		OnlyAWrong     int     `json:"only_a_wrong"`
		OnlyBWrong     int     `json:"only_b_wrong"`
		Test           string
		Correction     stats.Correction
		Models, Groups int
		DF             int
		Edges          [][2]int
		Order, Visited []int
	}
	Expected json.RawMessage
}

var testOfKind = map[string]stats.Test{
	"t_5x2": stats.FiveByTwoT, "f_5x2": stats.FiveByTwoF, "kfold_t": stats.PairedT, "corrected_t": stats.CorrectedT,
	"rank_sum": stats.RankSum, "signed_rank": stats.SignedRank, "sign": stats.Sign,
}

var checkOfKind = map[string]func(*testing.T, referenceCase){
	"mcnemar": checkMcNemar, "bonferroni": checkCorrection, "holm": checkCorrection, "multitest": checkMultiTest,
	"multitest_graph": checkGraph, "rank": checkRanks, "newman_keuls": checkNewmanKeuls, "studentized_range": checkRange,
}

func TestReference(t *testing.T) {
	text, err := os.ReadFile("testdata/reference.json")
	must(t, err)
	var file struct{ Cases []referenceCase }
	must(t, json.Unmarshal(text, &file))
	if len(file.Cases) == 0 {
		t.Fatal("no cases")
	}
	for _, c := range file.Cases {
		t.Run(c.ID, func(t *testing.T) {
			if check, ok := checkOfKind[c.Kind]; ok {
				check(t, c)
			} else if _, ok := testOfKind[c.Kind]; ok {
				checkPairwise(t, c)
			} else {
				t.Fatalf("unknown kind %q", c.Kind)
			}
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expected[T any](t *testing.T, c referenceCase) (want T) {
	t.Helper()
	must(t, json.Unmarshal(c.Expected, &want))
	return want
}

// A number may be the string "+Inf" or "-Inf".
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*n = number(value)
	return err
}

func near(t *testing.T, what string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool {
		return g == w || !math.IsInf(w, 0) && math.Abs(g-w) <= tolerance*math.Abs(w)
	}) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

type pairwiseAnswer struct {
	Statistic          number
	P                  float64
	TwoSided           float64  `json:"p_two_sided"`
	Exact              *float64 `json:"p_exact"`
	N                  *int
	Reject, Degenerate bool
}

func (want pairwiseAnswer) check(t *testing.T, rule stats.Rule, got stats.Result) {
	t.Helper()
	near(t, "statistic, p and two-sided p", 1e-8, []float64{got.Statistic, got.P, got.TwoSided}, float64(want.Statistic), want.P, want.TwoSided)
	same(t, "reject", rule.Significant(got.P), want.Reject)
	if want.N != nil {
		same(t, "n", got.N, *want.N)
	}
}

func checkPairwise(t *testing.T, c referenceCase) {
	want := expected[pairwiseAnswer](t, c)
	rule := stats.Rule{Test: testOfKind[c.Kind], Alpha: c.Input.Alpha, TestTrainRatio: c.Input.TestTrainRatio}
	got, err := rule.Compare(c.Input.A, c.Input.B)
	must(t, err)
	want.check(t, rule, got)
	same(t, "degenerate", got.Degenerate, want.Degenerate)
	if want.Exact != nil {
		exact, err := stats.RankSumExact(c.Input.A, c.Input.B)
		must(t, err)
		near(t, "exact p", 1e-8, []float64{exact}, *want.Exact)
	}
}

func checkMcNemar(t *testing.T, c referenceCase) {
	want := expected[pairwiseAnswer](t, c)
	rule := stats.Rule{Test: stats.McNemar, Alpha: c.Input.Alpha}
	onlyA, onlyB := c.Input.OnlyAWrong, c.Input.OnlyBWrong
	want.check(t, rule, stats.McNemarCounts(onlyA, onlyB))

	rows := func(onlyAWrong, onlyBWrong float64) []float64 {
		return slices.Concat([]float64{0, 1}, slices.Repeat([]float64{onlyAWrong}, onlyA), slices.Repeat([]float64{onlyBWrong}, onlyB))
	}
	got, err := rule.Compare(rows(1, 0), rows(0, 1))
	must(t, err)
	want.check(t, rule, got)
}

func checkCorrection(t *testing.T, c referenceCase) {
	want := expected[struct {
		Adjusted []float64
		Reject   []bool
	}](t, c)
	got := stats.Correction(c.Kind).Adjust(c.Input.P)
	near(t, "adjusted", 1e-8, got, want.Adjusted...)
	for i, p := range got {
		same(t, "reject", stats.Rule{Alpha: c.Input.Alpha}.Significant(p), want.Reject[i])
	}
}

type multiTestAnswer struct {
	P     []float64
	Edges [][2]int
	Order []int
}

func checkMultiTest(t *testing.T, c referenceCase) {
	want := expected[multiTestAnswer](t, c)
	got, err := stats.Rule{Test: testOfKind[c.Input.Test], Alpha: c.Input.Alpha, Correction: c.Input.Correction}.MultiTest(c.Input.Losses)
	must(t, err)
	edges := [][2]int{}
	for pair := range got.Pairs() {
		if pair.Reject {
			edges = append(edges, [2]int{pair.Simpler, pair.Complex})
		}
	}
	near(t, "p", 1e-8, got.P, want.P...)
	same(t, "edges", edges, want.Edges)
	same(t, "order", got.Order, want.Order)
}

func checkGraph(t *testing.T, c referenceCase) {
	got := stats.Order(c.Input.Models, func(i, j int) bool { return slices.Contains(c.Input.Edges, [2]int{i, j}) })
	same(t, "order", got, expected[multiTestAnswer](t, c).Order)
}

func checkRanks(t *testing.T, c referenceCase) {
	var finishes []stats.Finish
	for i, order := range c.Input.Order {
		finishes = append(finishes, stats.Finish{Order: order, Visited: c.Input.Visited[i]})
	}
	same(t, "ranks", stats.Ranks(finishes), expected[struct{ Rank []float64 }](t, c).Rank)
}

func checkNewmanKeuls(t *testing.T, c referenceCase) {
	want := expected[struct {
		stats.Grouping
		CriticalQ []float64 `json:"critical_q"`
	}](t, c)
	got, err := stats.NewmanKeuls(c.Input.Losses, c.Input.Alpha)
	must(t, err)
	near(t, "means and MSE", 1e-8, append(got.Means, got.MSE), append(want.Means, want.MSE)...)
	near(t, "critical values", 1e-7, got.Critical, want.CriticalQ...)
	same(t, "df", got.DF, want.DF)
	same(t, "order", got.Order, want.Order)
	same(t, "groups", got.Groups, want.Groups)
}

func checkRange(t *testing.T, c referenceCase) {
	got := stats.StudentizedRange(c.Input.Alpha, c.Input.Groups, c.Input.DF)
	near(t, "q", 1e-7, []float64{got}, expected[struct{ Q float64 }](t, c).Q)
}
