package export

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/kernel"
)

// onnxInputs is x, grouped by operation and not by column, so that one operator
// serves all of an operation's entries.
type onnxInputs struct {
	*graph
	columns []*column
	cells   []string // each column's tensor, after missing codes and counting days
	tensor  string
	blocks  []string
	places  []int // each input's place in the model's own x
}

// reorder rearranges the first layer's weights to suit the grouping. Places past a row's end get 0.
func (x *onnxInputs) reorder(rows [][]float32) [][]float32 {
	return each(rows, func(row []float32) []float32 {
		return each(x.places, func(place int) float32 { return weightAt(row, place) })
	})
}

func weightAt(row []float32, place int) float32 {
	if place >= len(row) {
		return 0
	}
	return row[place]
}

// add takes a tensor that holds so many inputs for each place.
func (x *onnxInputs) add(block string, width int, places ...feature.Place) {
	x.blocks = append(x.blocks, block)
	for _, place := range places {
		for i := range width {
			x.places = append(x.places, place.At+i)
		}
	}
}

func encodeColumns(g *graph, p *plan) *onnxInputs {
	x := &onnxInputs{graph: g, columns: p.Columns}
	for _, c := range p.Columns {
		x.cells = append(x.cells, x.read(c))
	}
	if ops := p.Scales; ops != nil {
		places := each(ops, func(op feature.Scale) feature.Place { return op.Place })
		cells := x.numbers(places)
		v := x.standardise(cells, each(ops, func(op feature.Scale) kernel.Scale { return op.Scale }))
		bent := g.apply("Mul", g.apply("Abs", v), settings(g, ops, func(op feature.Scale) float64 { return op.Bend }))
		x.addPresent(cells, g.apply("Div", v, g.apply("Add", bent, g.doubles(1))), places)
	}
	if ops := p.Logarithms; ops != nil {
		places := each(ops, func(op feature.Logarithm) feature.Place { return op.Place })
		cells := x.numbers(places)
		v := x.standardise(cells, each(ops, func(op feature.Logarithm) kernel.Scale { return op.Scale }))
		x.addPresent(cells, g.apply("Div", g.apply("Log", v), settings(g, ops, func(op feature.Logarithm) float64 { return op.Divisor })), places)
	}
	if ops := p.Waves; ops != nil { // within one turn first, since onnxruntime has long lacked a cosine for doubles
		sines := each(ops, func(op feature.Wave) feature.Place { return op.Place })
		cells := x.numbers(sines)
		phase := g.applyWith("Mod", integerAttribute("fmod", 1), cells, settings(g, ops, func(op feature.Wave) float64 { return op.Period }))
		angle := g.cast(g.apply("Mul", phase, settings(g, ops, func(op feature.Wave) float64 { return 2 * math.Pi / op.Period })), onnxFloat)
		x.addPresent(cells, g.apply("Sin", angle), sines)
		x.addPresent(cells, g.apply("Cos", angle), each(sines, func(sine feature.Place) feature.Place { return feature.Place{At: sine.At + 1} }))
	}
	if p.Flags != nil {
		x.add(g.cast(g.apply("Not", g.isFinite(x.numbers(p.Flags))), onnxFloat), 1, p.Flags...)
	}
	for _, op := range p.OneHots {
		numbers := make([]int64, op.Levels)
		for level := range numbers {
			numbers[level] = int64(level + 1)
		}
		x.add(g.cast(g.apply("Equal", x.level(op.Place), g.integers(numbers...)), onnxFloat), op.Levels, op.Place)
	}
	for _, op := range p.Lookups {
		rows := g.floats(append(make([]float32, op.Width), op.Values...), 1+len(op.Values)/op.Width, op.Width)
		x.add(g.apply("Flatten", g.apply("Gather", rows, x.level(op.Place))), op.Width, op.Place)
	}
	for _, op := range p.Curves {
		x.add(g.interpolate(x.cells[op.Feature], op.Curve), op.Width, op.Place)
	}
	if x.blocks == nil {
		x.add(x.spareInput(), 1, feature.Place{})
	}
	x.tensor = g.sideBySide(x.blocks...)
	return x
}

// read declares a column, and returns its cells.
func (x *onnxInputs) read(c *column) string {
	if c.Number == nil {
		x.declare(graphInput, c.Field, onnxString, 1)
		return c.Field
	}
	x.declare(graphInput, c.Field, onnxDouble, 1)
	cells := c.Field
	for _, code := range c.Number.MissingCodes {
		cells = x.apply("Where", x.apply("Equal", c.Field, x.doubles(code)), x.doubles(math.NaN()), cells)
	}
	if c.Snapshot >= 0 {
		cells = x.apply("Div", x.apply("Sub", x.columns[c.Snapshot].Field, cells), x.doubles(feature.Day))
	}
	return cells
}

// spareInput is a 0 for each row, or for one row if there is no column to count them by.
func (x *onnxInputs) spareInput() string {
	if len(x.columns) == 0 {
		return x.floats([]float32{0}, 1, 1)
	}
	return x.apply("ConstantOfShape", x.apply("Shape", x.columns[0].Field))
}

// interpolate needs no search: it adds up each piece's rise, times the share of the piece that lies below the cell.
func (g *graph) interpolate(cells string, c *feature.Curve) string {
	values := g.floats(c.Row(0))
	if pieces := len(c.Knots) - 1; pieces > 0 {
		lengths, rises := make([]float64, pieces), make([]float32, pieces*c.Width)
		floats.SubTo(lengths, c.Knots[1:], c.Knots[:pieces])
		for i := range rises {
			rises[i] = c.Values[i+c.Width] - c.Values[i]
		}
		shares := g.cast(g.apply("Div", g.apply("Sub", cells, g.doubles(c.Knots[:pieces]...)), g.doubles(lengths...)), onnxFloat)
		shares = g.apply("Clip", shares, g.floats([]float32{0}, scalar...), g.floats([]float32{1}, scalar...))
		values = g.apply("Gemm", shares, g.floats(rises, pieces, c.Width), values)
	}
	return g.apply("Where", g.isFinite(cells), values, g.floats(c.Row(len(c.Knots))))
}

// settings stores one of each entry's numbers, as a vector.
func settings[Entry any](g *graph, entries []Entry, of func(Entry) float64) string {
	return g.doubles(each(entries, of)...)
}

func (x *onnxInputs) numbers(places []feature.Place) string {
	return x.sideBySide(each(places, func(place feature.Place) string { return x.cells[place.Feature] })...)
}

// isFinite is false for NaN too, in fewer operators than IsNaN and IsInf take.
func (g *graph) isFinite(input string) string {
	return g.apply("Less", g.apply("Abs", input), g.doubles(math.Inf(1)))
}

// addPresent adds values, with 0 where their cells are missing.
func (x *onnxInputs) addPresent(cells, values string, places []feature.Place) {
	x.add(x.apply("Where", x.isFinite(cells), x.cast(values, onnxFloat), x.floats([]float32{0})), 1, places...)
}

func (g *graph) standardise(cells string, scales []kernel.Scale) string {
	v := g.apply("Max", cells, settings(g, scales, func(s kernel.Scale) float64 { return s.Low }))
	v = g.apply("Min", v, settings(g, scales, func(s kernel.Scale) float64 { return s.High }))
	v = g.apply("Sub", v, settings(g, scales, func(s kernel.Scale) float64 { return s.Center }))
	return g.apply("Div", v, settings(g, scales, func(s kernel.Scale) float64 { return s.Unit }))
}
