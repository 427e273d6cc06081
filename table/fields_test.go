package table

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLateRecordIsWhereAFullReadFindsOne(t *testing.T) {
	random, found := rand.New(rand.NewPCG(1, 1)), 0
	pieces := []string{`"`, `"`, `"a"`, "a", "a", ",", ",", " ", "\r", "\n", "\n"}
	for range 50_000 {
		var built strings.Builder
		for range random.IntN(20) {
			built.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := built.String() + "\n"
		s := splitter{separator: ", "[random.IntN(2)], newline: '\n', rest: text}
		start := s.lateRecord(text)
		var err error
		for err == nil && len(text)-len(s.rest) < start {
			_, err = s.next()
		}
		if errors.Is(err, errOpenQuote) || err == nil && len(text)-len(s.rest) != start {
			t.Fatalf("%q, split at %q: no record starts at %d", text, s.separator, start)
		}
		if start > 0 {
			found++
		}
	}
	if found < 5000 {
		t.Errorf("the shortcut was taken only %d times", found)
	}
}

func TestUnquotedLinesSplitAtEverySeparator(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	const alphabet = ",,,-+\xac\x00a1\n" // with the comma's neighbours, and the comma with its top bit set
	for range 2000 {
		text := make([]byte, 1+random.IntN(400))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet)-min(1, random.IntN(10)))]
		}
		s := splitter{separator: ',', newline: '\n', rest: string(text)}
		for line := range strings.Lines(s.rest) {
			r, err := s.next()
			want := strings.Split(strings.TrimSuffix(line, "\n"), ",")
			if err != nil || !slices.EqualFunc(r.cells, want, func(c Cell, field string) bool { return c.Text == field }) {
				t.Fatalf("%q is split into %v (%v)", line, r.cells, err)
			}
		}
	}
}
