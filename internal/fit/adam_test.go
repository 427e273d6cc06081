package fit

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

// saddle is y = 3·x0·x1, beside two useless inputs, in two folds.
func saddle(t *testing.T) *Dataset {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	data := &network.Data{Rows: 400, Inputs: 4, Heads: []network.Head{{Kind: network.Linear, Size: 1}}}
	for row := range data.Rows {
		for range data.Inputs {
			data.X = append(data.X, 2*random.Float32()-1)
		}
		data.Y = append(data.Y, 3*data.X[4*row]*data.X[4*row+1]+0.05*float32(random.NormFloat64()))
	}
	folds, err := resample.Split(resample.Layout{Rows: data.Rows}, resample.Plan{Folds: 2}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return &Dataset{Data: data, Folds: folds}
}

func adamSpec(hidden ...int) Spec {
	return Spec{Hidden: hidden, Recipe: Recipe{Method: Adam, Activation: network.SiLU, Rate: 0.03, Steps: 1500, Penalty: 1, Sparse: true}}
}

func runOne(t *testing.T, data *Dataset, spec Spec) Result {
	t.Helper()
	if err := spec.Validate(data); err != nil {
		t.Fatal(err)
	}
	result, err := Run(t.Context(), data, spec)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestInheritedNetworksStartWhereTheirParentEnded(t *testing.T) {
	data := saddle(t)
	parent := runOne(t, data, adamSpec(12, 12))
	for _, c := range []struct {
		hidden []int
		most   float64
	}{{[]int{12, 12}, 1.0001 * parent.Test.Squared}, {[]int{20, 15}, 1.0001 * parent.Test.Squared}, {[]int{8, 6}, 0.05}, {[]int{16, 6}, 0.05}} {
		spec := adamSpec(c.hidden...)
		spec.Recipe.Steps, spec.Start = 0, &Start{Hidden: parent.Hidden, Weights: parent.Weights}
		if loss := runOne(t, data, spec).Test.Squared; loss > c.most || parent.Test.Squared > 0.02 {
			t.Errorf("%v starts at a loss of %v, from %v", c.hidden, loss, parent.Test.Squared)
		}
	}
}

func TestSparsePenaltySilencesUselessInputs(t *testing.T) {
	data := saddle(t)
	useless := func(sparse bool) (energy float32) {
		spec := adamSpec(8)
		spec.Recipe.Sparse = sparse
		for unit := range slices.Chunk(runOne(t, data, spec).Weights[:32], 4) {
			energy += unit[2]*unit[2] + unit[3]*unit[3]
		}
		return energy
	}
	if sparse, plain := useless(true), useless(false); sparse > plain/2 {
		t.Errorf("their squared weights are %v, against %v", sparse, plain)
	}
}

func TestJitterShrinksALinearFitAsTheoryHasIt(t *testing.T) {
	data := saddle(t)
	for row := range data.Data.Y {
		data.Data.Y[row] = data.Data.X[4*row]
	}
	spec := adamSpec()
	spec.Recipe.Penalty, spec.Recipe.Jitter = 0, 0.577 // as much variance as the input's, which halves the slope
	if slope := runOne(t, data, spec).Weights[0]; slope < 0.43 || slope > 0.57 {
		t.Errorf("slope %v", slope)
	}
}

func TestDivergenceIsRetriedOrReported(t *testing.T) {
	data, spec := saddle(t), Spec{Recipe: Recipe{Method: Adam, Activation: network.SiLU, Steps: 200, Rate: 1e30}, Hidden: []int{4, 4}}
	if _, err := Run(t.Context(), data, spec); err == nil || !strings.Contains(err.Error(), "diverged") {
		t.Errorf("got %v", err)
	}
	// Between a rate that works and that one lies a rate that fails at first and then works.
	retried := false
	for spec.Recipe.Rate = 1; spec.Recipe.Rate < 1e30 && !retried; spec.Recipe.Rate *= 4 {
		lower, higher := spec, spec
		higher.Recipe.Rate *= 4
		retried = slices.Equal(runOne(t, data, lower).Weights, runOne(t, data, higher).Weights)
	}
	if !retried {
		t.Error("no fit was retried at a quarter of its rate")
	}
}

func TestPoolGivesEachSpecItsOwnResult(t *testing.T) {
	data, specs := saddle(t), []Spec{adamSpec(), adamSpec(6), adamSpec(2), adamSpec(2)}
	specs[3].Attempt = 1
	results, err := All(t.Context(), NewPool(3), data, specs)
	if err != nil || slices.Equal(results[2].Weights, results[3].Weights) {
		t.Fatalf("two attempts are alike, or %v", err)
	}
	for i, spec := range specs {
		if !slices.Equal(results[i].Weights, runOne(t, data, spec).Weights) {
			t.Errorf("spec %d differs from the same fit run alone", i)
		}
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("enough")
	cancel(cause)
	if _, err := All(ctx, NewPool(1), data, specs); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestAStudentLearnsFromItsTeachersAndNotFromTheLabels(t *testing.T) {
	data := saddle(t)
	teacher := runOne(t, data, adamSpec(12, 12))
	// The student's own rows say nothing, so whatever it gets right it was taught.
	blind := *data.Data
	blind.Y, blind.Groups = slices.Clone(blind.Y), []int{1, 1, 1, 1}
	for _, row := range data.Folds[0].Train {
		blind.Y[row] = 0
	}
	student := adamSpec(6)
	student.Teachers = []Start{{Hidden: teacher.Hidden, Weights: teacher.Weights}}
	if loss := runOne(t, &Dataset{Data: &blind, Folds: data.Folds}, student).Test.Squared; loss > 0.03 {
		t.Errorf("the student's loss is %v, and its teacher's %v", loss, teacher.Test.Squared)
	}
}

func TestEachInputGetsThePenaltyThatItsEvidenceCallsFor(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	data := &network.Data{Rows: 200, Inputs: 40, Heads: []network.Head{{Kind: network.Linear, Size: 1}}}
	for row := range data.Rows {
		for range data.Inputs {
			data.X = append(data.X, float32(random.NormFloat64()))
		}
		data.Y = append(data.Y, 0.9*data.X[row*data.Inputs]+0.4*float32(random.NormFloat64()))
	}
	// One strong penalty for all would shrink the useful weight by a third.
	spec := adamSpec()
	spec.Recipe.Penalty, spec.Recipe.Sparse = 200, false
	weights := runOne(t, &Dataset{Data: data, Folds: []resample.Fold{{Train: resample.AllRows(data.Rows)}}}, spec).Weights
	if useless := max(slices.Max(weights[1:40]), -slices.Min(weights[1:40])); weights[0] < 0.8 || useless > 0.07 {
		t.Errorf("the useful weight is %v, and a useless one %v", weights[0], useless)
	}
}
