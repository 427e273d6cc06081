package table

import (
	"strings"
	"sync"
	"time"
	"unicode"
)

// monthNames is English, then German, French, Spanish, Italian, Portuguese, Dutch and the Scandinavian languages.
var monthNames = [12]string{
	"january januar jänner janvier enero gennaio janeiro januari",
	"february februar février fevrier febrero febbraio fevereiro februari",
	"march märz maerz mrz mars marzo março maart mrt marts",
	"april avril abril aprile",
	"may mai mayo maggio maio mei maj",
	"june juni juin junio giugno junho",
	"july juli juillet julio luglio julho",
	"august août aout agosto augustus augusti",
	"september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro",
	"november novembre noviembre novembro",
	"december dezember décembre decembre diciembre dicembre dezembro desember", //nolint:misspell // French, typed without its accent
}

// months numbers each name, whole or cut short, from 1. One that two months share is 0.
var months = sync.OnceValue(func() map[string]int {
	numbers := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			for end := 3; end <= len(name); end++ {
				if other, taken := numbers[name[:end]]; taken && other != i+1 {
					numbers[name[:end]] = 0
				} else {
					numbers[name[:end]] = i + 1
				}
			}
		}
	}
	return numbers
})

// word is the letters that come next, if there are enough to be a name.
func (s *dateScanner) word() string {
	end := len(s.rest) - len(strings.TrimLeftFunc(s.rest, unicode.IsLower))
	if end < 3 {
		return ""
	}
	return s.rest[:end]
}

func (s *dateScanner) skipWeekday() {
	word := s.word()
	for day := time.Sunday; word != "" && day <= time.Saturday; day++ {
		if name := day.String(); len(word) <= len(name) && strings.EqualFold(name[:len(word)], word) {
			s.rest = strings.TrimLeft(s.rest[len(word):], ",. ")
			return
		}
	}
}

// isPlausibleYear tells a year from a code, as in 4711-01.
func isPlausibleYear(year, digits int) bool { return digits == 4 && year >= 1700 && year < 2200 }

// period reads the whole text as the start of a quarter, a month or an ISO week:
// 2015Q1, Q1 2015, 2015M01, 2015-W01, or with its day, 2015-W01-3.
func (s dateScanner) period() (start time.Time, ok bool) {
	year, yearDigits := s.number()
	s.take("-", " ", "/")
	letter := s.take("q", "m", "w")
	if letter == "" {
		return start, false
	}
	n, digits := s.number()
	weekday := 1
	if yearDigits == 0 && letter == "q" && s.take("-", " ", "/") != "" {
		year, yearDigits = s.number()
	} else if letter == "w" && s.take("-") != "" {
		weekday, _ = s.number()
	}
	if s.rest != "" || !isPlausibleYear(year, yearDigits) || digits > 2 || n < 1 || weekday < 1 || weekday > 7 {
		return start, false
	}
	if letter == "w" {
		fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // always in week 1
		start = fourth.AddDate(0, 0, 7*(n-1)+weekday-1-(int(fourth.Weekday())+6)%7)
		_, week := start.ISOWeek()
		return start, week == n
	}
	if letter == "q" {
		n = 3*n - 2
	}
	return time.Date(year, time.Month(n), 1, 0, 0, 0, 0, time.UTC), n <= 12
}
