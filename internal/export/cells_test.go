package export

import (
	"math"
	"strings"
	"testing"
	"unicode"

	"github.com/mostnet/mostnet/table"
)

func TestEveryMarkerIsMissingToPredict(t *testing.T) {
	for _, marker := range new(plan).Markers() {
		if values, err := table.Texts("cell", []string{marker}).Numbers(); err != nil || !math.IsNaN(values[0]) {
			t.Errorf("%q is read as %v, %v", marker, values, err)
		}
	}
}

func TestPaddingIsWhatPredictTrims(t *testing.T) {
	for r := range rune(0x10000) {
		if !unicode.In(r, unicode.Z, unicode.Cc, unicode.Cf) {
			continue
		}
		_, levels := table.Texts("cell", []string{string(r) + "a" + string(r)}).Labels()
		if trimmed := levels[0] == "a"; trimmed != strings.ContainsRune(new(plan).Padding(), r) {
			t.Errorf("%U: predict trims it: %v, but exports do the opposite", r, trimmed)
		}
	}
}
