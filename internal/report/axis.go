package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
)

type axis struct {
	Title string
	Ticks []tick
	over  model.Range
	log   bool
}

type tick struct {
	At   float64 // in percent, from the axis's low end
	Text string
}

const mostTicks = 6

func (a *axis) share(value float64) float64 {
	if a.log {
		value = math.Log(value)
	}
	return a.over.Share(value)
}

func (a *axis) tick(value float64, text string) {
	const slack = 1e-6
	if share := a.share(value); share > -slack && share < 1+slack {
		a.Ticks = append(a.Ticks, tick{position(share), text})
	}
}

// padded leaves a margin around a range, and gives a single value some room.
func padded(r model.Range, share float64) model.Range {
	if r.Low == r.High {
		room := cmp.Or(math.Abs(r.Low)/10, 1)
		return model.Range{Low: r.Low - room, High: r.High + room}
	}
	return model.Range{Low: r.At(-share), High: r.At(1 + share)}
}

// roundStep is 1, 2 or 5 times a power of ten, and fits at most mostTicks times into r.
func roundStep(r model.Range) float64 {
	least := r.High/mostTicks - r.Low/mostTicks
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power > least {
			return multiple * power
		}
	}
	return 10 * power
}

func steppedAxis(title string, over model.Range, step float64, write func(value, step float64) string) axis {
	a := axis{Title: title, over: over}
	first := math.Floor(over.Low / step)
	for i := range mostTicks + 2 {
		value := (first + float64(i)) * step
		a.tick(value, write(value, step))
	}
	a.Ticks = slices.Compact(a.Ticks)
	return a
}

// numberAxis counts from a round number, named in the title, when values as
// close as 9,200,000,020 and 9,200,000,040 would not fit as labels.
func numberAxis(title string, over model.Range) axis {
	const longestLabel = 8
	step := roundStep(over)
	a := steppedAxis(title, over, step, briefly)
	if longest(a.Ticks) <= longestLabel || over.Low*over.High <= 0 {
		return a
	}
	coarse := math.Pow(10, math.Ceil(math.Log10(step))+1)
	origin := math.Round(over.At(0.5)/coarse) * coarse
	title = strings.TrimSpace(title + " (counted from " + toStep(origin, min(coarse, math.Abs(origin))) + ")")
	return steppedAxis(title, over, step, func(value, step float64) string { return briefly(math.Round((value-origin)/step)*step, step) })
}

func longest(ticks []tick) int {
	letters := 0
	for _, t := range ticks {
		letters = max(letters, utf8.RuneCountInString(t.Text))
	}
	return letters
}

func percentAxis(title string, over model.Range) axis {
	return steppedAxis(title, over, roundStep(over), func(share, step float64) string { return toStep(100*share, 100*step) + "%" })
}

// shareAxis runs from 0% to 100%.
func shareAxis(title string) axis { return percentAxis(title, model.Range{High: 1}) }

// logAxis needs a positive range.
func logAxis(title string, over model.Range) axis {
	const margin = 0.07
	a := axis{Title: title, log: true, over: padded(model.Range{Low: math.Log(over.Low), High: math.Log(over.High)}, margin)}
	low, high := math.Exp(a.over.Low), math.Exp(a.over.High)
	multiples := []float64{1}
	switch ratio := high / low; {
	case ratio < 5:
		return numberAxis(title, padded(over, margin))
	case ratio < 150:
		multiples = []float64{1, 2, 5}
	case ratio < 2000:
		multiples = []float64{1, 3}
	}
	const maxExponent = 308
	first, last := max(math.Floor(math.Log10(low)), -maxExponent), min(math.Log10(high), maxExponent)
	for exponent := first; exponent <= last; exponent += math.Ceil((last - first) / mostTicks) {
		for _, multiple := range multiples {
			value := multiple * math.Pow(10, exponent)
			a.tick(value, briefly(value, value))
		}
	}
	return a
}

// namedAxis has a band for each name, the one in place i running from i to i+1.
func namedAxis(title string, names []string) axis {
	a := axis{Title: title, over: model.Range{High: float64(len(names))}}
	for i, name := range names {
		a.tick(float64(i)+0.5, name)
	}
	return a
}

// downward turns an axis over, so that a list reads from the top.
func (a axis) downward() axis {
	a.over = model.Range{Low: a.over.High, High: a.over.Low}
	a.Ticks = slices.Clone(a.Ticks)
	for i := range a.Ticks {
		a.Ticks[i].At = position(1 - a.Ticks[i].At/100)
	}
	return a
}

const secondsPerDay = 24 * 60 * 60

// dateAxis takes seconds since 1970.
func dateAxis(title string, over model.Range) axis {
	layout := time.DateOnly
	if over.High-over.Low < 4*secondsPerDay {
		layout = "Jan 2 15:04"
	}
	a := axis{Title: title, over: over}
	for _, share := range []float64{0.1, 0.5, 0.9} {
		a.tick(over.At(share), date(over.At(share), layout))
	}
	return a
}

// cycleAxis covers a day, a week or a year from the start of 1970, as a date's cycles do.
func cycleAxis(period float64) axis {
	title, layout, parts, offset := "Time of year", "Jan", 6, 0.25
	switch {
	case period <= secondsPerDay:
		title, layout, parts, offset = "Time of day", "15:04", 4, 0
	case period <= 7*secondsPerDay:
		title, layout, parts, offset = "Day of the week", "Mon", 7, 0
	}
	a := axis{Title: title, over: model.Range{High: period}}
	for part := range parts {
		seconds := period * (float64(part) + offset) / float64(parts)
		a.tick(seconds, date(seconds, layout))
	}
	return a
}

func date(seconds float64, layout string) string {
	return time.Unix(int64(math.Round(seconds)), 0).UTC().Format(layout)
}

// briefly is toStep, but counts large values in millions.
func briefly(value, step float64) string {
	const million = 1e6
	if size := math.Abs(value); size >= million && size < 1e4*million && step >= million/100 {
		return toStep(value/million, step/million) + "M"
	}
	return toStep(value, step)
}

// toStep writes value with just the digits that tell it from its neighbours a step away.
func toStep(value, step float64) string {
	const slack, float64Digits = 1e-9, 16
	if math.Abs(value) < step*slack {
		return "0"
	}
	place := func(x float64) int { return int(min(max(math.Floor(math.Log10(x)+slack), -400), 400)) }
	if size := math.Abs(value); !(size >= 1e-4 && size < 1e12 && step > 1e-9) {
		return strconv.FormatFloat(value, 'e', min(max(place(size)-place(step), 0), float64Digits), 64)
	}
	whole, decimals, hasDecimals := strings.Cut(strconv.FormatFloat(value, 'f', max(-place(step), 0), 64), ".")
	if units, err := strconv.ParseInt(whole, 10, 64); err == nil && units != 0 {
		whole = words.Thousands(units)
	}
	if hasDecimals {
		return whole + "." + decimals
	}
	return whole
}
