package table

import (
	"math"
	"strings"
	"time"
)

// A dateScanner walks over the text of a date, in lower case.
type dateScanner struct {
	rest               string
	hasZone, hasOffset bool // of the time that was read
}

// A datePart is a day, a month or a year.
type datePart struct {
	value, digits int // a month's name has no digits
	after         string
	isEnglish     bool // a month's name
}

// readDate reads a date with an optional time of day and zone. One scanner
// stands in for the hundreds of layouts that time.Parse would have to try.
func readDate(text string) (reading, bool) {
	if len(text) < 6 || len(text) > 60 {
		return reading{}, false
	}
	s := dateScanner{rest: strings.ToLower(text)}
	if len(text) <= len("2015-W01-3") && strings.ContainsAny(s.rest, "qmw") {
		if start, ok := s.period(); ok {
			return reading{kind: Date, first: float64(start.Unix()), second: float64(start.Unix())}, true
		}
	}
	s.skipWeekday()
	var buffer [3]datePart
	parts := buffer[:0]
	for len(parts) < 3 && s.rest != "" {
		if len(parts) == 2 && parts[0].digits*parts[1].digits == 0 {
			s.bringYearForward()
		}
		part, ok := s.part()
		if !ok {
			return reading{}, false
		}
		parts = append(parts, part)
	}
	clock, ok := s.clock()
	if !ok || len(parts) < 2 {
		return reading{}, false
	}
	r := arrange(parts)
	r.kind, r.first, r.second = Date, r.first+clock, r.second+clock
	r.hasZone, r.hasOffset = s.hasZone, s.hasOffset
	return r, !math.IsNaN(r.value(firstWay))
}

// arrange decides which part is the day, the month and the year.
func arrange(parts []datePart) reading {
	sure := func(year, month, day datePart) reading {
		at := midnight(year, month, day)
		return reading{first: at, second: at}
	}
	a, b, firstDay := parts[0], parts[1], datePart{value: 1, digits: 1}
	if len(parts) == 2 {
		switch {
		case isPlausibleYear(a.value, a.digits) && (b.digits == 2 && a.after == "-" || a.after == "年" || b.digits == 0):
			return sure(a, b, firstDay)
		case isPlausibleYear(b.value, b.digits) && (a.digits == 0 || a.digits == 2 && a.after == "/"),
			a.isEnglish && a.after == "-" && b.digits == 2: // Jan-15, as Excel shows a month, but not a code, GEN-15
			return sure(b, a, firstDay)
		}
		return reading{first: math.NaN(), second: math.NaN()}
	}
	c := parts[2]
	alike := a.after == b.after && a.after != ""
	switch {
	case a.digits == 0:
		return sure(c, a, b)
	case a.digits == 4 && (alike || a.after == "年"):
		return sure(a, b, c)
	case b.digits == 0:
		return sure(c, b, a)
	case alike && (c.digits == 4 || a.after == "/" || a.digits == 2 && b.digits == 2): // not a version, 1.2.10
		return reading{first: midnight(c, b, a), second: midnight(c, a, b), doubtful: a.after != "."}
	}
	return reading{first: math.NaN(), second: math.NaN()}
}

// midnight is the start of a day in seconds since 1970, or NaN if there is no such day.
func midnight(year, month, day datePart) float64 {
	if year.digits == 2 { // as time.Parse and POSIX do, 69 is 1969 and 68 is 2068
		year.value = 1969 + (year.value+31)%100
	} else if year.digits != 4 {
		return math.NaN()
	}
	at := time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	if day.digits == 0 || day.digits > 2 || month.digits > 2 || int(at.Month()) != month.value || at.Day() != day.value {
		return math.NaN()
	}
	return float64(at.Unix())
}

// compactDate reads a number such as 20240131 as a date, or gives NaN.
func compactDate(value float64) float64 {
	if value < 1e7 || value >= 1e8 || value != math.Trunc(value) {
		return math.NaN()
	}
	n := int(value)
	return midnight(datePart{value: n / 10000, digits: 4}, datePart{value: n / 100 % 100, digits: 2}, datePart{value: n % 100, digits: 2})
}

