package words

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Number(0), "0"},
		{Number(1.234e-12), "1.23e-12"},
		{Number(0.001), "0.00100"},
		{Number(2.5), "2.50"},
		{Number(9.999), "10.0"},
		{Number(99.96), "100"},
		{Number(-412345678.9), "-412,345,679"},
		{Number(3e20), "3.00e+20"},
		{Percent(0.9123), "91.2%"},
		{Percent(1), "100.0%"},
		{Percent(0.99997), "99.997%"},
		{Percent(0.0002), "0.02%"},
		{Fraction(0.99996), "0.99996"},
		{Fraction(-12345.6), "-12,346"},
		{Tenths(2), "2.0"},
		{Layers(nil, ","), "none"},
		{Layers([]int{10, 5}, "+"), "10+5"},
		{Counted(1, "row"), "1 row"},
		{Counted(1200, "row"), "1,200 rows"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestNumberKeepsThreeDigitsAtAnyScale(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		x := random.NormFloat64() * math.Pow10(random.IntN(60)-30)
		text := Number(x)
		read, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		if err != nil || math.Abs(read/x-1) > 0.005 || len(text) > 16 {
			t.Fatalf("Number(%g) = %s", x, text)
		}
	}
}

func TestVisible(t *testing.T) {
	if got, want := Visible("a\x1b[2J\n\u202e\xff é泵"), `a\x1b[2J\n\u202e\xff é泵`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	pieces := []string{"a", " ", `"`, `\`, "é", "泵", "\n", "\r", "\t", "\x1b[2J", "\x7f", "\u009b", "\u202e", "\u2028", "\xff"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var text string
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got := Visible(text); strings.ContainsAny(got, "\n\r\t\x1b\x7f\u009b\u202e\u2028") || !utf8.ValidString(got) {
			t.Errorf("Visible(%q) = %q", text, got)
		}
	}
}
