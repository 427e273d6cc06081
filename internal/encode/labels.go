package encode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// labels is a column read as categories.
type labels struct {
	partition
	levels    []string // each set's spelling
	markers   int      // once sorted, how many of the first levels are markers
	exactCase bool
}

func newLabels(codes []int32, levels []string) *labels {
	l := &labels{partition: partition{codes: codes}, levels: levels}
	l.recount(len(levels))
	return l
}

// merged joins the levels that share a key, under their commonest spelling.
// Levels whose key is "" become blanks.
func (l *labels) merged(key func(level string) string) *labels {
	var levels []string
	var commonest []int32
	newCode, byKey := make([]int32, len(l.levels)), make(map[string]int32, len(l.levels))
	for old, level := range l.levels {
		k, n := key(level), l.counts[old]
		code, seen := byKey[k]
		switch {
		case k == "" || n == 0:
			code = -1
		case !seen:
			code = int32(len(levels))
			byKey[k], levels, commonest = code, append(levels, level), append(commonest, n)
		case n > commonest[code] || n == commonest[code] && level > levels[code]:
			levels[code], commonest[code] = level, n
		}
		newCode[old] = code
	}
	if len(levels) == len(l.levels) {
		return l
	}
	return l.recoded(newCode, levels)
}

func (l *labels) recoded(newCode []int32, levels []string) *labels {
	codes := make([]int32, len(l.codes))
	for row, code := range l.codes {
		if codes[row] = -1; code >= 0 {
			codes[row] = newCode[code]
		}
	}
	recoded := newLabels(codes, levels)
	recoded.exactCase = l.exactCase
	return recoded
}

// sorted renumbers the levels in natural order.
func (l *labels) sorted() *labels {
	levels := slices.SortedFunc(slices.Values(l.levels), compareLabels)
	newCode := make([]int32, len(levels))
	for old, level := range l.levels {
		position, _ := slices.BinarySearchFunc(levels, level, compareLabels)
		newCode[old] = int32(position)
	}
	sorted := l.recoded(newCode, levels)
	for sorted.markers < len(levels) && isMarker(levels[sorted.markers]) {
		sorted.markers++
	}
	return sorted
}

// foldCase treats spellings that differ only in letter case as one level,
// unless case carries meaning, as in the genotypes AA, Aa and aa. That takes
// short labels, and either nothing else to tell them apart or a witness: a
// column whose values go with the spelling.
func (l *labels) foldCase(sample []int32, witnesses func() []*variable) *labels {
	const longestCode = 3
	folded := l.merged(strings.ToLower)
	if folded == l || slices.ContainsFunc(l.levels, func(level string) bool {
		return utf8.RuneCountInString(level) > longestCode
	}) {
		return folded
	}
	if len(folded.levels) > 1 && !l.spellingMatters(folded, sample, witnesses()) {
		return folded
	}
	l.exactCase = true
	return l
}

func (l *labels) spellingMatters(folded *labels, sample []int32, witnesses []*variable) bool {
	rowsOf := make([][]int32, len(folded.levels))
	for _, row := range sample {
		if code := folded.codes[row]; code >= 0 {
			rowsOf[code] = append(rowsOf[code], row)
		}
	}
	spelling := &variable{labels: l}
	return slices.ContainsFunc(rowsOf, func(rows []int32) bool {
		return len(rows) >= fewestForEvidence && anyRelated(spelling, witnesses, rows)
	})
}

// isMarker reports the ways in which programs write "no value". Words that
// people choose, such as None and unknown, are not among them.
func isMarker(label string) bool {
	switch strings.ToLower(label) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", `\n`:
		return true
	}
	return false
}

func foldedUnlessMarker(label string) string {
	if isMarker(label) && label != "NA" {
		return ""
	}
	return strings.ToLower(label)
}

// compareLabels is the natural order: markers, then numbers by value, then
// text without regard to case and with runs of digits by value (a2 before a10).
// Markers lead so that a level's place does not depend on how blanks are written.
func compareLabels(a, b string) int {
	rank := func(label string) (int, float64) {
		if isMarker(label) {
			return 0, 0
		}
		if x, err := strconv.ParseFloat(label, 64); err == nil {
			return 1, x
		}
		return 2, 0
	}
	rankA, x := rank(a)
	rankB, y := rank(b)
	return cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(x, y),
		compareText(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
}

func compareText(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		order := cmp.Compare(a[0], b[0])
		if len(restA) < len(a) && len(restB) < len(b) {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order, a, b = cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)), restA, restB
		} else {
			a, b = a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

const digits = "0123456789"
