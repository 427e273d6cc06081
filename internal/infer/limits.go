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

// checkSize refuses a table with no inputs or too many.
func checkSize(f *frame) error {
	inputs := f.inputs()
	if len(f.targets) == 0 {
		return nil
	}
	if len(inputs) == 0 {
		var reasons []string
		for _, v := range f.where(func(v *variable) bool { return v.Role != feature.TargetRole }) {
			reasons = append(reasons, words.Quote(v.Name)+": "+v.Reason)
		}
		if reasons != nil {
			return f.errorf("no column is left to predict from, as these are left out: %s", words.Few(reasons))
		}
		return f.errorf("there is no column to predict from, only the target")
	}
	width := func(v *variable) int { return v.outline().Width() }
	total := 0
	for _, v := range inputs {
		total += width(v)
	}
	if total <= feature.MaxInputs && int64(total)*int64(f.rows) <= MaxValues {
		return nil
	}
	widest := slices.MaxFunc(inputs, func(x, y *variable) int { return cmp.Compare(width(x), width(y)) })
	return f.errorf("%d rows of %d network inputs are past the limits of %d inputs and %d values; "+
		"leave out columns with Columns.Ignore (%s makes the most inputs, %d)",
		f.rows, total, feature.MaxInputs, int64(MaxValues), words.Quote(widest.Name), width(widest))
}
