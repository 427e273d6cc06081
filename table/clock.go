package table

import (
	"strings"
	"time"

	"github.com/mostnet/mostnet/internal/units"
)

// Clock is the unit of a time of day or a duration, such as 13:05. Its number counts seconds.
const Clock = units.Clock

// readClock reads 13:05, 1:05:09.5 pm, -36:00:00, 4:09.5, 2 days 01:30:00 or PT1H30M.
func readClock(text string) (reading, bool) {
	if len(text) > 40 {
		return reading{}, false
	}
	seconds, ok := 0.0, false
	if rest, isISO := strings.CutPrefix(text, "PT"); isISO {
		length, err := time.ParseDuration(strings.ToLower(rest))
		seconds, ok = length.Seconds(), err == nil && rest != "0"
	} else if strings.Contains(text, ":") {
		s := dateScanner{rest: strings.ToLower(text)}
		seconds, ok = s.duration()
	}
	isPair := strings.Count(text, ":") == 1 && strings.Trim(text, "0123456789:-") == ""
	return reading{kind: Number, unit: Clock, first: seconds, second: seconds, isPair: isPair}, ok
}

func (s *dateScanner) duration() (seconds float64, ok bool) {
	sign, days := 1.0, 0
	if s.take("-") != "" {
		sign = -1
	}
	start := *s
	lead, digits := s.number()
	if digits > 0 && digits < 6 && s.take(" days", " day") != "" { // the sign is the days' alone, as Python writes it
		days, sign = int(sign)*lead, 1
		s.skipAny(", +")
		start = *s
		lead, digits = s.number()
	}
	minutes, ok := s.sixtieths()
	if !ok || digits == 0 || digits > 3 {
		return 0, false
	}
	whole, hasSeconds := s.sixtieths()
	fraction, hasFraction := s.fraction()
	switch {
	case s.rest != "": // am or pm, but no zone, which would make 10:00-11:00 a time
		seconds, ok = start.clock()
		return seconds, ok && days == 0 && sign > 0 && strings.Trim(s.rest, " \u202fapm.") == ""
	case hasFraction && !hasSeconds:
		lead, minutes, whole = 0, lead, minutes
	}
	return sign * (float64(days*86400+lead*3600+minutes*60+whole) + fraction), true
}

// mixesClockForms reports 59:30 beside 1:02:10, where the first must be minutes and seconds.
func mixesClockForms(texts []string, readings []reading) bool {
	hasLongPair, longest := false, 0.0
	for code, r := range readings {
		hasLongPair = hasLongPair || r.isPair && r.first > units.Day
		if r.unit == Clock && strings.Count(texts[code], ":") == 2 {
			longest = max(longest, r.first)
		}
	}
	return hasLongPair && longest > 0 && longest <= units.Day
}
