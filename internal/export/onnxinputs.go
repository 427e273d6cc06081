package export

import (
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
)

// networkInputs is x, grouped by kind and not by column, so that one operator
// serves every numeric column.
type networkInputs struct {
	tensor string
	blocks []string
	places []int // each input's place in the model's own x, or unused
}

const unused = -1

// reorder rearranges the first layer's weights to suit the grouping.
func (x networkInputs) reorder(rows [][]float32) [][]float32 {
	reordered := make([][]float32, len(rows))
	for unit, row := range rows {
		reordered[unit] = make([]float32, len(x.places))
		for i, place := range x.places {
			if place != unused {
				reordered[unit][i] = row[place]
			}
		}
	}
	return reordered
}

func (x *networkInputs) add(block string, places []int) {
	x.blocks, x.places = append(x.blocks, block), append(x.places, places...)
}

func encodeColumns(g *graph, p *plan) networkInputs {
	var x networkInputs
	var numbers []*column
	matcher := labelMatcher{capitals: capitals(), padding: "[" + escapeNUL(p.Padding()) + "]*"}
	for _, c := range p.Columns {
		if c.Category != nil {
			g.declare(graphInput, c.Field, onnxString, 1)
			x.addCategory(g, c, matcher)
		} else {
			g.declare(graphInput, c.Field, onnxDouble, 1)
			numbers = append(numbers, c)
		}
	}
	for _, isLog := range []bool{false, true} {
		if alike := slices.DeleteFunc(slices.Clone(numbers), func(c *column) bool { return c.Number.Log > 0 != isLog }); len(alike) > 0 {
			x.addValues(g, alike, p.Needs().Bend)
		}
	}
	if p.Needs().Periods {
		x.addWaves(g, numbers)
	}
	x.tensor = g.sideBySide(x.blocks...)
	return x
}

// isFinite is false for NaN too, in fewer operators than IsNaN and IsInf take.
func (g *graph) isFinite(input string) string {
	return g.apply("Less", g.apply("Abs", input), g.constant(doubleVector(math.Inf(1))))
}

// addValues adds scaled numbers that are all of one form, and the flags for missing ones.
func (x *networkInputs) addValues(g *graph, columns []*column, bend bool) {
	setting := func(of func(*column) float64) string {
		values := make([]float64, len(columns))
		for i, c := range columns {
			values[i] = of(c)
		}
		return g.constant(doubleVector(values...))
	}
	var fields []string
	var valuePlaces, flagPlaces []int
	flagged := false
	for _, c := range columns {
		value, flag := c.At, unused
		if c.Number.NoValue {
			value = unused
		}
		if c.Number.FlagMissing {
			flag, flagged = c.FlagAt(), true
		}
		fields, valuePlaces, flagPlaces = append(fields, c.Field), append(valuePlaces, value), append(flagPlaces, flag)
	}
	cells := g.sideBySide(fields...)
	v := g.apply("Max", cells, setting(func(c *column) float64 { return c.Number.Low }))
	v = g.apply("Min", v, setting(func(c *column) float64 { return c.Number.High }))
	v = g.apply("Sub", v, setting((*column).Origin))
	v = g.apply("Div", v, setting((*column).Divisor))
	if columns[0].Number.Log > 0 {
		v = g.apply("Div", g.apply("Log", v), setting(func(c *column) float64 { return c.Number.Scale }))
	} else if bend {
		bent := g.apply("Mul", g.apply("Abs", v), setting(func(c *column) float64 { return c.Number.Bend }))
		v = g.apply("Div", v, g.apply("Add", bent, g.constant(doubleVector(1))))
	}
	present := g.isFinite(cells)
	x.add(g.apply("Where", present, g.cast(v, onnxFloat), g.constant(floatVector(0))), valuePlaces)
	if flagged {
		x.add(g.cast(g.apply("Not", present), onnxFloat), flagPlaces)
	}
}

// addWaves takes each angle within one turn first, since onnxruntime has long
// lacked a cosine for doubles.
func (x *networkInputs) addWaves(g *graph, columns []*column) {
	var fields []string
	var periods, radians []float64
	var sines, cosines []int
	for _, c := range columns {
		for i, period := range c.Number.Periods {
			fields, periods, radians = append(fields, c.Field), append(periods, period), append(radians, 2*math.Pi/period)
			sines, cosines = append(sines, c.WaveAt(i)), append(cosines, c.WaveAt(i)+1)
		}
	}
	cells := g.sideBySide(fields...)
	phase := g.applyWith("Mod", integerAttribute("fmod", 1), cells, g.constant(doubleVector(periods...)))
	angle := g.cast(g.apply("Mul", phase, g.constant(doubleVector(radians...))), onnxFloat)
	present, zero := g.isFinite(cells), g.constant(floatVector(0))
	x.add(g.apply("Where", present, g.apply("Sin", angle), zero), sines)
	x.add(g.apply("Where", present, g.apply("Cos", angle), zero), cosines)
}

// addCategory matches labels by regular expression, the only standard operator
// that can ignore padding, or case without a locale. Each match gives one bit
// of the level's number, counted from 1, so a thousand levels take ten.
func (x *networkInputs) addCategory(g *graph, c *column, matcher labelMatcher) {
	levels := len(c.Category.Levels)
	var matches []string
	var worth []float32
	for bit := range bits.Len(uint(levels)) {
		patterns := matcher.patterns(c, func(level int) bool { return (level+1)>>bit&1 == 1 })
		matches = append(matches, g.matchesAny(c.Field, patterns))
		worth = append(worth, float32(int(1)<<bit))
	}
	total := func(worth ...float32) string {
		return g.apply("MatMul", g.cast(g.sideBySide(matches...), onnxFloat), g.constant(floatTensor(worth, len(worth), 1)))
	}
	if c.Category.Signed {
		x.add(total(-1, 1), []int{c.At})
		return
	}
	numbers, places := make([]float32, levels), make([]int, levels)
	for level := range levels {
		numbers[level], places[level] = float32(level+1), c.At+level
	}
	x.add(g.cast(g.apply("Equal", total(worth...), g.constant(floatVector(numbers...))), onnxFloat), places)
}

func (g *graph) matchesAny(input string, patterns []string) string {
	match := func(pattern string) string {
		return g.applyWith("RegexFullMatch", stringAttribute("pattern", pattern), input)
	}
	matched := match(patterns[0])
	for _, pattern := range patterns[1:] {
		matched = g.apply("Or", matched, match(pattern))
	}
	return matched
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
