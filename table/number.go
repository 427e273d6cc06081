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

// A unit is a sign or word beside a number, as its position in unitNames. 0 is none.
type unit uint8

const currencies = 48 // so many units may also stand before the number

var unitNames = [...]string{"",
	"$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "₫", "₴", "₦", "₱", "฿", "¢", "US$", "R$", "A$", "C$", "NZ$", "HK$", "S$",
	"USD", "EUR", "GBP", "JPY", "CNY", "CHF", "CAD", "AUD", "INR", "SEK", "NOK", "DKK", "PLN", "BRL", "MXN", "TRY",
	"kr", "kr.", "zł", "Kč", "Ft", "TL", "Rs", "Rs.", "Fr.", "%",
	"‰", "円", "元", "°", "°C", "°F", "mg", "g", "kg", "lb", "lbs", "oz", "mm", "cm", "m", "km", "ft", "mi", "m²", "m2",
	"sqft", "ml", "mL", "l", "L", "ms", "s", "sec", "min", "h", "hrs", "hours", "days", "months", "years", "km/h", "mph",
	"m/s", "Hz", "kHz", "MHz", "GHz", "W", "kW", "kWh", "V", "Pa", "kPa", "hPa", "bar", "psi", "rpm", "ppm", "KB", "MB", "GB",
	Clock,
}

func (u unit) String() string { return unitNames[u] }

func findUnit(text string) unit {
	for i, name := range unitNames[:clockUnit] {
		if name == text {
			return unit(i)
		}
	}
	return 0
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
	start, end := 0, len(text)
	for !isDigit(text[start]) {
		start++
	}
	for !isDigit(text[end-1]) {
		end--
	}
	if start > 0 && (text[start-1] == '.' || text[start-1] == ',') && findUnit(text[:start]) == 0 {
		start--
	} else if text[end:] == "." {
		end++
	}
	if start > 12 || len(text)-end > 12 {
		return reading{}, false
	}
	sign, found, ok := readDress(text[:start], text[end:])
	if !ok {
		return reading{}, false
	}
	digits := text[start:end]
	r := reading{kind: Number, unit: found, doubtful: strings.Contains(digits, ","),
		first: sign * readDigits(digits, '.', ','), second: sign * readDigits(digits, ',', '.')}
	if math.IsInf(r.value(firstWay), 0) {
		return reading{first: math.NaN(), second: math.NaN()}, true
	}
	r.leadingZero = len(digits) > 1 && digits[0] == '0' && allDigits(digits)
	return r, !math.IsNaN(r.value(firstWay))
}

// readDress reads what stands before and after a number's digits.
func readDress(before, after string) (sign float64, found unit, ok bool) {
	if last := len(before) - 1; last > 0 && before[last] == '-' && unicode.IsLetter(rune(before[last-1])) && before[last-1] < utf8.RuneSelf {
		return 0, 0, false // a code such as CAD-12, not a negative amount
	}
	sign = 1
	signs := 0
	cut := func(text *string, mark string) bool {
		rest, was := strings.CutPrefix(trim(*text), mark)
		if !was {
			rest, was = strings.CutSuffix(rest, mark)
		}
		*text = trim(rest)
		return was
	}
	if opened, closed := cut(&before, "("), cut(&after, ")"); opened != closed {
		return 0, 0, false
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
		return 0, 0, false
	}
	if before == "" && after == "" {
		return sign, 0, true
	}
	found = findUnit(before + after)
	return sign, found, found != 0 && (before == "" || found <= currencies)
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
		if r != rune(grouping) && !strings.ContainsRune(" '’\u00a0\u202f\u2009", r) {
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
