package table

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mostnet/mostnet/internal/words"
)

// tidy removes the differences between texts that nobody can see.
func tidy(text string) string {
	return norm.NFC.String(strings.ReplaceAll(trim(text), "\u00a0", " "))
}

func foldName(name string) string { return strings.ToLower(tidy(name)) }

// Nearest returns the name that a misspelt one most likely meant, or "" when none is close.
func Nearest(misspelt string, names []string) string {
	const longest = 200 // bounds the quadratic cost
	want := []rune(foldName(misspelt))
	nearest, least := "", len(want)/2+1
	for _, name := range names {
		have := []rune(foldName(name))
		if len(have) > longest || len(want) > longest {
			continue
		}
		if distance := editDistance(want, have); distance < least {
			nearest, least = name, distance
		}
	}
	return nearest
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// distinctNames names empty columns by position and numbers repeated names,
// never taking a name that another column was given.
func distinctNames(written []string) (names, notes []string) {
	names = make([]string, len(written))
	taken := make(map[string]bool, len(written))
	for i, name := range written {
		if name = strings.Clone(tidy(name)); name != "" && !taken[name] {
			names[i], taken[name] = name, true
		}
	}
	const mostNotes = 5
	lastSuffix := map[string]int{}
	for i := range names {
		if names[i] != "" {
			continue
		}
		base, fault := tidy(written[i]), "repeats an earlier name"
		if base == "" {
			base, fault = fmt.Sprintf("column%d", i+1), "has no name"
		}
		name := base
		for taken[name] {
			lastSuffix[base]++
			name = fmt.Sprintf("%s_%d", base, lastSuffix[base]+1)
		}
		names[i], taken[name] = name, true
		if len(notes) < mostNotes {
			notes = append(notes, fmt.Sprintf("Column %d %s, so it is called %s.", i+1, fault, words.Quote(name)))
		}
	}
	return names, notes
}
