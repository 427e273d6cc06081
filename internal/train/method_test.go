package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/table"
)

// valley has a number "depth" and a class "side", and neither is linear in x and y.
func valley(t *testing.T) *table.Table {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	var x, y, depth []float64
	var side []string
	for row := range 400 {
		x, y = append(x, random.NormFloat64()), append(y, random.NormFloat64())
		depth, side = append(depth, math.Abs(x[row])+0.1*random.NormFloat64()), append(side, strconv.FormatBool(math.Abs(x[row]) > 0.7))
	}
	made, err := table.New("valley", table.Numbers("x", x), table.Numbers("y", y), table.Numbers("depth", depth), table.Texts("side", side))
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func trainValley(t *testing.T, target string, method Method, run Run) (*model.Model, error) {
	t.Helper()
	other := map[string]string{"side": "depth", "depth": "side"}[target]
	settings, err := Settings{Columns: infer.Options{Targets: []string{target}, Ignore: []string{other}}, Method: method, Run: run}.Resolve()
	if err != nil {
		return nil, err
	}
	return Train(t.Context(), valley(t), settings)
}

func TestTestAndResamplingFollowEachOther(t *testing.T) {
	for _, c := range []struct {
		given Method
		want  string
	}{
		{Method{Preset: "2009"}, "multifwd 10-fold t bonferroni"},
		{Method{Preset: "2003"}, "2003 5x2 5x2-f none"},
		{Method{Preset: "2009", Resampling: "5x2"}, "multifwd 5x2 5x2-t bonferroni"},
		{Method{Preset: "2009", Test: "5x2-f"}, "multifwd 5x2 5x2-f bonferroni"},
		{Method{Preset: "2009", Test: "mcnemar"}, "multifwd holdout mcnemar bonferroni"},
		{Method{Preset: "2003", Test: "t"}, "2003 10-fold t none"},
		{Method{Preset: "2003", Test: "sign"}, "2003 5x2 sign none"},
		{Method{Preset: "2003", Criterion: "bic"}, "2003 5x2 none none"},
		{Method{Test: "t"}, "  t none"},
		{Method{Operators: []string{"add-1"}}, "multifwd  t none"},
	} {
		m := c.given
		if err := m.resolve(); err != nil {
			t.Errorf("%+v: %v", c.given, err)
		} else if got := strings.Join([]string{m.Strategy, m.Resampling, m.Test, m.Correction}, " "); got != c.want {
			t.Errorf("%+v gives %q, want %q", c.given, got, c.want)
		}
	}
}

func TestImpossibleMethodsAreRefusedWithTheReason(t *testing.T) {
	for want, method := range map[string]Method{
		"Method.Preset is":           {Preset: "2010"},
		"no strategy":                {Strategy: "up"},
		"no operator":                {Operators: []string{"grow"}},
		"no test":                    {Test: "z"},
		"no correction":              {Correction: "z"},
		"no criterion":               {Criterion: "z"},
		"units or connections":       {Complexity: "depth"},
		"K at least 2":               {Resampling: "1-fold"},
		"made for 5x2":               {Resampling: "10-fold", Test: "5x2-t"},
		"made for holdout":           {Resampling: "5x2", Test: "mcnemar"},
		"Method.Resampling 5x2:":     {Resampling: "5x2", Test: "t"},
		"Method.Resampling holdout:": {Resampling: "holdout", Test: "t"},
		"overlap":                    {Resampling: "holdout", Test: "corrected-t"},
		"numeric target":             {Test: "mcnemar"},
		"place of a test":            {Criterion: "aic", Test: "sign"},
		"nothing to search":          {Hidden: []int{3}, Strategy: "fwd"},
		"past Method.MaxLayers":      {Start: []int{9}, MaxUnits: 8},
		"Method.Confidence":          {Confidence: 95},
		"Method.MaxUnits":            {MaxUnits: -1},
		"Method.MaxLayers must":      {MaxLayers: 99},
		"Method.MaxSteps":            {MaxSteps: -1},
		"Method.ErrorTarget":         {ErrorTarget: math.NaN()},
	} {
		_, err := trainValley(t, "depth", method, Run{})
		if _, refused := errors.AsType[*OptionError](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want a refusal with %q", method, err, want)
		}
	}
}

func TestEveryVariantFindsTheValley(t *testing.T) {
	variants := []Method{
		{Preset: "2003"}, {Strategy: "1-bwd"}, {Strategy: "fwd"}, {Strategy: "bwd"}, {Strategy: "multifwd"}, {Strategy: "best-first"},
		{Strategy: "1-fwd", Start: []int{1}}, {Resampling: "holdout"}, {Resampling: "5x2"}, {Resampling: "4-fold", Test: "corrected-t"},
		{Test: "rank-sum", Correction: "holm"}, {Test: "signed-rank"}, {Test: "sign"}, {Test: "none"},
		{Criterion: "aic"}, {Criterion: "bic"}, {Criterion: "mdl"}, {Criterion: "srm"}, {Complexity: "connections"},
	}
	for _, target := range []string{"side", "depth"} {
		runner := &remembering{pool: fit.NewPool(0), known: map[string]fit.Result{}}
		for _, method := range variants {
			if method.MaxUnits = 6; method.Preset == "" {
				method.Preset = "2009"
			}
			runner.resampling = method.Preset + method.Resampling
			m, err := trainValley(t, target, method, Run{Runner: runner})
			if err != nil {
				t.Fatalf("%s, %+v: %v", target, method, err)
			}
			summary := m.Summary
			winner := slices.IndexFunc(summary.Visited, func(c model.Candidate) bool { return slices.Equal(c.Hidden, summary.Hidden) })
			if summary.Visited[winner].Error > map[string]float64{"side": 0.1, "depth": 0.3}[target] {
				t.Errorf("%s, %+v: %v won, of %+v", target, method, summary.Hidden, summary.Visited)
			}
		}
	}
}

// remembering spares the variants from repeating each other's fits.
type remembering struct {
	pool       *fit.Pool
	resampling string
	known      map[string]fit.Result
}

func (r *remembering) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	key := func(spec fit.Spec) string { return fmt.Sprint(r.resampling, spec) }
	fresh := slices.DeleteFunc(slices.Clone(specs), func(spec fit.Spec) bool { return r.known[key(spec)].Weights != nil })
	if err := r.pool.Run(ctx, data, fresh, func(i int, result fit.Result) { r.known[key(fresh[i])] = result }); err != nil {
		return err
	}
	for i, spec := range specs {
		done(i, r.known[key(spec)])
	}
	return nil
}

