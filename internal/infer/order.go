package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/words"
)

// findOrder picks the column, if any, that says when each row happened.
// Individuals are the sets of rows that a repeating identifier makes, or nil.
func (a *analyser) findOrder(individuals *partition) *variable {
	var best *variable
	bestEvidence := 0
	for _, v := range a.currentInputs() {
		if evidence := a.evidenceOfOrder(v, individuals); evidence > bestEvidence {
			best, bestEvidence = v, evidence
		}
	}
	return best
}

// evidenceOfOrder is 0 for a column that is no time order, and higher the surer that it is one.
func (a *analyser) evidenceOfOrder(v *variable, individuals *partition) int {
	named := splitName(v.Name)
	isDate := v.Role == feature.Date
	if v.labels != nil || v.Missing > a.Rows/10 || named.has(birthWords) {
		return 0
	}
	if !isDate && !v.counter && !named.calendar() && !isUnixTime(v, named) {
		if individuals == nil && a.isClock(v, named) {
			return 1
		}
		return 0
	}
	moments := distinctSorted(v.numbers)
	if len(moments) < 3 {
		return 0
	}
	sorted := direction(v.numbers) != 0
	panel := individuals != nil && !isFixedWithin(v.numbers, *individuals)
	if !isDate {
		// A number is a time only if the file follows it, and not when it is all there is to learn from.
		panel = panel && isUniqueWithin(v.numbers, *individuals)
		if !sorted && !panel || len(a.currentInputs()) == 1 || v.counter && !a.driftsAlong(v, v) {
			return 0
		}
	}
	switch {
	case panel && isDate:
		return 6
	case panel:
		return 5
	case !isDate:
		return 1
	case sorted:
		return 4
	case individuals != nil:
		return 0 // a fact about each individual, and grouping already keeps those apart
	case named.has(traitDateWords) || a.isOutlived(v):
		return 0
	case isRegular(moments) && (partitionNumbers(v.numbers).ofOneSize() || anyRelated(v, a.targets, a.sample)):
		return 3
	case !v.looksLikeBirths() && a.driftsAlong(v, nil):
		return 2
	}
	return 0
}

// isClock reports a number such as elapsed seconds: it is sorted and named as a
// time, and the target drifts along it in a way that no smooth curve follows.
// Under other names, the order of the rows is judged by wandersDownTheFile.
func (a *analyser) isClock(v *variable, named name) bool {
	return len(named) <= 2 && named.has(clockWords) && direction(v.numbers) != 0 && !a.repeatsOften(v) &&
		len(a.currentInputs()) > 1 && a.driftsAlong(v, v)
}

func (a *analyser) repeatsOften(v *variable) bool {
	return 2*len(partitionNumbers(resample.Gather(v.numbers, a.sample)).counts) < len(a.sample)
}

// isOutlived reports a date that another follows in nearly every row, by a time
// that has little to do with it: a sign-up beside a last visit. The rows were then
// recorded long after it, and it is only a fact about each.
func (a *analyser) isOutlived(v *variable) bool {
	return slices.ContainsFunc(a.variables, func(other *variable) bool {
		if other == v || other.Role != feature.Date || other.Missing > a.Rows/2 {
			return false
		}
		earlier := 0
		for _, row := range a.sample {
			if other.numbers[row] < v.numbers[row] {
				earlier++
			}
		}
		return earlier < len(a.sample)/20 && rankCorrelation(v, other, a.sample) < 0.5
	})
}

// wandersDownTheFile reports whether the rows are a log with no clock: both an
// input and what the inputs leave of a numeric target move like random walks, so
// a network could look the target up from neighbouring rows.
func (a *analyser) wandersDownTheFile() bool {
	inputs := a.currentInputs()
	places := func(v *variable) bool {
		if v.labels != nil {
			return false
		}
		x := standardised(resample.Gather(v.numbers, a.sample))
		return len(x) > 1 && serialCorrelation(x) > 0.9 && (wanders(x) || direction(x) != 0 && !a.repeatsOften(v))
	}
	return slices.ContainsFunc(a.targets, func(target *variable) bool {
		return target.labels == nil && direction(target.numbers) == 0 && slices.ContainsFunc(inputs, places) &&
			wanders(newRoughFit(target, inputs, a.sample).residual)
	})
}

// isUnixTime reports seconds or milliseconds since 1970, between 2001 and 2096, under a name such as time.
func isUnixTime(v *variable, named name) bool {
	within := func(unit float64) bool { return v.lowest >= 1e9*unit && v.highest < 4e9*unit }
	return named.has([]string{"time", "ts", "at"}) && (within(1) || within(1000))
}

// looksLikeBirths reports dates that are named so, or are spread over a generation in no order.
func (v *variable) looksLikeBirths() bool {
	return splitName(v.Name).has(birthWords) ||
		v.highest-v.lowest > 25*feature.Year && direction(v.numbers) == 0 && !isRegular(distinctSorted(v.numbers))
}

// driftsAlong reports whether rows close in time share an error that the inputs,
// and a smooth curve in one of them if given, do not account for.
func (a *analyser) driftsAlong(time, curve *variable) bool {
	others := a.where(func(v *variable) bool { return v.isInput() && v.Role != feature.Date && v != time })
	return slices.ContainsFunc(a.targets, func(target *variable) bool {
		fit := newRoughFit(target, others, a.sample)
		if curve != nil {
			fit.addCurve(curve)
		}
		return fit.drifts(time.numbers)
	})
}

