package diagnose

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func dense(g *model.Grid) []float64 {
	cells := make([]float64, g.Size*g.Size)
	for i, cell := range g.Cells {
		cells[cell] = g.Rows[i]
	}
	return cells
}

func TestConfusionUsesEachFoldsNetworkAndTheWeights(t *testing.T) {
	p := newProblem(700, 5, numerics(3), []int{4}, 4).weighted()
	for f := range p.folds {
		p.folds[f].Network = network.New(p.model.Networks[0].Shape, uint64(f))
	}
	want := make([]float64, 16)
	p.each(func(outputs []float32, truth float32, weight float64) {
		want[4*int(truth)+slices.Index(outputs, slices.Max(outputs))] += weight
	})
	if got := dense(p.run(t).Targets[0].Confusion); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTwoClassesFollowThePositiveAndItsThreshold(t *testing.T) {
	p := newProblem(3000, 3, numerics(3), nil, 2).weighted()
	p.model.Targets[0].Positive, p.model.Targets[0].Threshold = 0, 0.3
	want, expected := make([]float64, 4), 0.0
	outcome := &metrics.Outcome{Classes: labels(2)}
	p.each(func(outputs []float32, truth float32, weight float64) {
		answer := 1
		if 1-outputs[0] >= 0.3 {
			answer = 0
		}
		want[2*int(truth)+answer] += weight
		expected += weight * float64(1-outputs[0])
		outcome.Truth, outcome.Answers = append(outcome.Truth, float64(truth)), append(outcome.Answers, float64(answer))
		outcome.Weights, outcome.Probabilities = append(outcome.Weights, weight), append(outcome.Probabilities, 1-outputs[0], outputs[0])
	})
	bins := p.run(t).Targets[0]
	if got := dense(bins.Confusion); !slices.Equal(got, want) {
		t.Errorf("the confusion is %v, want %v", got, want)
	}
	r := bins.Rankings[0]
	near(t, "hits", floats.Sum(r.Hits), want[0]+want[1], 0)
	near(t, "misses", floats.Sum(r.Misses), want[2]+want[3], 0)
	near(t, "expected hits", floats.Dot(r.Probability, r.Hits)+floats.Dot(r.Probability, r.Misses), expected, 0.2)
	var hits, area float64
	for i := range r.Hits {
		area += r.Misses[i] * (hits + r.Hits[i]/2)
		hits += r.Hits[i]
	}
	near(t, "AUC", area/hits/floats.Sum(r.Misses), *metrics.Score(outcome).AUC, 0.001)
}

func TestManyClassesArePooled(t *testing.T) {
	few, many := newProblem(500, 2, numerics(2), nil, 3).run(t).Targets[0], newProblem(500, 2, numerics(2), nil, 26).run(t).Targets[0]
	if len(few.Rankings) != 3 || len(many.Rankings) != 1 || many.Rankings[0].Class != model.AllClasses {
		t.Fatalf("got %d and %d rankings", len(few.Rankings), len(many.Rankings))
	}
	near(t, "hits", floats.Sum(many.Rankings[0].Hits), 500, 0)
	near(t, "misses", floats.Sum(many.Rankings[0].Misses), 25*500, 0)
}

func TestDensitiesHoldEachRowInItsCell(t *testing.T) {
	p := newProblem(900, 4, numerics(3), []int{5}, 0).weighted()
	p.data.Y[1] = 500 // an outlier, which must not stratum the grids to itself
	bins := p.run(t).Targets[0]
	for _, d := range []*model.Density{bins.Fit, bins.Residuals} {
		want := make([]float64, d.Size*d.Size)
		place := func(r model.Range, value float64) int {
			return min(max(int((value-r.Low)/(r.High-r.Low)*float64(d.Size)), 0), d.Size-1)
		}
		p.each(func(outputs []float32, truth float32, weight float64) {
			x, y := float64(outputs[0]), float64(truth)
			if d == bins.Residuals {
				y -= x
			}
			want[place(d.Y, y)*d.Size+place(d.X, x)] += weight
		})
		if !slices.Equal(dense(&d.Grid), want) || d.Y.High > 100 {
			t.Errorf("the grid over %v and %v is wrong", d.X, d.Y)
		}
	}
}

func TestRowsCountOnceHoweverManyFoldsHoldThemOut(t *testing.T) {
	p := newProblem(200, 4, numerics(2), nil, 3)
	once := p.run(t).Targets[0].Confusion
	p.folds = append(slices.Repeat(p.folds, 4), p.folds[0], Fold{})
	if d := p.run(t); d.Rows != 200 || !reflect.DeepEqual(d.Targets[0].Confusion, once) {
		t.Errorf("%d rows and %v, want 200 and %v", d.Rows, d.Targets[0].Confusion, once)
	}
	p.folds = p.folds[:1]
	near(t, "one fold's rows", floats.Sum(p.run(t).Targets[0].Confusion.Rows), 50, 0)
	p.folds = nil
	if d := p.run(t); !reflect.DeepEqual(d, model.Diagnostics{}) {
		t.Errorf("without folds, got %v", d)
	}
}

func TestASampleKeepsRareClassesAndTheirCounts(t *testing.T) {
	const rows = 3 * maxBinnedRows
	p := newProblem(rows, 3, numerics(1), nil, 2).setWeights(1, -9)
	var rare float64
	for _, class := range p.data.Y {
		rare += float64(class)
	}
	d := p.run(t)
	if d.Rows != rows || d.Sampled != maxBinnedRows || rare < 20 || rare > 200 {
		t.Fatalf("%d rows, %d sampled, %v rare", d.Rows, d.Sampled, rare)
	}
	near(t, "rare rows", floats.Sum(d.Targets[0].Rankings[0].Hits), rare, 0.5)
	near(t, "all rows", floats.Sum(d.Targets[0].Confusion.Rows), rows, 0.001*rows)
}

// Shuffling a term of a sum raises the squared error by twice the term's variance.
func TestImportanceMatchesTheory(t *testing.T) {
	transform := feature.Transform{numeric("wind"), site(2), numeric("mass"), numeric("distance")}
	d := newProblem(6000, 10, transform, nil, 0).setWeights(0, 2, -2, 3, 1, 0).run(t)
	for i, want := range []model.Importance{{Column: "mass", Value: 9.0 / 14}, {Column: "site", Value: 4.0 / 14}, {Column: "distance", Value: 1.0 / 14}, {Column: "wind"}} {
		if d.Importance[i].Column != want.Column {
			t.Fatalf("ranked %v", d.Importance)
		}
		near(t, want.Column, d.Importance[i].Value, want.Value, 0.1*want.Value)
	}
}

func TestImportanceIgnoresRowsOfNoWeight(t *testing.T) {
	p := newProblem(900, 3, numerics(2), nil, 0).weighted()
	for row, weight := range p.data.Weights {
		if weight > 0 {
			p.data.X[2*row] = 1
		}
	}
	if got := p.setWeights(5, 1, 0).run(t).Importance; got[0] != (model.Importance{Column: "x1", Value: 1}) {
		t.Errorf("x0 varies only in rows of no weight, but got %v", got)
	}
}

func TestProbeAgreesWithTheWholeNetwork(t *testing.T) {
	for _, hidden := range [][]int{nil, {7}, {5, 3}} {
		p := newProblem(40, 1, numerics(6), hidden, 0, 2, 5)
		net, setting := &p.model.Networks[0], []float32{0.5, -2}
		probe := newProbe(net, p.data, p.folds[0].Rows)
		got, want := make([]float32, 40*net.Outputs()), make([]float32, 40*net.Outputs())
		network.NewPredictor(probe.tail).Rows(probe.appendSums(nil, 3, func(int) []float32 { return setting }), got)
		for row := range slices.Chunk(p.data.X, 6) {
			copy(row[3:], setting)
		}
		network.NewPredictor(net).Rows(p.data.X, want)
		for i := range want {
			near(t, fmt.Sprint(hidden, " output ", i), float64(got[i]), float64(want[i]), 1e-4)
		}
	}
}

func TestResponsesOfALinearModel(t *testing.T) {
	const day = 86400
	frequency, date := numeric("frequency"), numeric("date")
	frequency.Number = &feature.Number{Min: 9.2e9 - 200, Max: 9.2e9 + 200, Low: 9e9, High: 1e10, Center: 9.2e9, Scale: 40}
	date.Role, date.Number.Periods = feature.Date, []float64{day}
	d := newProblem(600, 3, feature.Transform{frequency, site(3), date}, nil, 0).setWeights(4, -3, 0, 3, 0.5, 1, 0, 0).run(t)
	if len(d.Responses) != 4 {
		t.Fatalf("got %d responses, want one for each column and one for the cycle", len(d.Responses))
	}
	rise := func(response, from, to int) float64 {
		values := d.Responses[response].Lines[0].Values
		return values[to] - values[from]
	}
	over := d.Responses[0].Over
	near(t, "the top of the range", over.High, 9.2e9+2*40, 25)
	near(t, "frequency", rise(0, 0, sweepPoints-1), 4*(over.High-over.Low)/40, 0.02)
	near(t, "site", rise(1, 0, 2), 6, 0.01)
	near(t, "the trend", rise(2, 0, sweepPoints-1), 0.5*200/20, 0.01)
	near(t, "6:00 to 18:00", rise(3, 4, 12), -2, 0.01)
}

func TestAnyProblemGivesSmallValidRepeatableBins(t *testing.T) {
	extremes := []float32{0, 1, 1e-30, 1e30, float32(math.Inf(1)), float32(math.NaN())}
	rapid.Check(t, func(r *rapid.T) {
		transform := append(numerics(rapid.IntRange(0, 3).Draw(r, "numbers")), site(rapid.IntRange(1, 30).Draw(r, "levels")))
		p := newProblem(rapid.IntRange(1, 80).Draw(r, "rows"), rapid.IntRange(1, 10).Draw(r, "folds"), transform,
			rapid.SliceOfN(rapid.IntRange(1, 6), 0, 2).Draw(r, "hidden"), rapid.SliceOfN(rapid.SampledFrom([]int{0, 2, 3, 40}), 1, 3).Draw(r, "classes")...)
		if rapid.Bool().Draw(r, "weighted") {
			p.data.Weights = rapid.SliceOfN(rapid.SampledFrom([]float32{0, 1e-20, 1, 50}), p.data.Rows, p.data.Rows).Draw(r, "weights")
		}
		factor := rapid.SampledFrom(extremes).Draw(r, "factor")
		for i := range p.model.Networks[0].Weights {
			p.model.Networks[0].Weights[i] *= factor
		}
		d := Run(p.model, p.data, p.cells(), p.folds, 1)
		if err := d.Validate(p.model); err != nil {
			r.Fatal(err)
		}
		if file, err := json.Marshal(d); err != nil || len(file) > 8000*len(p.model.Targets) {
			r.Fatalf("%d bytes: %v", len(file), err)
		}
		if !reflect.DeepEqual(d, Run(p.model, p.data, p.cells(), p.folds, 1)) {
			r.Fatal("a second run differs")
		}
	})
}

func TestValidateRefusesDamage(t *testing.T) {
	p := newProblem(200, 2, feature.Transform{numeric("x"), site(3)}, nil, 3, 0)
	response := func(d *model.Diagnostics, feature int) *model.Response {
		return &d.Responses[slices.IndexFunc(d.Responses, func(r model.Response) bool { return r.Feature == feature })]
	}
	for name, damage := range map[string]func(d *model.Diagnostics){
		"a target short":  func(d *model.Diagnostics) { d.Targets = d.Targets[:1] },
		"swapped targets": func(d *model.Diagnostics) { slices.Reverse(d.Targets) },
		"a cell outside": func(d *model.Diagnostics) {
			d.Targets[0].Confusion = &model.Grid{Size: 3, Cells: []int{9}, Rows: []float64{1}}
		},
		"a negative cell":   func(d *model.Diagnostics) { d.Targets[0].Confusion.Cells[0] = -1 },
		"an amount short":   func(d *model.Diagnostics) { d.Targets[1].Fit.Rows = d.Targets[1].Fit.Rows[1:] },
		"a huge grid":       func(d *model.Diagnostics) { d.Targets[1].Residuals.Size = math.MaxInt32 },
		"an empty range":    func(d *model.Diagnostics) { d.Targets[1].Fit.X = model.Range{} },
		"an unknown class":  func(d *model.Diagnostics) { d.Targets[0].Rankings[0].Class = 3 },
		"no hits":           func(d *model.Diagnostics) { clear(d.Targets[0].Rankings[0].Hits) },
		"not a number":      func(d *model.Diagnostics) { d.Targets[0].Rankings[0].Misses[0] = math.NaN() },
		"an unknown column": func(d *model.Diagnostics) { d.Importance[0].Column = "y0" },
		"unsorted columns":  func(d *model.Diagnostics) { slices.Reverse(d.Importance) },
		"no such feature":   func(d *model.Diagnostics) { d.Responses[0].Feature = 2 },
		"no such target":    func(d *model.Diagnostics) { d.Responses[0].Lines[0].Target = 2 },
		"a short line":      func(d *model.Diagnostics) { d.Responses[0].Lines[1].Values = nil },
		"no range":          func(d *model.Diagnostics) { response(d, 0).Over = nil },
		"no such period":    func(d *model.Diagnostics) { response(d, 0).Period = 1 },
		"no such level":     func(d *model.Diagnostics) { response(d, 1).Levels[0] = 3 },
	} {
		d := p.run(t)
		if damage(&d); d.Validate(p.model) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for _, c := range []struct{ rows, columns, hidden, classes int }{
		{150, 4, 4, 3}, {6000, 20, 16, 2}, {6000, 8, 16, 0}, {7000, 256, 32, 10}, {2000, 2000, 16, 2}, {20_000, 20, 64, 100}, {2_000_000, 10, 32, 2},
	} {
		b.Run(fmt.Sprintf("%d-rows/%d-%d-%d", c.rows, c.columns, c.hidden, max(c.classes, 1)), func(b *testing.B) {
			p := newProblem(c.rows, 10, numerics(c.columns), []int{c.hidden}, c.classes)
			for b.Loop() {
				Run(p.model, p.data, p.cells(), p.folds, 1)
			}
		})
	}
}
