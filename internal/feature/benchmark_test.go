package feature_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/feature"
)

func numbered(format string, count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}

func tableOf(rows int) feature.Table { return feature.Table{Width: 2, Values: make([]float32, 2*rows)} }

// BenchmarkTable encodes one column of cells that a file has given, as prediction does.
func BenchmarkTable(b *testing.B) {
	const rows, manyLevels, vocabulary = 100_000, 1_000_000, 8000
	random := rand.New(rand.NewPCG(1, 1))
	plain := func(unit string) feature.Feature {
		return feature.Feature{Number: &feature.Number{High: 1e4, Max: 1e4, Scale: 1, Decimal: ".", Unit: unit}}
	}
	curve, knots := plain(""), make([]float64, 48)
	for i := range knots {
		knots[i] = float64(200 * i)
	}
	curve.Number.Curve = &feature.Curve{Knots: knots, Table: tableOf(len(knots) + 1)}
	levels := func(count int) feature.Feature {
		vectors := tableOf(count)
		return feature.Feature{Category: &feature.Category{Levels: numbered("Item-%d", count), Vectors: &vectors}}
	}
	amount := func(format string) func() string {
		return func() string { return fmt.Sprintf(format, 1e3*random.Float64()) }
	}
	label := func(format string, count int) func() string {
		return func() string { return fmt.Sprintf(format, random.IntN(count)) }
	}
	for _, c := range []struct {
		name    string
		feature feature.Feature
		cell    func() string
	}{
		{"number", plain(""), amount("%.2f")},
		{"three decimals", plain(""), amount("%.3f")},
		{"unit", plain("kg"), amount("%.2f lb")},
		{"curve", curve, amount("%.2f")},
		{"50 levels", levels(50), label("Item-%d", 50)},
		{"a million levels", levels(manyLevels), label("Item-%d", manyLevels)},
		{"20 words", feature.Feature{Words: &feature.Words{Words: numbered("w%d", vocabulary), Table: tableOf(vocabulary)}}, func() (text string) {
			for range 20 {
				text += label("W%d ", vocabulary)()
			}
			return text
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var file strings.Builder
			file.WriteString("x,k\n")
			for range rows {
				file.WriteString(c.cell() + ",0\n")
			}
			c.feature.Column = "x"
			cells, encoder := parse(b, file.String()), feature.NewEncoder(feature.Transform{c.feature})
			x := make([]float32, rows*encoder.Width())
			for b.Loop() {
				if _, err := encoder.Table(cells, x); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/cell")
		})
	}
}
