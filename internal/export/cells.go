package export

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/spelling"
	"github.com/mostnet/mostnet/internal/units"
	"github.com/mostnet/mostnet/table"
)

// This file says how exports read cells. They accept part of what package table
// does, read it the same way, and refuse the rest.

// A label is a category's cell as it is looked up: without padding and, unless case is
// exact, in lower case.
type label struct {
	Text  string
	Level int
}

// noLevel is the level of a label that makes every input 0.
const noLevel = -1

// spellings lists a category's levels, its pooled labels and its synonyms.
// A label with accents is listed decomposed too, for formats that cannot normalise text.
func spellings(c *feature.Category) []label {
	if c == nil {
		return nil
	}
	var list []label
	seen := map[string]bool{}
	add := func(text string, level int) {
		if !seen[text] {
			seen[text], list = true, append(list, label{text, level})
		}
	}
	for level, text := range slices.Concat(c.Levels, c.Pooled) {
		if level >= len(c.Levels) {
			level = noLevel
		}
		if !c.ExactCase {
			text = strings.ToLower(text)
		}
		add(text, level)
	}
	synonyms := c.Synonyms()
	for _, text := range slices.Sorted(maps.Keys(synonyms)) {
		add(text, synonyms[text])
	}
	for _, composed := range slices.Clone(list) {
		add(norm.NFD.String(composed.Text), composed.Level)
	}
	return list
}

// LevelSpellings leaves out the pooled labels, which only notes tell from unseen ones.
func (c *column) LevelSpellings() []label {
	return slices.DeleteFunc(slices.Clone(c.Spellings), func(s label) bool { return s.Level == noLevel })
}

// capitals maps each letter that has other cases to the letters whose lower case it is.
func capitals() map[rune][]rune {
	found := map[rune][]rune{}
	for _, span := range unicode.CaseRanges {
		for capital := rune(span.Lo); capital <= rune(span.Hi); capital++ {
			if lower := unicode.ToLower(capital); lower != capital {
				found[lower] = append(found[lower], capital)
			}
		}
	}
	return found
}

// Padding is the characters that are trimmed from a cell.
func (*plan) Padding() string { return spelling.Padding }

// Markers is the texts, in lower case, that stand for a missing number or date.
func (*plan) Markers() []string { return append([]string{""}, spelling.Markers...) }

// Booleans is the texts, in lower case, that stand for 0 or 1 in a column that held nothing else.
func (*plan) Booleans(truth int) []string {
	return each(spelling.Booleans, func(words [2]string) string { return words[truth] })
}

// ForeignSigns is the signs of NumberPattern that do not mean the column's unit.
func (c *column) ForeignSigns() string {
	return strings.Map(func(sign rune) rune {
		if units.Same(string(sign), c.Number.UnitFor(string(sign))) {
			return -1
		}
		return sign
	}, "$€£¥%")
}

// IsClock reports whether the column's numbers are seconds, written like 13:05.
func (c *column) IsClock() bool { return c.Number.Unit == table.Clock }

// ClockPattern matches a time of day or a duration. Its groups are the hours, minutes and seconds.
func (*plan) ClockPattern() string {
	return `([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,9})?))?`
}

// NumberPattern matches the numbers that mean the same in any file, such as
// -1.5e3, $1,234.50 and 12.5%. Removing its signs and commas leaves a plain number.
// Python and JavaScript read these patterns alike.
func (*plan) NumberPattern() string {
	const plain, grouped = `(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?`, `[1-9][0-9]{0,2}(?:,[0-9]{3})+\.[0-9]+`
	return `[+-]?(?:[$€£¥](?!.*%))?(?:` + plain + `|` + grouped + `)%?`
}

// DatePattern matches an ISO 8601 date. Its groups are the year, month, day,
// hour, minute and second, and the zone's signed hours and its minutes.
func (*plan) DatePattern() string {
	const (
		day   = `([1-9][0-9]{3})-([0-9]{2})-([0-9]{2})`
		clock = `([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,9})?))?`
		zone  = `Z|([+-](?:0[0-9]|1[0-4]))(?::?([0-5][0-9]))?`
	)
	return day + `(?:[T ]` + clock + `(?:` + zone + `)?)?`
}
