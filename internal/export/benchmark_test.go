package export_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/export"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/objective"
)

// BenchmarkExports times each export's own predictions, inside its own process.
// It reports the fastest pass over 150 rows, which ONNX takes as one batch.
// Run it with -benchtime 1x.
func BenchmarkExports(b *testing.B) {
	labels := func(levels, pooled int) feature.Feature {
		return category("site", feature.Category{Levels: numbered("site ", levels), Pooled: numbered("rare ", pooled)})
	}
	state := []objective.Target{classes("state", "sound", "worn")}
	shapes := feature.Transform{vectors("site", 4, numbered("site ", 1000)...)}
	for _, f := range numerics(12) {
		shapes = append(shapes, curved(f, 2, floats.Span(make([]float64, 24), -2, 2)...))
	}
	fixtures := []fixture{
		design{columns: append(numerics(3), labels(4, 0)), hidden: []int{4}, targets: state}.build("net7_4_1"),
		design{columns: numerics(16), hidden: []int{50}, targets: []objective.Target{classes("letter", numbered("c", 26)...)}}.build("net16_50_26"),
		design{columns: shapes, hidden: []int{16}, targets: state}.build("curves12"),
		design{columns: numerics(2000), hidden: []int{4}, targets: state}.build("columns2000"),
		design{columns: feature.Transform{labels(256, 9744)}, hidden: []int{4}, targets: state}.build("labels10000"),
	}
	for _, f := range fixtures {
		for i := range f.rows {
			f.rows[i] = ordinaryRow(f.model.Transform, i)
		}
		for _, r := range runners {
			b.Run(f.name+"/"+r.format, func(b *testing.B) {
				repeats := 5 + 200_000/(f.model.Networks[0].Parameters()+200)
				reported := r.run(b, []fixture{f}, repeats)[0]
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(slices.Min(reported.Nanoseconds)/float64(len(f.rows)), "ns/row")
			})
		}
		for _, dialect := range dialects {
			if len(f.model.Transform) < 100 {
				b.Run(f.name+"/"+dialect, func(b *testing.B) { timeSQL(b, openDatabase(b, dialect), f) })
			}
		}
	}
}

// timeSQL scores a table into another. It reports the wall time of the whole script, planning
// included, less that of one that only makes the table.
func timeSQL(b *testing.B, db database, f fixture) {
	const doublings = 8
	var query strings.Builder
	must(b, export.Write(&query, f.model, export.Options{Format: "sql", Dialect: db.dialect, Table: "step1"}))
	fill := db.fill(f, f.rows) + strings.Repeat("INSERT INTO step1 SELECT * FROM step1;\n", doublings)
	if db.dialect == "duckdb" {
		fill += "SET threads = 1;\n"
	}
	fastest := func(script string) time.Duration {
		best := time.Hour
		for range 3 {
			start := time.Now()
			if _, errors := db.run(script); errors != "" {
				b.Fatal(errors)
			}
			best = min(best, time.Since(start))
		}
		return best
	}
	spent := fastest(fill+"CREATE TEMPORARY TABLE scores AS "+query.String()) - fastest(fill)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spent)/float64(len(f.rows)<<doublings), "ns/row")
}

// ordinaryRow has no cell that earns a note.
func ordinaryRow(columns feature.Transform, number int) row {
	cells := row{}
	for i, f := range columns {
		if f.Category != nil {
			cells[f.Column] = toJSON(f.Category.Levels[number*67%len(f.Category.Levels)])
		} else {
			cells[f.Column] = toJSON(f.Number.Center + f.Number.Scale*(float64((number+i)%31)/10-1.51))
		}
	}
	return cells
}
