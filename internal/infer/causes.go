package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/resample"
)

// witnesses are the ordinary inputs that relate to a target. They are the only
// evidence of whether a column that all but equals the target is its cause or
// its outcome.
type witnesses struct {
	target  *variable
	rows    []int32
	related []*variable
}

func newWitnesses(target *variable, others []*variable, rows []int32) witnesses {
	const most = 8
	w, isRelated := witnesses{target: target, rows: rows}, relatedTo(target, len(others), rows)
	for _, v := range others {
		if len(w.related) < most && isRelated(v) {
			w.related = append(w.related, v)
		}
	}
	return w
}

// showOutcome reports whether the suspect seems to be made from the target.
// Where the witnesses cannot tell, an exact tie is taken for a formula in the
// sheet, and a noisy one for a measurement.
func (w witnesses) showOutcome(suspect *variable, exact bool) bool {
	switch {
	case len(w.related) == 0:
		return false // it is the whole cause
	case suspect.labels != nil:
		return true
	case !exact && w.addTo(suspect):
		return false
	}
	return w.addUp(suspect) || exact && !w.echo(suspect)
}

// addTo reports whether the witnesses explain some of what the suspect leaves of
// the target. They could not, were the suspect only a copy of it.
func (w witnesses) addTo(suspect *variable) bool {
	fit := newRoughFit(w.target, nil, w.rows)
	fit.addCurve(suspect)
	return fit.improvesWith(func() { fit.addInputs(w.related) })
}

// addUp reports whether two witnesses are separate causes of the suspect: at a
// given value of it, more of one goes with less of the other. Mere effects of
// the suspect are then unrelated, or go together.
func (w witnesses) addUp(suspect *variable) bool {
	whole := newRoughFit(suspect, nil, w.rows).residual
	var earlier [][]float64
	for _, v := range w.related {
		share := floats.SubTo(make([]float64, len(whole)), whole, newRoughFit(suspect, []*variable{v}, w.rows).residual)
		given := newRoughFit(&variable{numbers: share}, nil, resample.AllRows(len(share)))
		given.addPowers(whole, 5)
		if slices.ContainsFunc(earlier, func(other []float64) bool {
			return stat.Correlation(given.residual, other, nil) < -4/math.Sqrt(float64(len(share)))
		}) {
			return true
		}
		earlier = append(earlier, given.residual)
	}
	return false
}

// echo reports whether a witness looks like the suspect plus noise of its own,
// and not the reverse. Noise is independent of a cause, but not of an effect,
// unless both are normally distributed.
func (w witnesses) echo(suspect *variable) bool {
	const margin = 2 // in standard scores
	if direction(suspect.numbers) != 0 {
		return false // it may only number the rows of a sorted file
	}
	source := suspect
	if w.target.labels == nil {
		source = w.target // which the suspect equals, but for a change of scale that would distort the noise
	}
	noiseDependsOn := func(cause, effect *variable) float64 {
		noise := &variable{numbers: newRoughFit(effect, []*variable{cause}, w.rows).residual}
		return max(0, dependence(noise.bins(resample.AllRows(len(w.rows))), cause.bins(w.rows)))
	}
	followsWithinClasses := func(v *variable) bool {
		fit := newRoughFit(v, []*variable{w.target}, w.rows)
		return fit.improvesWith(func() { fit.addInputs([]*variable{suspect}) })
	}
	return slices.ContainsFunc(w.related, func(v *variable) bool {
		return v.labels == nil && noiseDependsOn(v, source) > noiseDependsOn(source, v)+margin &&
			(source == w.target || followsWithinClasses(v))
	})
}
