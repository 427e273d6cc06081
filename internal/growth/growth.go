// Package growth holds the two constructive methods that the MOST papers
// compare themselves with: Dynamic Node Creation and Cascade-Correlation.
//
// Both were made for noiseless problems, and grow until the training rows are
// learnt. Given validation rows, they keep the size that did best on those.
package growth

// patience is how many units in a row may be added, without lowering the
// validation loss, before growth ends.
const patience = 5

// A record is the lowest validation loss so far, and the size that had it.
type record struct {
	loss  float64
	units int
}

// brokenBy reports whether the loss is the lowest yet, and if so notes it. A
// larger network must gain a hundredth.
func (r *record) brokenBy(loss float64, units int) bool {
	if !(loss < r.loss) || units > r.units && loss > 0.99*r.loss {
		return false
	}
	*r = record{loss, units}
	return true
}

func (r *record) stale(units int) bool { return units-r.units >= patience }
