package export

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/spelling"
)

// level numbers a label's level from 1, with 0 for none. It matches by regular
// expression, the only standard operator that can ignore padding, or case without
// a locale. Each match gives one bit of the number, so a thousand levels take ten.
func (x *onnxInputs) level(place feature.Place) string {
	c := x.columns[place.Feature]
	var matches []string
	var worth []float32
	choices := labelPatterns(c)
	for bit := range bits.Len(uint(len(c.Category.Levels))) {
		patterns := groupPatterns(choices, func(level int) bool { return (level+1)>>bit&1 == 1 })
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

type labelPattern struct {
	label
	pattern string
}

// labelPatterns turns each spelling that has a level into an RE2 pattern.
func labelPatterns(c *column) []labelPattern {
	taken := map[string][]int{} // for each number, how many closing zeros its spellings have
	for _, s := range c.Spellings {
		if key := feature.CodeKey(s.Text); key != s.Text {
			taken[key] = append(taken[key], len(s.Text)-len(strings.TrimRight(s.Text, "0")))
		}
	}
	return each(c.Sorted(), func(s label) labelPattern {
		pattern := spellCases(s.Text, c.ExactCase())
		if plainDecimal.MatchString(s.Text) {
			pattern += closingZeros(s.Text, taken[s.Text])
		}
		return labelPattern{s, pattern}
	})
}

// closingZeros matches the zeros that may follow a number, but for the counts that make other labels.
func closingZeros(number string, taken []int) string {
	most := slices.Max(append(taken, 0))
	runs := []string{strings.Repeat("0", most) + "0+"}
	for count := 1; count < most; count++ {
		if !slices.Contains(taken, count) {
			runs = append(runs, strings.Repeat("0", count))
		}
	}
	point := `\.`
	if strings.Contains(number, ".") {
		point = ""
	}
	return "(?:" + point + "(?:" + strings.Join(runs, "|") + "))?"
}

// spellCases lists each letter's cases, since RE2's own folding joins some letters
// that lower case keeps apart.
func spellCases(text string, exactCase bool) string {
	var pattern strings.Builder
	for _, r := range text {
		switch others := capitals()[r]; {
		case r == ' ':
			pattern.WriteString("[ \u00a0]")
		case others != nil && !exactCase:
			pattern.WriteString("[" + string(r) + string(others) + "]")
		default:
			pattern.WriteString(escapeNUL(regexp.QuoteMeta(string(r))))
		}
	}
	return pattern.String()
}

// patternBytes is how much label text one pattern takes. RE2 builds a state for
// each byte, and logs an error for each match once those outgrow its fixed memory.
const patternBytes = 2000

// groupPatterns returns at least one pattern. Together they match the wanted levels, padded.
func groupPatterns(choices []labelPattern, wanted func(level int) bool) []string {
	groups, used := [][]string{nil}, 0
	for _, choice := range choices {
		if !wanted(choice.Level) {
			continue
		}
		size := len(choice.Text)
		if used > 0 && used+size > patternBytes {
			groups, used = append(groups, nil), 0
		}
		last := len(groups) - 1
		groups[last], used = append(groups[last], choice.pattern), used+size
	}
	padding := "[" + escapeNUL(spelling.Padding) + "]*"
	return each(groups, func(group []string) string { return padding + "(?:" + strings.Join(group, "|") + ")" + padding })
}
