package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// cellReference matches A1 and R1C1, with any sheet's name before them as LibreOffice writes it.
var cellReference = regexp.MustCompile(`(?i)(^|\.)([a-z]{1,3}0*[1-9]\d{0,6}|r\d*c\d*)$`)

// isFormula reports text that a spreadsheet could run as a function, a sum or a cell
// reference. A sign before a number, or before bare words such as +44 7700 or -ve, is none of those.
func isFormula(text string) bool {
	text = trim(text)
	if len(text) < 2 || !strings.ContainsAny(text[:1], "=+-@") {
		return false
	}
	if text[0] == '=' {
		return true
	}
	if r := readText(text); r.kind == Empty || r.kind == Number && !r.tentative && (r.unit == "" || slices.Contains(leadingUnits, r.unit)) {
		return false
	}
	rest := strings.TrimLeft(text, "+-/@ ")
	isOperator := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune(" _.", r)
	}
	isWord := func(text string) bool { return !cellReference.MatchString(text) }
	return strings.ContainsFunc(rest, isOperator) || rest != "" && !slices.ContainsFunc(strings.Fields(rest), isWord)
}
