package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/mostnet/mostnet/internal/spelling"
)

// isMarker reports the ways in which people and programs write "no value".
func isMarker(text string) bool {
	return len(text) <= 14 && !isDigit(text[len(text)-1]) && slices.Contains(spelling.Markers, strings.ToLower(text))
}

// readNumber reads a number with any usual dress: a sign before or after it,
// brackets for a loss, a currency or unit, and grouped digits.
func readNumber(text string) (reading, bool) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= '0' && r <= '9' || r >= '０' && r <= '９' }) {
		return reading{}, false
	}
	if utf8.RuneCountInString(text) != len(text) {
		text = strings.ReplaceAll(strings.ReplaceAll(width.Fold.String(text), "−", "-"), "–", "-")
	}
	start := 0
	for !isDigit(text[start]) {
		start++
	}
	end := digitsEnd(text, start)
	if start > 0 && (text[start-1] == '.' || text[start-1] == ',') && !slices.Contains(leadingUnits, text[:start]) {
		start--
	} else if text[end:] == "." {
		end++
	}
	if start > 12 || len(text)-end > longestUnit {
		return reading{}, false
	}
	factor, after := cutMagnitude(text[end:], strings.Trim(text[:start], "(+- ") != "")
	r, ok := readDress(text[:start], after)
	if !ok {
		return reading{}, false
	}
	digits := text[start:end]
	r.doubtful, r.tentative = strings.Contains(digits, ","), r.tentative || factor != 1 && r.unit == ""
	r.first, r.second = r.first*timesPower(readDigits(digits, '.', ','), factor), r.second*timesPower(readDigits(digits, ',', '.'), factor)
	if math.IsInf(r.value(firstWay), 0) {
		return reading{first: math.NaN(), second: math.NaN()}, !r.tentative
	}
	r.leadingZero = len(digits) > 1 && digits[0] == '0' && allDigits(digits)
	return r, !math.IsNaN(r.value(firstWay))
}

// groupMarks may stand between groups of digits, whichever the decimal mark is.
const groupMarks = " '’\u00a0\u202f\u2009"

// digitsEnd is where the digits from start on end, with their marks and any exponent.
func digitsEnd(text string, start int) (end int) {
	for at, r := range text[start:] {
		switch at += start; {
		case r >= '0' && r <= '9':
			end = at + 1
		case r|0x20 == 'e' && at <= end+1, (r == '+' || r == '-') && text[at-1]|0x20 == 'e':
		case r != '.' && r != ',' && !strings.ContainsRune(groupMarks, r):
			return end
		}
	}
	return end
}

// timesPower multiplies by a power of ten, so that 523.4K is exactly 523400.
func timesPower(x, power float64) float64 {
	if whole := math.Round(x * power); power != 1 && whole/power == x {
		return whole
	}
	return x * power
}

// readDress reads what stands before and after a number's digits, as it would around a 1.
func readDress(before, after string) (r reading, ok bool) {
	isApart, hasDash := trim(after) != after, strings.Contains(after, "-")
	if last := len(before) - 1; last > 0 && before[last] == '-' && unicode.IsLetter(rune(before[last-1])) && before[last-1] < utf8.RuneSelf {
		return r, false // a code such as CAD-12, not a negative amount
	}
	sign, signs := 1.0, 0
	cut := func(text *string, mark string) bool {
		rest, was := strings.CutPrefix(trim(*text), mark)
		if !was {
			rest, was = strings.CutSuffix(rest, mark)
		}
		*text = trim(rest)
		return was
	}
	if opened, closed := cut(&before, "("), cut(&after, ")"); opened != closed {
		return r, false
	} else if opened {
		sign, signs = -1, signs+1
	}
	for _, side := range [...]*string{&before, &after} {
		if cut(side, "-") {
			sign, signs = -1, signs+1
		}
	}
	if cut(&before, "+") {
		signs++
	}
	if signs > 1 || before != "" && after != "" {
		return r, false
	}
	r = reading{kind: Number, unit: before + after, first: sign, second: sign}
	if r.unit == "" || slices.Contains(leadingUnits, r.unit) || slices.Contains(trailingUnits, after) {
		return r, true
	}
	r.tentative = true
	return r, before == "" && !hasDash && mayBeUnit(after, isApart)
}

// readDigits reads an unsigned number with the given decimal and grouping marks, or gives NaN.
func readDigits(text string, decimal, grouping byte) float64 {
	var buffer [40]byte
	plain := buffer[:0]
	at, groups, groupSize, groupMark := 0, 0, 0, rune(0)
	for at < len(text) {
		if isDigit(text[at]) {
			plain = append(plain, text[at])
			at, groupSize = at+1, groupSize+1
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if r != rune(grouping) && !strings.ContainsRune(groupMarks, r) {
			break
		}
		// Groups of two are Indian: 12,34,567.
		if groupSize == 0 || groupSize > 3 || plain[0] == '0' ||
			groups > 0 && (r != groupMark || groupSize != 3 && (groupSize != 2 || r != ',')) {
			return math.NaN()
		}
		at, groups, groupSize, groupMark = at+size, groups+1, 0, r
	}
	if groups > 0 && groupSize != 3 {
		return math.NaN()
	}
	for ; at < len(text); at++ {
		switch b := text[at]; {
		case b == decimal:
			plain = append(plain, '.')
		case isDigit(b) || groups == 0 && (b == 'e' || b == 'E' || b == '+' || b == '-'):
			plain = append(plain, b)
		default:
			return math.NaN()
		}
	}
	value, err := strconv.ParseFloat(string(plain), 64)
	if err != nil && !math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}

func allDigits(text string) bool {
	_, end := scanDigits(text, 0, 0)
	return end == len(text)
}
