package infer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/spelling"
)

// mergedBooleans leaves one level for true and one for false, spelt as the
// commonest pair is. It returns l if that would join nothing but letter cases.
func (l *labels) mergedBooleans() *labels {
	if !feature.AreBooleans(l.levels) {
		return l
	}
	merged := l.merged(func(level string) string {
		if _, truth, ok := spelling.Boolean(level); ok {
			return strconv.Itoa(truth)
		}
		return level
	})
	if len(merged.merged(strings.ToLower).levels) == len(l.merged(strings.ToLower).levels) {
		return l
	}
	written, rows := make([][2]string, len(spelling.Booleans)), make([]int32, len(spelling.Booleans))
	for _, code := range orderBy(l.counts) {
		if pair, truth, ok := spelling.Boolean(l.levels[code]); ok {
			written[pair][truth], rows[pair] = l.levels[code], rows[pair]+l.counts[code]
		}
	}
	for _, pair := range orderBy(rows) {
		for code, level := range merged.levels {
			if _, truth, ok := spelling.Boolean(level); ok && !slices.Contains(written[pair][:], "") {
				merged.levels[code] = written[pair][truth]
			}
		}
	}
	return merged
}
