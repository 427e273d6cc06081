package train

import (
	"context"
	"testing"

	"github.com/mostnet/mostnet/internal/evaluate"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/table"
)

// spoiler is a runner whose fit on all rows lands in a useless minimum.
type spoiler struct {
	fit.Runner
	spoilt int
}

func (s *spoiler) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	return s.Runner.Run(ctx, data, specs, func(i int, result fit.Result) {
		if len(data.Folds[specs[i].Fold].Test) == 0 {
			clear(result.Weights)
			s.spoilt++
		}
		done(i, result)
	})
}

func TestAnUnluckyRefitIsNeverSaved(t *testing.T) {
	pumps, err := table.ReadFile("../../examples/pumps.csv", table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, preset := range []string{presetAuto, preset2009} {
		runner := &spoiler{Runner: fit.NewPool(0)}
		settings, err := Settings{
			Columns: infer.Options{Targets: []string{"state"}}, Effort: "quick",
			Method: Method{Preset: preset, Hidden: []int{4}, Resampling: "3-fold"}, Run: Run{Runner: runner},
		}.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		m, err := Train(t.Context(), pumps, settings)
		if err != nil {
			t.Fatal(err)
		}
		evaluation, err := evaluate.Holdout(predict.NewEngine(m), pumps)
		if err != nil || runner.spoilt != 1 || evaluation.Scores[0].Value < 0.85 {
			t.Errorf("%s: %d spoilt, %+v, %v", preset, runner.spoilt, evaluation, err)
		}
	}
}
