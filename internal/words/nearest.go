package words

import "strings"

// Nearest returns the name that a misspelt one most likely meant, or "" when none is close.
func Nearest(misspelt string, names []string) string {
	const longest = 200 // bounds the quadratic cost
	want := []rune(strings.ToLower(misspelt))
	nearest, least := "", len(want)/2+1
	for _, name := range names {
		have := []rune(strings.ToLower(name))
		if len(have) > longest || len(want) > longest {
			continue
		}
		if distance := EditDistance(want, have); distance < least {
			nearest, least = name, distance
		}
	}
	return nearest
}

// EditDistance is the Levenshtein distance.
func EditDistance(a, b []rune) int {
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
