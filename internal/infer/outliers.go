package infer

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/totals"
	"github.com/mostnet/mostnet/internal/words"
)

// skipTotal skips a last row whose target is the sum of all the others.
func skipTotal(f *frame, out *findings, target *variable, skip []bool) {
	last := len(skip) - 1
	if target.labels != nil || target.override.keep || last < fewestForEvidence || skip[last] {
		return
	}
	isNearly := func(y float64) bool { return 3*math.Abs(y) >= math.Abs(target.numbers[last]) }
	if math.Abs(totals.Excess(target.numbers)) < 1e-4 && !slices.ContainsFunc(target.numbers[:last], isNearly) {
		skip[last] = true
		out.notef("Skipped line %d, a row of totals: its %s is the sum of all the others.", f.table.Line(last), words.Quote(target.Name))
	}
}

// checkOutliers looks for values of a numeric target that stand far apart from
// all the rest. A heavy tail has no such gap, as it thins out by degrees.
func checkOutliers(f *frame, out *findings) error {
	const farOut, beyondDoubt = 3, 100 // in widths of the range of the ordinary values
	for _, v := range f.targets {
		if v.labels != nil || v.override.keep || f.rows < 2*fewestForEvidence {
			continue
		}
		outliers, low, high := splitOffTails(f, v.numbers)
		gap, nines := math.Inf(1), true
		for _, row := range outliers {
			y := v.numbers[row]
			gap, nines = min(gap, max(low-y, y-high)/(high-low)), nines && isAllNines(y)
		}
		if len(outliers) == 0 || gap < farOut || !nines && len(outliers) > max(1, f.rows/200) {
			continue
		}
		found := fmt.Sprintf("the target %s is %s on line %d", words.Quote(v.Name), words.Quote(v.cells.Text(outliers[0])), f.table.Line(outliers[0]))
		if len(outliers) > 1 {
			found += " and as far out in " + words.Counted(len(outliers)-1, "more row")
		}
		found += fmt.Sprintf(", while every other value is between %.6g and %.6g", low, high)
		if nines || gap > beyondDoubt && f.rows >= 10*fewestForEvidence {
			return f.errorf("%s; correct it, or make it blank to skip the row (Columns.Keep %s uses it as it is)", found, words.Quote(v.Name))
		}
		out.warnf("One or a few rows may decide the fit and the score: %s. If that is a slip, correct it or make it blank.", found)
	}
	return nil
}

// splitOffTails lists the rows that lie over ten interquartile ranges beyond the quartiles, and gives the range of the rest.
func splitOffTails(f *frame, values []float64) (far []int, low, high float64) {
	sorted := slices.Sorted(slices.Values(resample.Gather(values, f.sample)))
	lower, upper := quantile(sorted, 0.25), quantile(sorted, 0.75)
	low, high = lower, upper
	for row, y := range values {
		if reach := 10 * (upper - lower); reach > 0 && (y < lower-reach || y > upper+reach) {
			far = append(far, row)
		} else {
			low, high = min(low, y), max(high, y)
		}
	}
	return far, low, high
}

// isAllNines reports the numbers that stand for "no value", such as -999 and 9999.9.
func isAllNines(x float64) bool {
	return math.Abs(x) >= 99 && strings.Trim(strconv.FormatFloat(x, 'f', -1, 64), "-.9") == ""
}
