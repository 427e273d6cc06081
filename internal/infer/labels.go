package infer

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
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

// nearlyAllDifferent reports a column that can only be an identifier or free text.
func (l *labels) nearlyAllDifferent() bool {
	return len(l.levels) >= manyLevels && float64(len(l.levels)) >= nearlyAll*float64(l.filled())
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
	keys := make([]sortKey, len(l.levels))
	for code, level := range l.levels {
		keys[code] = newSortKey(level, int32(code))
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if order := a.compare(b); order != 0 {
			return order
		}
		return strings.Compare(l.levels[a.code], l.levels[b.code])
	})
	levels, newCode := make([]string, len(keys)), make([]int32, len(keys))
	for position, key := range keys {
		levels[position], newCode[key.code] = l.levels[key.code], int32(position)
	}
	sorted := l.recoded(newCode, levels)
	for sorted.markers < len(levels) && feature.IsMarker(levels[sorted.markers]) {
		sorted.markers++
	}
	return sorted
}

func foldedUnlessMarker(label string) string {
	if feature.IsMarker(label) && label != "NA" {
		return ""
	}
	return strings.ToLower(feature.CodeKey(label))
}

// A sortKey puts labels in natural order: markers, then numbers by value, then
// text without regard to case and with runs of digits by value (a2 before a10).
// Markers lead so that a level's place does not depend on how blanks are written.
type sortKey struct {
	value float64 // -Inf for a marker, and +Inf for text
	text  string
	code  int32
}

func newSortKey(label string, code int32) sortKey {
	if feature.IsMarker(label) {
		return sortKey{value: math.Inf(-1), code: code}
	}
	if strings.IndexByte(digits+"+-.", label[0]) >= 0 {
		if x, err := strconv.ParseFloat(label, 64); err == nil && !math.IsNaN(x-x) {
			return sortKey{value: x, code: code}
		}
	}
	text := make([]byte, 0, 64)
	for rest := strings.ToLower(label); rest != ""; {
		after := strings.TrimLeft(rest, digits)
		if len(after) == len(rest) {
			text, after = append(text, rest[0]), rest[1:]
		} else { // led by its length, a longer number sorts later
			number := strings.TrimLeft(rest[:len(rest)-len(after)], "0")
			text = append(append(text, '0', byte(min(len(number), math.MaxUint8))), number...)
		}
		rest = after
	}
	return sortKey{value: math.Inf(1), text: string(text), code: code}
}

func (a sortKey) compare(b sortKey) int {
	return cmp.Or(cmp.Compare(a.value, b.value), strings.Compare(a.text, b.text))
}

const digits = "0123456789"
