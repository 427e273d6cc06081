// Package words writes numbers and users' text for people to read, alike in the
// terminal and on a page.
package words

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Number writes x to three significant digits, or in whole units if it has more.
func Number(x float64) string {
	if size := math.Abs(x); x == 0 {
		return "0"
	} else if !(size >= 1e-4 && size < 1e12) {
		return strconv.FormatFloat(x, 'e', 2, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	if math.Abs(rounded) >= 100 {
		return Thousands(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'f', 2-int(math.Floor(math.Log10(math.Abs(rounded))+1e-9)), 64)
}

// Fraction writes a score whose best value is 1, such as R².
func Fraction(x float64) string {
	if math.Abs(x) >= 10 {
		return Number(x)
	}
	return shortOf(x, 3, 1)
}

// Percent writes a share, and never rounds one to 0% or 100%.
func Percent(share float64) string { return shortOf(100*share, 1, 0, 100) + "%" }

// shortOf writes x with the given decimals, and more if it would otherwise look
// like one of ends without being it.
func shortOf(x float64, decimals int, ends ...float64) string {
	for _, end := range ends {
		for gap := math.Abs(x - end); gap > 1e-9 && gap <= 0.5*math.Pow10(-decimals); {
			decimals++
		}
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// Thousands writes n with a comma between groups of three digits.
func Thousands[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > strings.Count(digits, "-"); i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Counted writes "1 row" or "1,200 rows".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(n) + " " + noun
}

// Tenths writes x with one decimal, as suits a mean of small counts.
func Tenths(x float64) string { return strconv.FormatFloat(x, 'f', 1, 64) }

// Layers writes the widths of hidden layers with a separator between, or "none".
func Layers(hidden []int, separator string) string {
	widths := make([]string, len(hidden))
	for i, units := range hidden {
		widths[i] = strconv.Itoa(units)
	}
	return cmp.Or(strings.Join(widths, separator), "none")
}

// Significant rounds x to a number that prints with at most the given digits.
func Significant(x float64, digits int) float64 {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	if err != nil { // it rounded up to infinity
		return x
	}
	return rounded
}

// Apart writes two numbers as Number does, or with more digits if they would look alike.
func Apart(a, b float64) (string, string) {
	const float64Digits = 17
	first, second := Number(a), Number(b)
	for digits := 4; first == second && math.Abs(a-b) > 1e-9*math.Abs(a) && digits <= float64Digits; digits++ {
		first, second = fmt.Sprint(Significant(a, digits)), fmt.Sprint(Significant(b, digits))
	}
	return first, second
}
