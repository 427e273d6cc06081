package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/model"
)

const baselineCase = "01-clean-baseline"

// TestCases checks what testdata/cases/README.md asks of each awkward table.
// The exports are checked in their own package.
func TestCases(t *testing.T) {
	baseline := train(t, baselineCase, "train.csv", "--target", "state", "--jobs", "2")
	for folder, c := range trainable(baseline.predict(), baseline.read(baseline.model)) {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			c.check(t, train(t, folder, "train.csv", strings.Fields("--target "+c.flags)...))
		})
	}
	t.Run("21-ragged-row", func(t *testing.T) {
		message := refuses(t, "train", caseFile("21-ragged-row", "train.csv"), "--target", "state")
		mentions(t, message, "line 313", "7 fields", "expected 6")
	})
	t.Run("22-bad-target-cell", func(t *testing.T) {
		message := refuses(t, "train", caseFile("22-bad-target-cell", "train.csv"), "--target", "nitrate")
		mentions(t, message, "line 377", "nitrate", "<2.5")
	})
}

type trainableCase struct {
	flags string // the target, and any further flags
	check func(t *testing.T, r *trained)
}

func trainable(baseline answers, baselineModel string) map[string]trainableCase {
	sameAs01 := func(t *testing.T, r *trained) { same(t, r.predict(), baseline, 1e-9) }
	leaks := func(column string) func(*testing.T, *trained) {
		return func(t *testing.T, r *trained) {
			r.uses(feature.Ignored, column)
			r.warned(column, "--keep")
			sameAs01(t, r)
		}
	}
	return map[string]trainableCase{
		baselineCase: {"state --jobs 1", func(t *testing.T, r *trained) {
			if r.read(r.model) != baselineModel {
				t.Error("runs on 1 and 2 threads wrote different models")
			}
			cleanBaseline(t, r)
		}},
		"02-linear-is-enough":     {"fuel", linearIsEnough},
		"03-class-codes":          {"bin", classCodes},
		"04-count-target":         {"pods", countTarget},
		"05-id-columns":           {"state", idColumns},
		"06-leaking-column":       {"state", leaks("action")},
		"07-predict-column-order": {"state", sameAs01},
		"08-predict-missing-column": {"state", func(t *testing.T, r *trained) {
			mentions(t, refuses(t, "predict", r.model, caseFile(r.folder, "predict.csv")), `no column "vibration"`, `"vibraton"`)
		}},
		"09-unseen-values": {"state", func(t *testing.T, r *trained) {
			got := r.predict()
			numbers(t, got.cells["probability_worn"])
			same(t, got, baseline, 1e-9, 5, 50, 150, 200)
			oneMentions(t, warnings(got.stderr), "site", "delta", "3 rows")
			temps := r.file("train.csv").cells["temp"]
			values := numbers(t, temps)
			lowest, highest := temps[floats.MinIdx(values)], temps[floats.MaxIdx(values)]
			oneMentions(t, warnings(got.stderr), "temp", "line 200", strings.TrimSuffix(lowest, ".0"), strings.TrimSuffix(highest, ".0"))
		}},
		"10-missing-markers": {"state", missingMarkers},
		"11-na-is-a-value":   {"plan", naIsAValue},
		"12-constant-columns": {"state", func(t *testing.T, r *trained) {
			r.uses(feature.Ignored, "revision", "maker", "gain", "spare")
			sameAs01(t, r)
		}},
		"13-extreme-scales": {"offset", func(t *testing.T, r *trained) {
			r.uses(feature.Numeric, "freq", "charge")
			atLeast(t, "R²", r.rSquared("offset"), 0.95)
		}},
		"14-rare-classes":    {"wood", rareClasses},
		"15-imbalance":       {"fault", imbalance},
		"16-duplicate-rows":  {"result", duplicateRows},
		"17-grouped-rows":    {"output", groupedRows},
		"18-time-ordered":    {"demand", timeOrdered},
		"19-european-export": {"state", sameAs01},
		"20-joined-exports": {"state", func(t *testing.T, r *trained) {
			r.said("6 rows with no value", "header", "empty")
			between(t, "rows", float64(r.Rows), 600, 600)
			sameAs01(t, r)
		}},
		"23-formatted-numbers": {"days", func(t *testing.T, r *trained) {
			r.uses(feature.Numeric, "amount", "discount")
			sameAsClean(t, r, "days")
			atLeast(t, "R²", r.rSquared("days"), 0.97)
		}},
		"24-many-categories": {"rent", func(t *testing.T, r *trained) {
			r.uses(feature.Categorical, "district")
			between(t, "parameters", float64(r.Parameters), 13, 400)
			atLeast(t, "R²", r.rSquared("rent"), 0.92)
		}},
		"25-two-targets": {"force --target gap", func(t *testing.T, r *trained) {
			between(t, "inputs", float64(r.Inputs), 3, 3)
			between(t, "scores", float64(len(r.Estimate)), 2, 2)
			atLeast(t, "R² of force", r.rSquared("force"), 0.93)
			atLeast(t, "R² of gap", r.rSquared("gap"), 0.93)
		}},
		"26-row-weights": {"score --weight weight", rowWeights},
		"27-tiny-table": {"kind", func(t *testing.T, r *trained) {
			between(t, "hidden layers", float64(len(r.Hidden)), 0, 0)
			r.warned("14 rows", "too few", "compare")
			atLeast(t, "the interval's width", r.Estimate[0].High-r.Estimate[0].Low, 0.01)
			atLeast(t, "accuracy", r.accuracy("kind"), 0.90)
		}},
		"28-leak-by-blank":     {"state", leaks("repair_cost")},
		"29-timestamped-sweep": {"strain", func(t *testing.T, r *trained) { atLeast(t, "R²", r.rSquared("strain"), 0.98) }},
	}
}

