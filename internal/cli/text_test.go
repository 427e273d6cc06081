package cli

import (
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// awkwardTexts are seeded mixtures of what trips up terminals and shells.
func awkwardTexts() []string {
	pieces := []string{"a", "7", " ", "'", `"`, `\`, "$x", "`", "*", "~", "=", "#", "!", ";", "é", "泵", "\n", "\r", "\t", "\x1b[2J", "\x7f", "\u009b", "\u202e", "\u2028", "\xff"}
	random := rand.New(rand.NewPCG(1, 1))
	texts := make([]string, 500)
	for i := range texts {
		for range random.IntN(6) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

func TestVisible(t *testing.T) {
	if got, want := visible("a\x1b[2J\n\u202e\xff é泵"), `a\x1b[2J\n\u202e\xff é泵`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, text := range awkwardTexts() {
		if got := visible(text); strings.ContainsAny(got, "\n\r\t\x1b\x7f\u009b\u202e\u2028") || !utf8.ValidString(got) {
			t.Errorf("visible(%q) = %q", text, got)
		}
	}
}

func TestShellReadsQuotedWordsBack(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash to read the words")
	}
	texts, script := awkwardTexts(), `printf '%s\0'`
	for _, text := range texts {
		script += " " + shellWord(text)
	}
	output, err := exec.Command("bash", "-c", visible(script)).Output()
	if err != nil {
		t.Fatal(err)
	}
	if want := strings.Join(texts, "\x00") + "\x00"; string(output) != want {
		t.Errorf("bash read %q, want %q", output, want)
	}
}

func TestWrapKeepsTheTextWithinItsWidth(t *testing.T) {
	const text = "泵泵泵 wide letters  take two cells, and é takes one"
	for cells := 8; cells < 60; cells++ {
		lines := wrap(text, cells)
		if strings.Join(lines, " ") != text || slices.ContainsFunc(lines, func(line string) bool { return textWidth(line) > cells }) {
			t.Errorf("at %d cells: %q", cells, lines)
		}
	}
	if got := truncate(text, 5); got != "泵泵" {
		t.Errorf("truncated to %q", got)
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{number(0), "0"},
		{number(1.234e-12), "1.23e-12"},
		{number(0.001), "0.00100"},
		{number(2.5), "2.50"},
		{number(9.999), "10.0"},
		{number(99.96), "100"},
		{number(-412345678.9), "-412,345,679"},
		{number(3e20), "3.00e+20"},
		{percent(0.9123), "91.2%"},
		{percent(1), "100.0%"},
		{percent(0.99997), "99.997%"},
		{percent(0.0002), "0.02%"},
		{fraction(0.99996), "0.99996"},
		{fraction(-12345.6), "-12,346"},
		{counted(1, "row"), "1 row"},
		{counted(1200, "row"), "1,200 rows"},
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
		text := number(x)
		read, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		if err != nil || math.Abs(read/x-1) > 0.005 || len(text) > 16 {
			t.Fatalf("number(%g) = %s", x, text)
		}
	}
}

func TestSplitColumns(t *testing.T) {
	names := []string{"a", "b", "a,b", "price, net", "c"}
	for list, want := range map[string][]string{
		"a,b":            {"a,b"},
		"b,a":            {"b", "a"},
		"c,Price, Net,a": {"c", "Price, Net", "a"},
		"c,typo":         {"c", "typo"},
		"price, nett":    {"price, nett"},
	} {
		if got := splitColumns([]string{list}, names); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", list, got, want)
		}
	}
}
