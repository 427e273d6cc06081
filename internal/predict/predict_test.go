package predict_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// invent gives a transform and targets a committee with random weights.
func invent(transform feature.Transform, hidden []int, targets ...objective.Target) *model.Model {
	random := rand.New(rand.NewPCG(1, 1))
	m := &model.Model{Transform: transform, Targets: targets, Typical: make([]float32, transform.Width())}
	for range 2 {
		net := network.Network{Shape: network.Shape{Inputs: transform.Width(), Hidden: hidden, Activation: network.SiLU}}
		for _, target := range targets {
			net.Heads = append(net.Heads, target.Head())
		}
		for range net.Parameters() {
			net.Weights = append(net.Weights, float32(random.NormFloat64()/2))
		}
		m.Networks = append(m.Networks, net)
	}
	return m
}

func answer(m *model.Model, rows string, options predict.PredictOptions) *table.Table {
	answers, _, err := must(predict.NewEngine(m).NewJob(options)).Predict(must(table.ParseJSON("rows", []byte(rows))))
	return must(answers, err)
}

func numbers(t *table.Table, name string) []float64 { return must(must(t.Column(name)).Numbers()) }

var (
	years  = feature.Feature{Column: "years", Role: feature.Exposure, Number: &feature.Number{Max: 5, Center: 0.5, Scale: 1, NoValue: true}}
	claims = objective.Target{Name: "claims", Scale: 0.2, Link: objective.LogLink, Ceiling: 50, NonNegative: true, Exposure: "years"}
	// The typical inputs are all 0, which these make of a missing cell.
	learned = feature.Transform{
		{Column: "age", Role: feature.Numeric, Number: &feature.Number{Curve: &feature.Curve{Knots: []float64{20, 60}, Table: feature.Table{Width: 2, Values: []float32{1, -1, 2, 3, 0, 0}}}}},
		{Column: "town", Role: feature.Categorical, Category: &feature.Category{Levels: []string{"a", "b"}, Vectors: &feature.Table{Width: 1, Values: []float32{-2, 1}}}},
		{Column: "as of", Role: feature.Date, Number: &feature.Number{Scale: 1, NoValue: true}},
		{Column: "remark", Role: feature.Text, Words: &feature.Words{Words: []string{"late", "wet"}, Table: feature.Table{Width: 1, Values: []float32{1, 0.5}}}},
		{Column: "joined", Role: feature.Date, Number: &feature.Number{High: 900, Scale: 100, Before: "as of"}},
		years,
	}
)

const learnedRow = `{"age": 30, "town": "a", "as of": "2024-06-01", "remark": "Wet, late", "joined": "2024-01-01", "years": 2}`

func TestAnEffectIsTheChangeInTheAnswer(t *testing.T) {
	floored := objective.Target{Name: "claims", Center: -0.3, Scale: 3, NonNegative: true}
	for _, target := range []objective.Target{claims, floored, {Name: "claims", Center: 5, Scale: 3}} {
		m := invent(learned, []int{3}, target)
		explained := answer(m, "["+learnedRow+"]", predict.PredictOptions{Explain: 9})
		if want := 1 + 2*4; len(explained.Columns) != want {
			t.Fatalf("got the columns %q, want reasons only among the four that make inputs", explained.Names())
		}
		for rank := range 4 {
			column := explained.Columns[1+2*rank].Text(0)
			without := strings.Replace(learnedRow, `"`+column+`":`, `"`+column+`": null, "other":`, 1)
			want := numbers(explained, "claims")[0] - numbers(answer(m, "["+without+"]", predict.PredictOptions{}), "claims")[0]
			if got := must(explained.Columns[2+2*rank].Numbers())[0]; math.Abs(got-want) > 1e-5 {
				t.Errorf("link %q, floor %v: %s has the effect %v, want %v", target.Link, target.NonNegative, column, got, want)
			}
		}
	}
}

func TestAnswersAreProportionalToTheExposure(t *testing.T) {
	m := invent(feature.Transform{learned[0], learned[1], years}, nil, claims)
	got := numbers(answer(m, `[{"age": 30, "town": "a", "years": 1}, {"age": 30, "town": "a", "years": 3},
		{"age": 30, "town": "a", "years": null}, {"age": 30, "town": "a", "years": -1}]`, predict.PredictOptions{}), "claims")
	if rate := got[0]; rate <= 0 || !slices.Equal(got, []float64{rate, 3 * rate, rate / 2, 0}) {
		t.Errorf("got %v, want a rate times 1, 3, the typical 0.5, and 0", got)
	}
	fast := make([]float64, 4)
	err := predict.NewEngine(m).Rows([]float64{30, 1, 30, 3, 30, math.NaN(), 30, -1}, []string{"a", "a", "a", "a"}, fast)
	if err != nil || !slices.Equal(fast, got) {
		t.Errorf("Rows gives %v and %v, want %v", fast, err, got)
	}
}

func TestAModelWithNoInputsAnswersEveryRow(t *testing.T) {
	m := invent(feature.Transform{}, nil, objective.Target{Name: "y", Center: 1, Scale: 2}, objective.Target{Name: "grade", Classes: []string{"a", "b", "c"}})
	want := 1 + float64(m.Networks[0].Weights[0]+m.Networks[1].Weights[0])
	for _, rows := range []int{1, 70} {
		got := numbers(answer(m, "["+strings.Repeat(`{"id": 1},`, rows-1)+`{"id": 1}]`, predict.PredictOptions{Probabilities: true, Notes: true, Explain: 2}), "y")
		fast := make([]float64, 4*rows)
		if err := predict.NewEngine(m).Rows(nil, nil, fast); err != nil || !slices.Equal(got, slices.Repeat([]float64{want}, rows)) || fast[4*(rows-1)] != want {
			t.Errorf("got %v, and from Rows %v and %v; want %v", got, fast, err, want)
		}
	}
}

// Whole blocks of rows take another path than single ones.
func TestARowsAnswerIsTheSameInAnyBatch(t *testing.T) {
	plain := feature.Transform{
		{Column: "a", Role: feature.Numeric, Number: &feature.Number{Low: -3, High: 3, Scale: 1, Bend: 0.1}},
		{Column: "b", Role: feature.Numeric, Number: &feature.Number{High: 9, Center: 1, Scale: 1, Log: 0.1}},
	}
	targets := []objective.Target{{Name: "y", Scale: 1}, {Name: "grade", Classes: []string{"a", "b", "c"}}, {Name: "on", Classes: []string{"n", "y"}, Threshold: 0.5}}
	random := rand.New(rand.NewPCG(2, 2))
	var rows []string
	for range 600 {
		number := func() string { return []string{"null", fmt.Sprint(4 * random.NormFloat64())}[min(random.IntN(9), 1)] }
		rows = append(rows, strings.Replace(learnedRow, `"age": 30`, `"a": `+number()+`, "b": `+number()+`, "age": `+fmt.Sprint(random.IntN(80)), 1))
	}
	for i, transform := range []feature.Transform{plain[:1], plain, slices.Concat(plain, learned), plain, slices.Concat(plain, learned)} {
		m, options := invent(transform, []int{5}, targets...), predict.PredictOptions{Probabilities: true, Notes: true, Explain: i / 3}
		together := answer(m, "["+strings.Join(rows, ",")+"]", options)
		for i := 0; i < len(rows); i += 7 {
			if got, want := table.AppendJSONRow(nil, together, i), table.AppendJSONRow(nil, answer(m, "["+rows[i]+"]", options), 0); string(got) != string(want) {
				t.Fatalf("row %d gets %s in a batch, and %s alone", i, got, want)
			}
		}
	}
}