func TestStartOperatorsAndStopRulesSteerTheSearch(t *testing.T) {
	for want, method := range map[string]Method{
		"[[] [1]] step-limit":                {Strategy: "1-fwd", Test: "none", MaxSteps: 1},
		"[[]] error-target":                  {ErrorTarget: 5},
		"[[60] [30]] step-limit":             {Start: []int{60}, Operators: []string{"remove-n"}, MaxSteps: 1},
		"[[3 3] [3 4] [4 3]] step-limit":     {Start: []int{3, 3}, Operators: []string{"add-1"}, MaxSteps: 1},
		"[[4] [4 1] [4 2] [4 3]] step-limit": {Start: []int{4}, Operators: []string{"add-layer"}, MaxLayers: 2, MaxSteps: 1},
	} {
		method.Preset, method.Resampling = "2009", "3-fold"
		m, err := trainValley(t, "depth", method, Run{})
		if err != nil {
			t.Fatal(err)
		}
		var visited [][]int
		for _, candidate := range m.Summary.Visited {
			visited = append(visited, candidate.Hidden)
		}
		// A last step that finds nothing better ends the search before its limit does.
		if got := fmt.Sprint(visited, " ", strings.Replace(m.Summary.Stopped, "no-improvement", "step-limit", 1)); got != want {
			t.Errorf("%+v: got %s, want %s", method, got, want)
		}
	}
}

// scriptedCurves rewrites the grid's losses, and notes the recipes that follow.
type scriptedCurves struct{ used map[string]bool }

func (s scriptedCurves) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	return fit.NewPool(0).Run(ctx, data, specs, func(i int, result fit.Result) {
		spec := specs[i]
		best := map[int]float64{0: 0.005, 1: 0.05}[len(spec.Hidden)]
		for point := range result.Curve {
			result.Curve[point] = fit.Losses{Error: 0.5}
			if spec.Recipe.Rate == best && point > len(spec.Hidden) {
				result.Curve[point].Error = 0.1
			}
		}
		if !spec.Recipe.Curve {
			s.used[fmt.Sprint(len(spec.Hidden), spec.Recipe.Rate, spec.Recipe.Epochs)] = true
		}
		done(i, result)
	})
}

func TestTheGridPicksARecipeForEachKindOfNetwork(t *testing.T) {
	runner := scriptedCurves{map[string]bool{}}
	if _, err := trainValley(t, "depth", Method{Preset: "2009", Resampling: "2-fold"}, Run{Runner: runner}); err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(runner.used), "map[0 0.005 100:true 1 0.05 150:true]"; got != want {
		t.Errorf("layers, rate and epochs were %s, want %s", got, want)
	}
}
