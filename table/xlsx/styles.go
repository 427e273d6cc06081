package xlsx

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"github.com/mostnet/mostnet/table"
)

// A formatKind is what a number format makes a number mean.
type formatKind int

const (
	generalFormat formatKind = iota
	percentFormat
	dateFormat
	clockFormat
	codeFormat // padded with zeros, as by 00000 or 000-00-0000
	formatKinds
)

type numberFormat struct {
	kind   formatKind
	tokens []nfp.Token // of a codeFormat
}

// A styleSheet is the part of styles.xml that bears on values.
type styleSheet struct {
	Custom []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// styles turns stored numbers into cells.
type styles struct {
	formats []numberFormat // by style
	is1904  bool
}

func newStyles(sheet styleSheet, is1904 bool) styles {
	custom := map[int]numberFormat{}
	for _, format := range sheet.Custom {
		custom[format.ID] = parseFormat(format.Code)
	}
	s := styles{is1904: is1904}
	for _, style := range sheet.Styles {
		format, isCustom := custom[style.Format]
		if !isCustom {
			format.kind = kindOfBuiltIn(style.Format)
		}
		s.formats = append(s.formats, format)
	}
	return s
}

func kindOfBuiltIn(id int) formatKind {
	switch {
	case id == 9 || id == 10:
		return percentFormat
	case id >= 18 && id <= 21 || id == 32 || id == 33 || id >= 45 && id <= 47:
		return clockFormat
	case id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return dateFormat
	}
	return generalFormat
}

func parseFormat(code string) numberFormat {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return numberFormat{}
	}
	if showsNumber(sections[0].Items) {
		for i, token := range sections[0].Items {
			if token.TType == nfp.TokenTypeDateTimes { // a letter such as the R of R$
				sections[0].Items[i].TType = nfp.TokenTypeLiteral
			}
		}
	}
	kind, zeros, isCode := generalFormat, 0, true
	for _, token := range sections[0].Items {
		switch text := strings.ToLower(token.TValue); {
		case token.TType == nfp.TokenTypePercent:
			return numberFormat{kind: percentFormat}
		case token.TType == nfp.TokenTypeDateTimes && (strings.ContainsAny(text, "yd") || strings.HasPrefix(text, "mmm")):
			return numberFormat{kind: dateFormat}
		case token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes:
			kind = clockFormat
		case token.TType == nfp.TokenTypeZeroPlaceHolder:
			zeros += len(text)
		case !slices.Contains(harmlessInCodes, token.TType):
			isCode = false
		}
	}
	if kind == generalFormat && isCode && zeros > 1 {
		return numberFormat{codeFormat, sections[0].Items}
	}
	return numberFormat{kind: kind}
}

// showsNumber reports a place for digits, other than for the parts of a second.
func showsNumber(tokens []nfp.Token) bool {
	first := slices.IndexFunc(tokens, func(t nfp.Token) bool { return slices.Contains(placeholders, t.TType) })
	if first >= 2 && tokens[first-1].TType == nfp.TokenTypeDecimalPoint {
		return !strings.HasSuffix(strings.ToLower(tokens[first-2].TValue), "s")
	}
	return first >= 0
}

var placeholders = []string{nfp.TokenTypeZeroPlaceHolder, nfp.TokenTypeHashPlaceHolder, nfp.TokenTypeDigitalPlaceHolder, nfp.TokenTypeGeneral}

var harmlessInCodes = []string{nfp.TokenTypeLiteral, nfp.TokenTypeColor, nfp.TokenTypeAlignment, nfp.TokenTypeCurrencyLanguage}

// spellCode deals digits to the zeros from the right. The leftmost takes any that are over.
func (f numberFormat) spellCode(digits string) (code string) {
	first := slices.IndexFunc(f.tokens, func(t nfp.Token) bool { return t.TType == nfp.TokenTypeZeroPlaceHolder })
	for i, token := range slices.Backward(f.tokens) {
		switch token.TType {
		case nfp.TokenTypeLiteral:
			code = token.TValue + code
		case nfp.TokenTypeZeroPlaceHolder:
			digits = strings.Repeat("0", max(len(token.TValue)-len(digits), 0)) + digits
			cut := len(digits) - len(token.TValue)
			if i == first {
				cut = 0
			}
			digits, code = digits[:cut], digits[cut:]+code
		}
	}
	return code
}

// format is that of a style, which is given by its position.
func (s styles) format(style string) numberFormat {
	if i, err := strconv.Atoi(cmp.Or(style, "0")); err == nil && i >= 0 && i < len(s.formats) {
		return s.formats[i]
	}
	return numberFormat{}
}

// cell reads a stored number in a format.
func (s styles) cell(stored string, format numberFormat) table.Cell {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return table.Cell{Text: stored}
	}
	const (
		year10000   = 2958466 // where Excel's dates end
		longestSpan = 100_000 // in days, near the most that a time.Duration holds
	)
	switch kind := format.kind; {
	case kind == percentFormat:
		// Moving the point in the text is exact, where multiplying by 100 is not.
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		percent, _ := strconv.ParseFloat(mantissa+"e"+strconv.Itoa(power+2), 64)
		return table.Cell{Text: strconv.FormatFloat(percent, 'f', -1, 64) + "%"}
	case kind == clockFormat && math.Abs(value) < longestSpan:
		return table.ClockCell(days(value))
	case kind == dateFormat && value >= 0 && value < year10000:
		return table.TimeCell(s.date(value))
	case kind == codeFormat && value >= 0 && value == math.Trunc(value):
		return table.Cell{Text: format.spellCode(strconv.FormatFloat(value, 'f', 0, 64))}
	case !strings.ContainsAny(stored, ".eE"):
		return table.Cell{Text: stored} // an identifier keeps every digit
	}
	return table.NumberCell(value)
}

// days is a span in days, to the millisecond, which is all that Excel keeps.
func days(count float64) time.Duration {
	return time.Duration(math.Round(count*24*60*60*1000)) * time.Millisecond
}

// date converts a serial number. excelize's own conversion drops parts of a second.
func (s styles) date(serial float64) time.Time {
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if s.is1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < 60 { // Excel counts 29 February 1900, which never was
		serial++
	}
	whole, fraction := math.Modf(serial)
	return epoch.AddDate(0, 0, int(whole)).Add(days(fraction))
}
