package mostnet_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

// The files in testdata/models were written by released formats. Never make them
// again: when the format changes, add new ones beside them.
func TestStoredModelsKeepOpeningAndAnswering(t *testing.T) {
	paths := must(filepath.Glob("testdata/models/*.json"))(t)
	if len(paths) < 20 {
		t.Fatalf("only %d stored models", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m, stem := must(mostnet.LoadFile(path))(t), strings.TrimSuffix(path, ".json")
			options := mostnet.PredictOptions{Probabilities: true, Notes: true, Explain: 1}
			if slices.ContainsFunc(m.Outputs(), func(o mostnet.Output) bool { return o.Classes == nil }) {
				options.Interval = 0.9
			}
			got := must(m.Predict(must(table.ReadFile(stem+".rows.csv", table.Options{}))(t), options))(t)
			want := must(table.ReadFile(stem+".answers.csv", table.Options{}))(t)
			if !slices.Equal(got.Names(), want.Names()) || got.Rows() != want.Rows() {
				t.Fatalf("%d rows of %q, want %d of %q", got.Rows(), got.Names(), want.Rows(), want.Names())
			}
			for i, column := range want.Columns {
				sameCells(t, got.Columns[i], column)
			}
			if s := m.Summary(); len(s.Visited) == 0 || len(s.Columns) == 0 || len(m.Importance()) == 0 {
				t.Error("the evidence is missing")
			}
		})
	}
}

// A stored file guards only the fields that it holds.
func TestStoredModelsHoldEachPartOfFormat2(t *testing.T) {
	for name, parts := range map[string][]string{
		"curves":          {`"knots"`},
		"vectors":         {`"vectors"`},
		"words":           {`"words"`, `"separators"`, `"pruned":true`},
		"days-before":     {`"before":"snapshot_date"`},
		"missing-codes":   {`"missing_codes"`},
		"exposure":        {`"link":"log"`, `"role":"exposure"`},
		"intervals":       {`"spread"`},
		"dropped-columns": {`"use":"dropped"`},
		"precise":         {`second-order`},
		"committee":       {`"committee":2`},
	} {
		var file bytes.Buffer
		if err := json.Compact(&file, must(os.ReadFile("testdata/models/format2-"+name+".json"))(t)); err != nil {
			t.Fatal(err)
		}
		for _, part := range append(parts, `"format":2`) {
			if !strings.Contains(file.String(), part) {
				t.Errorf("%s lacks %s", name, part)
			}
		}
	}
}

// sameCells allows for the last digits, which differ between instruction sets.
func sameCells(t *testing.T, got, want *table.Column) {
	t.Helper()
	if want.Profile().Kind != table.Number {
		for row := range want.Len() {
			if got.Text(row) != want.Text(row) {
				t.Errorf("%s, row %d: %q, want %q", want.Name, row, got.Text(row), want.Text(row))
			}
		}
		return
	}
	values, wanted := must(got.Numbers())(t), must(want.Numbers())(t)
	tolerance := 1e-5 * max(slices.Max(wanted)-slices.Min(wanted), 1)
	for row, value := range wanted {
		if !(math.Abs(values[row]-value) <= tolerance) {
			t.Errorf("%s, row %d: %v, want %v", want.Name, row, values[row], value)
		}
	}
}
