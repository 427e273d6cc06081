// Package units converts numbers between the units that cells are written in.
package units

import (
	"slices"
	"strings"
)

// Lengths of time, in seconds.
const (
	Day  = 86400.0
	Year = 365.2425 * Day
)

// Units that are not written as a word.
const (
	Clock    = "h:mm:ss"  // seconds, written like 13:05
	Fraction = "fraction" // a share of 1, written bare
)

// A measure places a unit among those of its quantity: x of it is (x+zero)·size of the first.
type measure struct {
	quantity   int
	size, zero float64
}

var measures = func() map[string]measure {
	const inch, pound, hour = 0.0254, 0.45359237, 3600
	all := map[string]measure{"°C": {size: 1}, "°F": {size: 5.0 / 9, zero: -32}}
	for i, sizes := range []map[string]float64{
		{"%": 1, "‰": 0.1, Fraction: 100},
		{"kg": 1, "g": 1e-3, "mg": 1e-6, "lb lbs": pound, "oz": pound / 16},
		{"m": 1, "mm": 1e-3, "cm": 1e-2, "km": 1e3, "ft": 12 * inch, "mi": 63360 * inch},
		{"m² m2": 1, "sqft": 144 * inch * inch},
		{"l L": 1, "ml mL": 1e-3},
		{"s sec " + Clock: 1, "ms": 1e-3, "min": 60, "h hrs hours": hour, "days": Day, "months": Year / 12, "years": Year},
		{"m/s": 1, "km/h": 1e3 / hour, "mph": 63360 * inch / hour},
		{"Hz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9, "rpm": 1.0 / 60},
		{"W": 1, "kW": 1e3},
		{"Pa": 1, "hPa": 1e2, "kPa": 1e3, "bar": 1e5, "psi": pound * 9.80665 / (inch * inch)},
	} {
		for names, size := range sizes {
			for name := range strings.FieldsSeq(names) {
				all[name] = measure{quantity: i + 1, size: size}
			}
		}
	}
	return all
}()

// currencies lists the ways of writing each one. A sign that several share matches any of them.
var currencies = [][]string{
	{"$", "USD", "US$"}, {"$", "CAD", "C$"}, {"$", "AUD", "A$"}, {"$", "NZ$"}, {"$", "HK$"}, {"$", "S$"}, {"$", "MXN"},
	{"€", "EUR"}, {"£", "GBP"}, {"¥", "JPY", "円"}, {"¥", "CNY", "元"}, {"₹", "INR", "Rs", "Rs."}, {"R$", "BRL"},
	{"₺", "TRY", "TL"}, {"zł", "PLN"}, {"CHF", "Fr."}, {"kr", "kr.", "SEK"}, {"kr", "kr.", "NOK"}, {"kr", "kr.", "DKK"},
}

// Same reports whether numbers written with one unit mean the same with the other.
func Same(a, b string) bool {
	m, known := measures[a]
	return a == b || known && m == measures[b] ||
		slices.ContainsFunc(currencies, func(names []string) bool { return slices.Contains(names, a) && slices.Contains(names, b) })
}

// Convert expresses x in another unit. It reports false if the two measure different things.
func Convert(x float64, from, to string) (float64, bool) {
	if Same(from, to) {
		return x, true
	}
	a, known := measures[from]
	b, alsoKnown := measures[to]
	return (x+a.zero)*a.size/b.size - b.zero, known && alsoKnown && a.quantity == b.quantity
}