func sameAsClean(t *testing.T, r *trained, target string) {
	t.Helper()
	clean := train(t, r.folder, "clean.csv", "--target", target)
	same(t, r.predict(), clean.predictFile(caseFile(r.folder, "predict-clean.csv")), 1e-6)
}

func (r *trained) stored() *model.Model {
	r.Helper()
	m, err := model.Parse([]byte(r.read(r.model)))
	if err != nil {
		r.Fatal(err)
	}
	return m
}

func cleanBaseline(t *testing.T, r *trained) {
	atLeast(t, "hidden layers", float64(len(r.Hidden)), 1)
	atLeast(t, "accuracy", r.accuracy("state"), 0.87)
	batch := r.predict()
	if all := warnings(r.stderr + batch.stderr); len(all) > 0 {
		t.Errorf("warnings: %q", all)
	}
	const row = 41
	lines, alone := strings.Split(r.read(caseFile(r.folder, "predict.csv")), "\n"), filepath.Join(t.TempDir(), "one.csv")
	if err := os.WriteFile(alone, []byte(lines[0]+"\n"+lines[row+1]+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, cells := range batch.cells {
		batch.cells[name] = cells[row : row+1]
	}
	same(t, r.predictFile(alone), batch, 0)
}

func linearIsEnough(t *testing.T, r *trained) {
	between(t, "hidden layers", float64(len(r.Hidden)), 0, 0)
	atLeast(t, "R²", r.rSquared("fuel"), 0.98)
	r.uses(feature.Numeric, "mass")
	between(t, "warnings", float64(len(r.Warnings)), 0, 0)
	if ranked := r.stored().Diagnostics.Importance; len(ranked) != 3 || ranked[0].Column != "mass" || ranked[2].Column != "wind" {
		t.Errorf("importance: %v", ranked)
	}
	got, truth := r.predict("--interval", "0.9"), numbers(t, r.file("truth.csv").cells["fuel"])
	low, high := numbers(t, got.cells["fuel_low"]), numbers(t, got.cells["fuel_high"])
	between(t, "coverage", share(len(truth), func(row int) bool { return low[row] <= truth[row] && truth[row] <= high[row] }), 0.85, 0.95)
}

func distinct(cells []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(cells))), " ")
}

func classCodes(t *testing.T, r *trained) {
	r.said("classification, since", "--task regression")
	if got := distinct(r.predict().cells["bin"]); got != "10 20 30 40" {
		t.Errorf("the predictions are %s", got)
	}
	atLeast(t, "accuracy", r.accuracy("bin"), 0.92)
}

func countTarget(t *testing.T, r *trained) {
	r.said("regression, since", "--task classification")
	atLeast(t, "R²", r.rSquared("pods"), 0.90)
}

