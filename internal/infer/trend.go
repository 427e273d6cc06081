package infer

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/words"
)

// dropPassingTrend takes the time's value from the inputs unless the past shows
// that the latest level lasts. A network would use it to learn that level, and
// carry a passing one into every prediction. Beside another date it stays, as
// the time between the two may matter.
func dropPassingTrend(f *frame, time *variable) {
	others := f.where(func(v *variable) bool { return v.isInput() && v != time })
	asked := time.override.keep && time.override.option != "Columns.Like"
	if !ablation.On("drop-trend") || asked || !time.isInput() || len(others) == 0 || len(f.targets) == 0 ||
		len(f.sample) < 5*fewestForEvidence || slices.ContainsFunc(others, func(v *variable) bool { return v.Role == feature.Date }) ||
		slices.ContainsFunc(f.targets, func(target *variable) bool { return newRoughFit(target, others, f.sample).persists(time.numbers) }) {
		return
	}
	const why = "no trend is used, as recent levels were no guide to later ones"
	if !time.isCalendar() {
		time.leaveOut("it orders the folds; " + why)
		return
	}
	time.noTrend = true
	time.Reason = "dates, used as " + listUses("the order of the folds", time.periods) + "; " + why + " (Columns.Keep overrides)"
}

// noteAgeingDates names the dates that are facts about each row, and will soon be later than any seen.
func noteAgeingDates(f *frame, out *findings) {
	for _, v := range f.inputs() {
		if v.isCalendar() && !v.isSnapshot && !v.isTime && !v.looksLikeBirths() {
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
