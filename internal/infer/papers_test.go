package infer_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/table"
)

const papers = "../../../shared/data/papers"

// The papers' datasets are clean, so the only right thing to leave out is a constant.
func TestTheRulesDoNoHarmOnThePapersDatasets(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 65 tables")
	}
	index, err := table.ReadFile(filepath.Join(papers, "index.tsv"), table.Options{})
	if err != nil {
		t.Skipf("the datasets belong to others and are not in the repository: %v", err)
	}
	names, tasks, status := index.Columns[0], index.Columns[1], index.Columns[2]
	for row := range index.Rows() {
		if status.Text(row) == "missing" {
			continue
		}
		t.Run(names.Text(row), func(t *testing.T) {
			whole, err := table.ReadFile(filepath.Join(papers, names.Text(row)+".csv.gz"), table.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var training []int32 // the three quarters that the benchmark trains on
			for i := range uint32(whole.Rows()) {
				if i*2654435761>>30 != 0 {
					training = append(training, int32(i))
				}
			}
			for _, tbl := range []*table.Table{whole, whole.Select(training)} {
				wantNoHarm(t, tbl, tasks.Text(row))
			}
			literal, _ := analyse(t, whole, infer.Options{Targets: []string{"target"}, Literal: true}).Encode(feature.Standard)
			if want, _ := index.Columns[5].Number(row); literal.Width() != int(want) {
				t.Errorf("the literal encoding has %d inputs, want %g", literal.Width(), want)
			}
		})
	}
}

func wantNoHarm(t *testing.T, tbl *table.Table, task string) {
	t.Helper()
	a := analyse(t, tbl, infer.Options{Targets: []string{"target"}})
	if a.Targets[0].Task() != task || a.Scheme == infer.Ordered || a.Kept != nil {
		t.Errorf("%s on %s folds and %d of %d rows", a.Targets[0].Task(), a.Scheme, a.Rows, tbl.Rows())
	}
	for i, c := range a.Columns {
		_, levels := tbl.Columns[i].Labels()
		if c.Role == feature.Group || c.Role == feature.Ignored && len(levels) > 1 {
			t.Errorf("%s is %s: %s", c.Name, c.Role, c.Reason)
		}
	}
	if strings.Contains(tbl.Name, "titanic") && a.Layout.Groups != nil {
		t.Error("chance repeats are grouped")
	}
}
