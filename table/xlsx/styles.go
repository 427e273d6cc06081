package xlsx

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/mostnet/mostnet/table"
)

// Excel's built-in number formats that stand for all others of their kind.
const (
	generalFormat = 0
	percentFormat = 9  // 0%
	dateFormat    = 14 // mm-dd-yy
	clockFormat   = 21 // h:mm:ss
)

// styles turns stored values into cells.
type styles struct {
	matter bool // some format changes what a number means
	is1904 bool
}

// simplifyStyles replaces every number format, in memory, by the one that stands
// for its kind. How a cell is shown then tells its kind, whatever the locale.
func simplifyStyles(book *excelize.File) (styles, error) {
	properties, err := book.GetWorkbookProps()
	s := styles{is1904: properties.Date1904 != nil && *properties.Date1904}
	if err != nil || book.Styles == nil || book.Styles.CellXfs == nil {
		return s, err
	}
	custom := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = format.FormatCode
		}
		book.Styles.NumFmts = nil
	}
	for _, style := range book.Styles.CellXfs.Xf {
		if id := style.NumFmtID; id != nil {
			if code, isCustom := custom[*id]; isCustom {
				*id = kindOfCode(code)
			} else {
				*id = kindOfBuiltIn(*id)
			}
			s.matter = s.matter || *id != generalFormat
		}
	}
	return s, nil
}

func kindOfBuiltIn(id int) int {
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

func kindOfCode(code string) int {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return generalFormat
	}
	kind := generalFormat
	for _, token := range sections[0].Items {
		switch text := strings.ToLower(token.TValue); {
		case token.TType == nfp.TokenTypePercent:
			return percentFormat
		case token.TType == nfp.TokenTypeDateTimes && (strings.ContainsAny(text, "yd") || strings.HasPrefix(text, "mmm")):
			return dateFormat
		case token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes:
			kind = clockFormat
		}
	}
	return kind
}

// cell makes what the sheet's CSV would hold, but with every digit.
func (s styles) cell(stored, shown string) table.Cell {
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
		return table.Cell{Text: stored}
	case shown == "TRUE" || shown == "FALSE":
		return table.Cell{Text: shown}
	case strings.HasSuffix(shown, "%"):
		// Moving the point in the text is exact, where multiplying by 100 is not.
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		percent, _ := strconv.ParseFloat(mantissa+"e"+strconv.Itoa(power+2), 64)
		return table.Cell{Text: strconv.FormatFloat(percent, 'f', -1, 64) + "%"}
	case strings.Contains(shown, ":"):
		return table.ClockCell(days(value))
	case len(shown) == len("mm-dd-yy") && shown[2] == '-' && shown[5] == '-':
		return table.TimeCell(s.date(value))
	case strings.Contains(stored, ".") && len(stored) > 16, strings.Contains(strings.ToUpper(stored), "E-"):
		return table.NumberCell(value) // Excel stores 0.285 as 0.28499999999999998
	}
	return table.Cell{Text: stored} // it may be text, such as 007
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
