package table

import "math"

// A reading is what one text means. A number can be read with a decimal point or
// a decimal comma, and a date with the day or the month first; a way that the
// text rules out is NaN.
type reading struct {
	first, second      float64
	unit               string
	kind               Kind
	blank              bool
	leadingZero        bool
	doubtful           bool // if both ways are open, custom does not favour the first
	tentative          bool // a number only if its column bears that out, as with 90 hp or 12K
	isPair             bool // a time in two parts, read as hours and minutes
	hasZone, hasOffset bool // a date's time names its zone; that is not UTC
}

// readText reads a text that has no padding.
func readText(text string) reading {
	if text == "" || isMarker(text) {
		return reading{first: math.NaN(), second: math.NaN(), blank: text == ""}
	}
	number, isNumber := readNumber(text)
	if isNumber && !number.tentative {
		return number
	}
	if r, ok := readDate(text); ok {
		return r
	}
	if r, ok := readClock(text); ok {
		return r
	}
	if r, ok := readCompound(text); ok {
		return r
	}
	if isNumber {
		return number
	}
	return reading{kind: Text}
}

func (r reading) value(chosen way) float64 {
	if math.IsNaN(r.first) || chosen == secondWay && !math.IsNaN(r.second) {
		return r.second
	}
	return r.first
}

func (r reading) evidence() evidence {
	switch {
	case math.IsNaN(r.second):
		return sawFirst
	case math.IsNaN(r.first):
		return sawSecond
	case r.first == r.second:
		return sawBothAlike
	case r.doubtful:
		return sawOpen | sawDoubt
	}
	return sawOpen
}
