package infer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/words"
)

// dropPassingTrend takes the time's value from the inputs unless the past shows
// that the latest level lasts. A network would use it to learn that level, and
// carry a passing one into every prediction. Beside another date it stays, as
// the time between the two may matter.
func dropPassingTrend(f *frame, time *variable) {
	others := f.where(func(v *variable) bool { return v.isInput() && v != time })
	asked := time.override.keep && time.override.option != "Columns.Like"
	if !ablation.On("drop-trend") || asked || !time.isInput() || len(others) == 0 || len(f.targets) == 0 || len(f.sample) < 5*fewestForEvidence ||
		slices.ContainsFunc(others, func(v *variable) bool { return v.Role == feature.Date }) ||
		slices.ContainsFunc(f.targets, func(target *variable) bool { return newRoughFit(target, others, f.sample).persists(time.numbers) }) {
		return
	}
	const why = "no trend is used, as recent levels were no guide to later ones"
	if time.Role != feature.Date {
		time.leaveOut("it orders the folds; " + why)
		return
	}
	time.noTrend = true
	time.Reason = "dates, used as " + listUses("the order of the folds", time.periods) + "; " + why + " (Columns.Keep overrides)"
}

// followTrend lets the model carry the time's trend on, as the folds do, if that
// is better than holding it. Dates that move with the time go the same way, and
// all carry on if the time between them matters.
func followTrend(f *frame, out *findings, time *variable) {
	if !time.isInput() || time.noTrend || !ablation.On("follow-trend") {
		return
	}
	moving := f.where(func(v *variable) bool {
		return v == time || v.Role == feature.Date && rankCorrelation(v, time, f.sample) > closeCorrelation
	})
	others := f.where(func(v *variable) bool { return v.isInput() && !slices.Contains(moving, v) })
	carriesOn := slices.ContainsFunc(f.targets, func(target *variable) bool {
		return newRoughFit(target, others, f.sample).keepsRising(time.numbers)
	}) || slices.ContainsFunc(moving, func(v *variable) bool {
		between := &variable{numbers: floats.SubTo(make([]float64, f.rows), v.numbers, time.numbers)}
		return anyRelated(between, f.targets, f.sample)
	})
	for _, v := range moving {
		v.isTime, v.carriesOn = true, carriesOn
	}
	if carriesOn {
		out.notef("The trend in %s is carried on past the training rows, for as long again as they cover.", words.Quote(time.Name))
	}
}

// noteAgeingDates names the dates that are facts about each row, and will soon be later than any seen.
func noteAgeingDates(f *frame, out *findings) {
	for _, v := range f.inputs() {
		if v.Role == feature.Date && !v.isTime && !v.looksLikeBirths() {
			out.notef("%s is used as a calendar date, and later dates count as the last one seen, so the model will go stale. "+
				"If what matters is how long ago it was, give that as a number of days instead; otherwise train afresh on each export.",
				words.Quote(v.Name))
		}
	}
}

// persists reports whether, at most of six moments in the past, the recent level
// of the errors foretold the later ones better than their average until then did.
func (f *roughFit) persists(times []float64) bool {
	inOrder := f.residualInOrder(times)
	tenth, wins, gain := len(inOrder)/10, 0, 0.0
	for now := 3 * tenth; now <= 8*tenth; now += tenth {
		later := stat.Mean(inOrder[now:], nil)
		better := square(later-stat.Mean(inOrder[:now], nil)) - square(later-stat.Mean(inOrder[now-tenth:now], nil))
		if gain += better; better > 0 {
			wins++
		}
	}
	return wins > 3 && gain > 0
}

// keepsRising reports whether the errors have a slope in time and, at most of
// six moments in the past, a line carried on foretold the next fifth of the rows
// better than the same line held at its end. A steady fall counts too.
func (f *roughFit) keepsRising(times []float64) bool {
	y, x := f.residualInOrder(times), slices.Sorted(slices.Values(resample.Gather(times, f.rows)))
	for len(x) > 0 && math.IsNaN(x[0]) {
		x, y = x[1:], y[1:]
	}
	tenth, lead, gain := len(x)/10, 0, 0.0
	if tenth == 0 || math.Abs(stat.Correlation(standardised(x), y, nil)) < 3/math.Sqrt(float64(len(x))) {
		return false
	}
	for now := 3 * tenth; now <= 8*tenth; now += tenth {
		level, slope := stat.LinearRegression(x[:now], y[:now], nil, false)
		then, later := stat.Mean(x[now:now+2*tenth], nil), stat.Mean(y[now:now+2*tenth], nil)
		if x[0] == x[now-1] || x[now-1] == x[now+2*tenth-1] {
			continue
		}
		better := square(later-level-slope*x[now-1]) - square(later-level-slope*then)
		gain, lead = gain+better, lead+cmp.Compare(better, 0)
	}
	return lead > 0 && gain > 0
}