func idColumns(t *testing.T, r *trained) {
	r.uses(feature.Ignored, "column1", "ticket")
	r.uses(feature.Numeric, "hours")
	sameAsClean(t, r, "state")
	if !slices.Equal(r.predict("--key", "ticket").cells["ticket"], r.file("predict.csv").cells["ticket"]) {
		t.Error("ticket is not copied to the predictions")
	}
}

func missingMarkers(t *testing.T, r *trained) {
	r.uses(feature.Numeric, "temp", "vibration", "hours")
	r.said(`"temp" (15)`, `"vibration" (14)`, `"hours" (14)`)
	between(t, "rows", float64(r.Rows), 600, 600)
	sameAsClean(t, r, "state")
	atLeast(t, "accuracy", r.accuracy("state"), 0.84)
}

func naIsAValue(t *testing.T, r *trained) {
	between(t, "rows", float64(r.Rows), 500, 500)
	if got := distinct(r.predict().cells["plan"]); got != "Basic Full None" {
		t.Errorf("the classes are %s", got)
	}
	if levels := r.stored().Transform[0].Category.Levels; !slices.Contains(levels, "NA") || !slices.Contains(levels, "") {
		t.Errorf("the regions are %q", levels)
	}
	atLeast(t, "accuracy", r.accuracy("plan"), 0.87)
}

func rareClasses(t *testing.T, r *trained) {
	r.warned(`"elm" (3 rows)`, `"yew" (1 row)`)
	between(t, "probability columns", float64(len(r.predict().cells)-1), 5, 5)
	if text := r.stdout + run(t, "show", r.model).stdout; strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
		t.Errorf("a figure is not finite:\n%s", text)
	}
	atLeast(t, "reported accuracy", r.Estimate[0].Value, 0.9) // folds cut from a sorted file would score far less
	atLeast(t, "accuracy", r.accuracy("wood"), 0.92)
}

func imbalance(t *testing.T, r *trained) {
	mentions(t, strings.ToLower(r.stdout), "constant answer", "recall", "auc")
	between(t, "baseline", r.Estimate[0].Baseline, 0.94, 0.98)
	chances, truth := numbers(t, r.predict().cells["probability_1"]), r.file("truth.csv").cells["fault"]
	between(t, "mean probability", stat.Mean(chances, nil), 0.025, 0.06)

	var pairs, inOrder float64
	for fault := range truth {
		for sound := range truth {
			if truth[fault] == "1" && truth[sound] == "0" {
				if pairs++; chances[fault] > chances[sound] {
					inOrder++
				}
			}
		}
	}
	atLeast(t, "AUC", inOrder/pairs, 0.78)

	moved := r.predict("--threshold", "0.1").cells["fault"]
	atLeast(t, "decisions that follow the threshold", share(len(moved), func(row int) bool {
		return (moved[row] == "1") == (chances[row] >= 0.1)
	}), 1)
}

func duplicateRows(t *testing.T, r *trained) {
	r.said("160 distinct rows")
	between(t, "reported accuracy", r.Estimate[0].Value, 0, 0.85)
	atLeast(t, "accuracy", r.accuracy("result"), 0.66)
}

func groupedRows(t *testing.T, r *trained) {
	r.uses(feature.Group, "unit_id")
	r.said(`"unit_id" share a fold`, "--split random")
	atLeast(t, "reported RMSE", r.Estimate[0].Value, 2.4)
	predicted, truth := r.beside("output")
	between(t, "RMSE", floats.Distance(numbers(t, predicted), numbers(t, truth), 2)/math.Sqrt(float64(len(truth))), 0, 3.6)
}

func timeOrdered(t *testing.T, r *trained) {
	r.uses(feature.Date, "day")
	mentions(t, r.Validation.Scheme, infer.Ordered)
	r.said("validation rows come after their training rows", "--split random")
	atLeast(t, "reported RMSE", r.Estimate[0].Value, 1.8)
	atLeast(t, "R²", r.rSquared("demand"), 0.50)
}

func rowWeights(t *testing.T, r *trained) {
	r.uses(feature.Weight, "weight")
	between(t, "inputs", float64(r.Inputs), 2, 2)
	atLeast(t, "R²", r.rSquared("score"), 0.93)

	// The light rows contradict the heavy ones, so a score that ignored weights would be no better than a constant's.
	between(t, "reported RMSE over the baseline", r.Estimate[0].Value/r.Estimate[0].Baseline, 0, 0.7)
}
