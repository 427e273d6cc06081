package feature_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/table"
)

func parse(t testing.TB, csv string) *table.Table { return parseWith(t, csv, table.Options{}) }

func parseWith(t testing.TB, csv string, options table.Options) *table.Table {
	t.Helper()
	reader, err := table.NewReader(strings.NewReader(csv), "rows", options)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

func example() feature.Transform {
	return feature.Transform{
		{Column: "temp", Role: feature.Numeric, Number: &feature.Number{
			Min: 0, Max: 10, Low: -10, High: 20, Center: 4, Scale: 2, Bend: 0.125, FlagMissing: true,
		}},
		{Column: "site", Role: feature.Categorical, Category: &feature.Category{Levels: []string{"", "North", "Été"}, Pooled: []string{"rare"}}},
		{Column: "on", Role: feature.Categorical, Category: &feature.Category{Levels: []string{"no", "yes"}, Signed: true}},
	}
}

func TestEncodingFollowsTheDescription(t *testing.T) {
	transform := example()
	tbl := parse(t, "on,extra,SITE,temp\nYES,0,north,4\nno,0,éTÉ,1e300\n,0,rare,NA\nmaybe,0,,-12\n")
	encoder := feature.NewEncoder(transform)
	x := slices.Repeat([]float32{9}, 4*transform.Width())
	remarks, err := encoder.Table(tbl, x)
	want := []float32{0, 0, 0, 1, 0, 1, 4, 0, 0, 0, 1, -1, 0, 1, 0, 0, 0, 0, -7 / 1.875, 0, 1, 0, 0, 0}
	if err != nil || !slices.Equal(x, want) {
		t.Fatalf("got %v, %v; want %v", x, err, want)
	}
	if got, want := transform.Note(remarks[3:]), "temp: out of range; site: missing; on: unseen"; got != want {
		t.Errorf("the last row's note is %q, want %q", got, want)
	}
	tally := feature.NewTally(transform)
	tally.Add(tbl, remarks)
	tally.Add(tbl, remarks)
	wantWords(t, strings.Join(tally.Warnings(), "\n"), "0 to 10, in 4 rows; the farthest is 1e+300, on line 3", `(such as "maybe") in 2 rows`)

	numbers, labels := []float64{math.Inf(1)}, []string{" éTÉ ", "Yes"}
	if allocations := testing.AllocsPerRun(10, func() { encoder.Row(numbers, labels, x) }); allocations > 0 {
		t.Errorf("Row allocates %g times", allocations)
	}
	if want := []float32{0, 1, 0, 0, 1, 1}; !slices.Equal(x[:6], want) {
		t.Errorf("Row gave %v, want %v", x[:6], want)
	}
}

func TestPredictionRefusesWhatItCannotRead(t *testing.T) {
	transform := append(example(), feature.Feature{Column: "when", Role: feature.Date, Number: &feature.Number{Scale: 1}})
	for csv, words := range map[string][]string{
		"tmp,site,on,when\n1,a,b,\n":            {`"temp"`, `"tmp"`},
		"temp,site,on,when\n12o,a,b,\n":         {"line 2", `"12o"`},
		"temp,site,on,when\n1,a,b,01/02/2024\n": {`"01/02/2024"`}, // training never showed which comes first
	} {
		if _, err := feature.NewEncoder(transform).Table(parse(t, csv), make([]float32, transform.Width())); err == nil {
			t.Errorf("%q is accepted", csv)
		} else {
			wantWords(t, err.Error(), words...)
		}
	}
}

func TestValidateRefusesDamage(t *testing.T) {
	for name, damage := range map[string]func(feature.Transform){
		"zero scale":       func(f feature.Transform) { f[0].Number.Scale = 0 },
		"tiny scale":       func(f feature.Transform) { f[0].Number.Scale, f[0].Number.Bend = 1e-300, 0 },
		"backwards range":  func(f feature.Transform) { f[0].Number.Low = 99 },
		"zero period":      func(f feature.Transform) { f[0].Number.Periods = []float64{0} },
		"no encoding":      func(f feature.Transform) { f[0].Number = nil },
		"wrong role":       func(f feature.Transform) { f[1].Role = feature.Date },
		"repeated level":   func(f feature.Transform) { f[1].Category.Pooled[0] = "NORTH" },
		"three signed":     func(f feature.Transform) { f[1].Category.Signed = true },
		"far center":       func(f feature.Transform) { f[2].Category.Center = 2 },
		"no levels":        func(f feature.Transform) { f[1].Category.Levels = nil },
		"repeated feature": func(f feature.Transform) { f[2].Column = "site" },
	} {
		transform := example()
		if err := transform.Validate(); err != nil {
			t.Fatal(err)
		}
		if damage(transform); transform.Validate() == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}
