package table

import (
	"errors"
	"math/rand/v2"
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
