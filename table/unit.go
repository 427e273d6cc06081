package table

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mostnet/mostnet/internal/units"
)

// leadingUnits may stand before a number or after it, and trailingUnits only after.
// Any other word after a number is a tentative unit, which its column has to bear out.
var (
	leadingUnits = strings.Fields(`$ € £ ¥ ₹ ₩ ₽ ₺ ₪ ₫ ₴ ₦ ₱ ฿ ¢ US$ R$ A$ C$ NZ$ HK$ S$
		USD EUR GBP JPY CNY CHF CAD AUD INR SEK NOK DKK PLN BRL MXN TRY kr kr. zł Kč Ft TL Rs Rs. Fr. %`)
	trailingUnits = strings.Fields(`‰ 円 元 ° °C °F mg g kg lb lbs oz mm cm m km ft mi m² m2 sqft ml mL l L
		ms s sec min h hrs hours days months years km/h mph m/s Hz kHz MHz GHz W kW kWh V Pa kPa hPa bar psi rpm ppm KB MB GB`)
)

func isSureUnit(text string) bool {
	return slices.Contains(leadingUnits, text) || slices.Contains(trailingUnits, text)
}

const longestUnit = 20 // bytes

// mayBeUnit reports a word or two such as "hp", "sq ft" or "l/100km". One that
// holds a digit must stand apart from the number, as 3fa85f does not.
func mayBeUnit(text string, isApart bool) bool {
	for at, r := range text {
		isLetter := unicode.IsLetter(r) || r == '°' || r == '/' || r == '\'' || r == '"'
		if !isLetter && (at == 0 || !strings.ContainsRune(" .·²³%", r) && (!isApart || !unicode.IsDigit(r))) {
			return false
		}
	}
	return strings.Count(text, " ") < 2 && text[len(text)-1] != '/' && (text[0] != '/' || len(text) > 1 && !isDigit(text[1]))
}

// magnitudes are the suffixes that multiply an amount, as in 523.4K.
var magnitudes = map[string]float64{
	"k": 1e3, "K": 1e3, "thousand": 1e3, "lakh": 1e5, "lakhs": 1e5, "lac": 1e5, "crore": 1e7, "cr": 1e7,
	"M": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6, "B": 1e9, "bn": 1e9, "billion": 1e9, "trillion": 1e12,
}

// cutMagnitude takes such a suffix from what follows a number's digits. The factor is 1 if there is none.
func cutMagnitude(after string, isMoney bool) (factor float64, rest string) {
	if after == "" {
		return 1, ""
	}
	word := trim(after)
	if end := strings.IndexFunc(word, func(r rune) bool { return r == ' ' || r == ')' || unicode.Is(unicode.Sc, r) }); end >= 0 {
		word, rest = word[:end], word[end:]
	}
	switch {
	case isMoney && word == "m":
		word = "M"
	case len(word) > 1:
		word = strings.ToLower(word)
	case !isMoney && rest == "" && (after == " K" || after == " B"): // kelvins and bytes
		return 1, after
	}
	if factor, ok := magnitudes[word]; ok {
		return factor, rest
	}
	return 1, after
}

// A notation is what a column's numbers may be written with.
type notation struct {
	unit       string // the others are converted to it
	magnitudes bool   // bare amounts such as 523.4K are numbers
}

// chooseNotation takes the commonest unit. A tentative one must be borne out:
// its numbers vary as a measurement's do, unlike 4G and 5G, and nearly all the
// words beside them agree, unlike the letters of the seats 12A and 12C.
func chooseNotation(c *cells, readings []reading) notation {
	const fewLabels = 12
	type usage struct {
		texts       int
		isTentative bool
	}
	var names []string
	usages, amounts := map[string]*usage{}, 0
	for _, r := range readings {
		switch {
		case r.unit != "" && usages[r.unit] != nil:
			usages[r.unit].texts++
		case r.unit != "":
			names, usages[r.unit] = append(names, r.unit), &usage{1, r.tentative}
		case r.tentative:
			amounts++
		}
	}
	varies := func(texts int) bool { return texts > fewLabels || texts > 2 && 2*texts > len(c.styles) }
	var chosen notation
	agreeing, strays := 0, 0
	if len(names) > 0 {
		chosen.unit = slices.MaxFunc(names, func(a, b string) int { return usages[a].texts - usages[b].texts })
	}
	for _, name := range names {
		if _, ok := conversionTo(chosen.unit, name); ok {
			agreeing += usages[name].texts
		} else {
			strays += usages[name].texts
		}
	}
	if chosen.unit != "" && usages[chosen.unit].isTentative && (!varies(agreeing) || 10*(strays+amounts) > agreeing) {
		chosen.unit, strays = "", strays+agreeing
		if sure := slices.IndexFunc(names, func(name string) bool { return !usages[name].isTentative }); sure >= 0 {
			chosen.unit = names[sure]
		}
	}
	if amounts > 0 && 10*strays <= amounts {
		plain := 0
		for _, spelling := range c.styles {
			if spelling.isNumber() {
				plain++
			}
		}
		chosen.magnitudes = varies(amounts + plain)
	}
	if chosen.unit == Clock && mixesClockForms(c.texts, readings) {
		chosen.unit = units.Lap
	}
	return chosen
}

// conversionTo takes "m" for minutes in a column of times.
func conversionTo(unit, from string) (units.Conversion, bool) {
	conversion, ok := units.Between(from, unit)
	if !ok && from == "m" {
		return units.Between("min", unit)
	}
	return conversion, ok
}

// A converter brings readings to one unit, remembering how for each unit that it meets.
type converter struct {
	notation
	known map[string]units.Conversion
}

// convert reports false for a number that the notation does not allow.
func (c *converter) convert(r reading) (_ reading, ok bool) {
	switch r.unit {
	case "":
		return r, !r.tentative || c.magnitudes
	case c.unit:
		return r, true
	}
	if r.isPair && c.unit == units.Lap {
		r.first, r.second = r.first/60, r.second/60
	}
	conversion, ok := c.known[r.unit]
	if !ok {
		if conversion, ok = conversionTo(c.unit, r.unit); !ok {
			return r, false
		}
		if c.known == nil {
			c.known = map[string]units.Conversion{}
		}
		c.known[r.unit] = conversion
	}
	r.first, r.second = conversion.Apply(r.first), conversion.Apply(r.second)
	return r, true
}
