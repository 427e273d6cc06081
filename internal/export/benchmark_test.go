package export_test

import (
	"slices"
	"testing"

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
	fixtures := []fixture{
		design{columns: append(numerics(3), labels(4, 0)), hidden: []int{4}, targets: state}.build("net7_4_1"),
		design{columns: numerics(16), hidden: []int{50}, targets: []objective.Target{classes("letter", numbered("c", 26)...)}}.build("net16_50_26"),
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
	}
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