// dropPassingTrend takes the time's value from the inputs unless the past shows
// that the latest level lasts. A network would use it to learn that level, and
// carry a passing one into every prediction. Beside another date it stays, as
// the time between the two may matter.
func (a *analyser) dropPassingTrend(time *variable) {
	others := a.where(func(v *variable) bool { return v.isInput() && v != time })
	asked := time.wish.keep && time.wish.flag != "--like"
	if asked || !time.isInput() || len(others) == 0 || len(a.targets) == 0 || len(a.sample) < 5*fewestForEvidence ||
		slices.ContainsFunc(others, func(v *variable) bool { return v.Role == feature.Date }) ||
		slices.ContainsFunc(a.targets, func(target *variable) bool { return newRoughFit(target, others, a.sample).persists(time.numbers) }) {
		return
	}
	const why = "no trend is used, as recent levels were no guide to later ones"
	if time.Role != feature.Date {
		time.leaveOut("it orders the folds; " + why)
		return
	}
	time.noTrend = true
	time.Reason = "dates, used as " + listUses("the order of the folds", time.periods) + "; " + why + " (--keep overrides)"
}

// followTrend lets the model carry the time's trend on, as the folds do, if that
// is better than holding it. Dates that move with the time go the same way, and
// all carry on if the time between them matters.
func (a *analyser) followTrend(time *variable) {
	if !time.isInput() || time.noTrend {
		return
	}
	moving := a.where(func(v *variable) bool {
		return v == time || v.Role == feature.Date && rankCorrelation(v, time, a.sample) > closeCorrelation
	})
	others := a.where(func(v *variable) bool { return v.isInput() && !slices.Contains(moving, v) })
	carriesOn := slices.ContainsFunc(a.targets, func(target *variable) bool {
		return newRoughFit(target, others, a.sample).keepsRising(time.numbers)
	}) || slices.ContainsFunc(moving, func(v *variable) bool {
		between := &variable{numbers: floats.SubTo(make([]float64, a.Rows), v.numbers, time.numbers)}
		return anyRelated(between, a.targets, a.sample)
	})
	for _, v := range moving {
		v.isTime, v.carriesOn = true, carriesOn
	}
	if carriesOn {
		a.notef("The trend in %s is carried on past the training rows, for as long again as they cover.", words.Quote(time.Name))
	}
}

// noteAgeingDates names the dates that are facts about each row, and will soon be later than any seen.
func (a *analyser) noteAgeingDates() {
	for _, v := range a.currentInputs() {
		if v.Role == feature.Date && !v.isTime && !v.looksLikeBirths() {
			a.notef("%s is used as a calendar date, and later dates count as the last one seen, so the model will go stale. "+
				"If what matters is how long ago it was, give that as a number of days instead; otherwise train afresh on each export.",
				words.Quote(v.Name))
		}
	}
}

// direction is 1 when the values rise down the file, -1 when they fall, and
// otherwise 0. One step in twenty may go the other way, as in joined exports.
func direction(values []float64) int {
	rises, falls, previous := 0, 0, math.NaN()
	for _, x := range values {
		switch {
		case math.IsNaN(x):
			continue
		case x > previous:
			rises++
		case x < previous:
			falls++
		}
		previous = x
	}
	switch {
	case rises > 19*falls:
		return 1
	case falls > 19*rises:
		return -1
	}
	return 0
}

func isFixedWithin(values []float64, sets partition) bool {
	_, fixed := valuePerSet(values, sets)
	return fixed
}

// isUniqueWithin reports whether no set has a value twice, as when each individual has a row a month.
func isUniqueWithin(values []float64, sets partition) bool {
	both := partitionBy(len(values), func(row int) uint64 { return mix(numberKey(values[row])) + uint64(sets.codes[row]) })
	return float64(len(both.counts)) >= nearlyAll*float64(len(values))
}

// distinctSorted lists the values that occur, ascending.
func distinctSorted(values []float64) []float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// gaps lists the steps between successive moments, from shortest to longest.
func gaps(moments []float64) []float64 {
	steps := make([]float64, 0, len(moments))
	for i := 1; i < len(moments); i++ {
		steps = append(steps, moments[i]-moments[i-1])
	}
	slices.Sort(steps)
	return steps
}

// isRegular reports moments that mostly come at one interval, such as working days or months.
func isRegular(moments []float64) bool {
	steps := gaps(moments)
	usual, near := steps[len(steps)/2], 0
	for _, step := range steps {
		if math.Abs(step-usual) <= 0.15*usual {
			near++
		}
	}
	return 4*near >= 3*len(steps)
}

// cycles lists the periods that the dates cover twice and sample at least three times each.
func cycles(times []float64) []float64 {
	moments := distinctSorted(times)
	if len(moments) < 2 {
		return nil
	}
	steps := gaps(moments)
	step := steps[len(steps)/2]
	span := moments[len(moments)-1] - moments[0] + step
	var periods []float64
	for _, period := range []float64{feature.Day, feature.Week, feature.Year} {
		if span >= 1.98*period && step <= period/3 {
			periods = append(periods, period)
		}
	}
	return periods
}
