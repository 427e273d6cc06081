package infer

import (
	"cmp"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/words"
)

// Limits, each far above real use. Past one, a table is refused at once.
const (
	MaxValues = 1 << 32 // rows times network inputs: 16 GiB when encoded
)

// checkSize fixes the list of inputs, and refuses a table with none or too many.
func (a *analyser) checkSize() error {
	a.inputs = a.currentInputs()
	if len(a.targets) == 0 {
		return nil
	}
	if len(a.inputs) == 0 {
		for _, v := range a.variables {
			if v.Role == feature.Ignored || v.Role == feature.Group {
				return a.errorf("no column is left to predict from; %s is left out: %s", words.Quote(v.Name), v.Reason)
			}
		}
		return a.errorf("there is no column to predict from, only the target")
	}
	width := func(v *variable) int { return v.outline(a.literal).Width() }
	total := 0
	for _, v := range a.inputs {
		total += width(v)
	}
	if total <= feature.MaxInputs && int64(total)*int64(a.Rows) <= MaxValues {
		return nil
	}
	widest := slices.MaxFunc(a.inputs, func(x, y *variable) int { return cmp.Compare(width(x), width(y)) })
	return a.errorf("%d rows of %d network inputs are past the limits of %d inputs and %d values; "+
		"leave out columns with --ignore (%s makes the most inputs, %d)",
		a.Rows, total, feature.MaxInputs, int64(MaxValues), words.Quote(widest.Name), width(widest))
}
