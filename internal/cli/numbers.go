package cli

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// number writes x to three significant digits, or in whole units if it has more.
func number(x float64) string {
	if size := math.Abs(x); x == 0 {
		return "0"
	} else if !(size >= 1e-4 && size < 1e12) {
		return strconv.FormatFloat(x, 'e', 2, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	if math.Abs(rounded) >= 100 {
		return thousands(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'f', 2-int(math.Floor(math.Log10(math.Abs(rounded))+1e-9)), 64)
}

// fraction writes a score whose best value is 1, such as R².
func fraction(x float64) string {
	if math.Abs(x) >= 10 {
		return number(x)
	}
	return shortOf(x, 3, 1)
}

func percent(share float64) string { return shortOf(100*share, 1, 0, 100) + "%" }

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

func thousands[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > strings.Count(digits, "-"); i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// counted writes "1 row" or "1,200 rows".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return thousands(n) + " " + noun
}

func elapsed(since time.Time) string { return time.Since(since).Round(time.Second).String() }
