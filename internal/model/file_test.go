package model_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/table"
)

func storedFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../testdata/models", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestStoredFilesOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/models/*.json")
	for _, path := range paths {
		data := storedFile(t, filepath.Base(path))
		var indented bytes.Buffer
		if err := json.Indent(&indented, data, "", "  "); err != nil {
			t.Fatal(err)
		}
		m, err := model.Parse(indented.Bytes())
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if again, err := m.Marshal(); err != nil || !bytes.Equal(again, data) {
			t.Errorf("%s loses something on the way through (%v)", path, err)
		}
	}
	if len(paths) == 0 {
		t.Error("no stored models")
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	good := string(storedFile(t, "two-classes.json"))
	swap := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	for _, c := range []struct{ file, want string }{
		{"", "not a mostnet model"},
		{"a,b\n1,2\n", "not a mostnet model"},
		{"null", "no format version"},
		{`{"name": "another program's"}`, "no format version"},
		{`{"format": 1}`, "damaged"},
		{good[:len(good)/2], "damaged"},
		{`{"networks": "quite new", "format": 3}`, "upgrade mostnet"},
		{swap(`"weights":[`, `"weights":[1,`), "weights, but its shape needs"},
		{swap(`"activation":"silu"`, `"activation":"relu"`), "unknown activation"},
		{swap(`"classes":[`, `"classes":["twin","twin",`), "listed twice"},
		{swap(`"threshold":0.3`, `"threshold":3`), "threshold"},
		{swap(`"threshold":0.3`, `"threshold":0.4`), "changed since it was saved"},
		{swap(`"parameters":`, `"parameters":1`), "another network"},
		{swap(`"from":0`, `"from":99`), "not listed"},
	} {
		if _, err := model.Parse([]byte(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.file, err, c.want)
		}
	}
}

// FuzzParse uses whatever passes Validate, since the checksum alone would stop nearly every mutation.
func FuzzParse(f *testing.F) {
	for _, name := range []string{"two-classes.json", "long-tails.json", "mixed-committee.json"} {
		m, err := model.Parse(storedFile(f, name))
		if err != nil {
			f.Fatal(err)
		}
		// Without the bulk of the evidence, mutations land on what prediction reads.
		m.Summary.Visited, m.Summary.Steps, m.Diagnostics.Targets = m.Summary.Visited[:1], nil, nil
		data, err := m.Marshal()
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, refusal := model.Parse(data)
		m := &model.Model{}
		if json.Unmarshal(data, m) != nil || m.Validate() != nil {
			if refusal == nil {
				t.Fatal("an invalid model was accepted")
			}
			return
		}
		var columns []*table.Column
		for _, feature := range m.Transform {
			columns = append(columns, table.Texts(feature.Column, []string{"", "NA"}))
		}
		rows, err := table.New("rows", columns...)
		if err != nil {
			return
		}
		job, err := predict.NewEngine(m).NewJob(predict.PredictOptions{Probabilities: true, Notes: true, Explain: 2})
		if err != nil {
			t.Fatal(err)
		}
		if answers, _, err := job.Predict(rows); err == nil && answers.Rows() != rows.Rows() {
			t.Fatalf("%d answers for %d rows", answers.Rows(), rows.Rows())
		}
	})
}
