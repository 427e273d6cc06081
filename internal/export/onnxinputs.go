package export

import (
	"math"
	"math/bits"
	"regexp"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/kernel"
)

// onnxInputs is x, grouped by operation and not by column, so that one operator
// serves all of an operation's entries.
type onnxInputs struct {
	*graph
	columns []*column
	matcher labelMatcher
	tensor  string
	blocks  []string
	places  []int // each input's place in the model's own x
}

// reorder rearranges the first layer's weights to suit the grouping.
func (x *onnxInputs) reorder(rows [][]float32) [][]float32 {
	return each(rows, func(row []float32) []float32 { return each(x.places, func(place int) float32 { return row[place] }) })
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
	x := &onnxInputs{graph: g, columns: p.Columns, matcher: labelMatcher{capitals: capitals(), padding: "[" + escapeNUL(p.Padding()) + "]*"}}
	for _, c := range p.Columns {
		if c.Number != nil {
			g.declare(graphInput, c.Field, onnxDouble, 1)
		} else {
			g.declare(graphInput, c.Field, onnxString, 1)
		}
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
	x.tensor = g.sideBySide(x.blocks...)
	return x
}

// settings stores one of each entry's numbers, as a vector.
func settings[Entry any](g *graph, entries []Entry, of func(Entry) float64) string {
	return g.doubles(each(entries, of)...)
}

func (x *onnxInputs) numbers(places []feature.Place) string {
	return x.sideBySide(each(places, func(place feature.Place) string { return x.columns[place.Feature].Field })...)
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

// level numbers a label's level from 1, with 0 for none. It matches by regular
// expression, the only standard operator that can ignore padding, or case without
// a locale. Each match gives one bit of the number, so a thousand levels take ten.
func (x *onnxInputs) level(place feature.Place) string {
	c := x.columns[place.Feature]
	var matches []string
	var worth []float32
	for bit := range bits.Len(uint(len(c.Category.Levels))) {
		patterns := x.matcher.patterns(c, func(level int) bool { return (level+1)>>bit&1 == 1 })
		matches, worth = append(matches, x.matchesAny(c.Field, patterns)), append(worth, float32(int(1)<<bit))
	}
	return x.cast(x.apply("MatMul", x.cast(x.sideBySide(matches...), onnxFloat), x.floats(worth, len(worth), 1)), onnxInt64)
}

func (g *graph) matchesAny(input string, patterns []string) string {
	matched := g.applyWith("RegexFullMatch", stringAttribute("pattern", patterns[0]), input)
	if len(patterns) == 1 {
		return matched
	}
	return g.apply("Or", matched, g.matchesAny(input, patterns[1:]))
}

// escapeNUL keeps a pattern whole in a runtime that takes it as a C string.
func escapeNUL(pattern string) string { return strings.ReplaceAll(pattern, "\x00", `\x00`) }

// A labelMatcher writes RE2 patterns for labels.
type labelMatcher struct {
	capitals map[rune][]rune
	padding  string
}

// patternBytes is how much label text one pattern takes. RE2 builds a state for
// each byte, and logs an error for each match once those outgrow its fixed memory.
const patternBytes = 2000

// patterns returns at least one pattern. Together they match the wanted levels.
func (m labelMatcher) patterns(c *column, wanted func(level int) bool) []string {
	groups, used := [][]string{nil}, 0
	for _, s := range c.LevelSpellings() {
		if !wanted(s.Level) {
			continue
		}
		if used > 0 && used+len(s.Text) > patternBytes {
			groups, used = append(groups, nil), 0
		}
		last := len(groups) - 1
		groups[last], used = append(groups[last], m.spell(s.Text, c.Category.ExactCase)), used+len(s.Text)
	}
	return each(groups, func(choices []string) string {
		return m.padding + "(?:" + strings.Join(choices, "|") + ")" + m.padding
	})
}

// spell lists each letter's cases, since RE2's own folding joins some letters
// that lower case keeps apart.
func (m labelMatcher) spell(label string, exactCase bool) string {
	var pattern strings.Builder
	for _, r := range label {
		if capitals := m.capitals[r]; capitals != nil && !exactCase {
			pattern.WriteString("[" + string(r) + string(capitals) + "]")
		} else {
			pattern.WriteString(escapeNUL(regexp.QuoteMeta(string(r))))
		}
	}
	return pattern.String()
}