func (s *dateScanner) part() (part datePart, ok bool) {
	if part.value, part.digits = s.number(); part.digits == 0 {
		name := s.word()
		if part.value = months()[name]; part.value == 0 {
			return part, false
		}
		part.isEnglish, s.rest = strings.HasPrefix(monthNames[part.value-1], name), s.rest[len(name):]
	} else if s.rest != "" && s.rest[0] >= 'a' {
		s.take("st", "nd", "rd", "th", "er")
	}
	part.after = s.take("-", "/", ".", "年", "月", "日")
	s.skipAny(", ")
	s.take("de ")
	return part, part.digits <= 4
}

// bringYearForward mends the order of C's ctime, in which the time precedes the year: Jan 31 13:05:09 2024.
func (s *dateScanner) bringYearForward() {
	if colon, space := strings.IndexByte(s.rest, ':'), strings.LastIndexByte(s.rest, ' '); colon > 0 && colon < 3 && space == len(s.rest)-5 && space > colon {
		s.rest = s.rest[space+1:] + " " + s.rest[:space]
	}
}

// clock reads the rest of the text as a time of day, in seconds from midnight UTC.
func (s *dateScanner) clock() (seconds float64, ok bool) {
	if s.rest == "" {
		return 0, true
	}
	s.take("t", "at ", ":")
	hour, hourDigits := s.number()
	minute, ok := s.sixtieths()
	if !ok || hourDigits == 0 || hourDigits > 2 || hour > 24 {
		return 0, false
	}
	second, _ := s.sixtieths()
	fraction, _ := s.fraction()
	s.skipAny(" \u202f")
	if half := s.take("am", "pm", "a.m.", "p.m."); half != "" {
		if hour > 12 {
			return 0, false
		}
		if hour %= 12; half[0] == 'p' {
			hour += 12
		}
	}
	s.hasZone = strings.TrimLeft(s.rest, " ") != ""
	offset, ok := s.zone()
	s.hasOffset = offset != 0
	return float64(hour*3600+minute*60+second-offset) + fraction, ok && s.rest == ""
}

// zone reads an optional offset from UTC, in seconds.
func (s *dateScanner) zone() (offset int, ok bool) {
	s.skipAny(" ")
	s.take("z", "utc", "gmt")
	sign := s.take("+", "-")
	if sign == "" {
		return 0, true
	}
	hours, digits := s.number()
	minutes, _ := s.sixtieths()
	if digits == 4 {
		hours, minutes = hours/100, hours%100
	}
	s.take(" utc")
	if offset = hours*3600 + minutes*60; sign == "-" {
		offset = -offset
	}
	return offset, digits > 0 && digits <= 4 && hours <= 14
}

// sixtieths reads a colon and two digits, if they come next.
func (s *dateScanner) sixtieths() (value int, ok bool) {
	if len(s.rest) < 3 || s.rest[0] != ':' || !allDigits(s.rest[1:3]) || s.rest[1:3] > "60" {
		return 0, false
	}
	value, s.rest = int(s.rest[1]-'0')*10+int(s.rest[2]-'0'), s.rest[3:]
	return value, true
}

// fraction reads a decimal mark and up to nine digits, if they come next.
func (s *dateScanner) fraction() (value float64, ok bool) {
	ahead := *s
	if ahead.take(".", ",") == "" {
		return 0, false
	}
	n, digits := ahead.number()
	if digits == 0 || digits > 9 {
		return 0, false
	}
	*s = ahead
	return float64(n) / exactPowers[digits], true
}

func (s *dateScanner) number() (value, digits int) {
	n, digits := scanDigits(s.rest, 0, 0)
	s.rest = s.rest[digits:]
	return int(n), digits
}

// take reads the first of the choices that comes next, and returns it.
func (s *dateScanner) take(choices ...string) string {
	for _, choice := range choices {
		if rest, found := strings.CutPrefix(s.rest, choice); found {
			s.rest = rest
			return choice
		}
	}
	return ""
}

func (s *dateScanner) skipAny(characters string) { s.rest = strings.TrimLeft(s.rest, characters) }
