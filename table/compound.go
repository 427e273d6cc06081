package table

import (
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/units"
)

// readCompound reads a measure in falling units, such as 2h 50m, 5 ft 11 in or 5'11", in the last of them.
func readCompound(text string) (r reading, ok bool) {
	if len(text) > 2*longestUnit || !isDigit(text[0]) {
		return r, false
	}
	parts := 0
	for ; text != ""; parts++ {
		afterDigits := strings.TrimLeft(text, "0123456789.")
		amount, err := strconv.ParseFloat(text[:len(text)-len(afterDigits)], 64)
		end := strings.IndexAny(afterDigits+"0", "0123456789")
		unit := strings.Trim(afterDigits[:end], " ,")
		if err != nil || unit == "" {
			return r, false
		}
		if parts > 0 {
			if _, isTime := units.Between(r.unit, "s"); isTime && unit == "m" {
				unit = "min"
			} else if r.unit == "m" && unit == "s" {
				r.unit = "min"
			}
			conversion, isAlike := units.Between(r.unit, unit)
			if !isAlike || conversion.Apply(0) != 0 || conversion.Apply(1) <= 1 {
				return r, false
			}
			amount += conversion.Apply(r.first)
		}
		r, text = reading{kind: Number, unit: unit, first: amount, second: amount}, afterDigits[end:]
	}
	return r, parts > 1
}
