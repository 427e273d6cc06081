package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mostnet/mostnet/internal/words"
)

// A Key is the name of a column in JSON, and where it first appears.
type Key struct {
	Name  string
	place CellError
}

// ErrorFor complains that k seems to stand in for the wanted key.
func (k Key) ErrorFor(wanted string) *CellError {
	err := k.place
	err.Column = wanted
	err.Err = fmt.Errorf("the key is spelt %s here and %s in other rows; spell it alike in all", words.Quote(k.Name), words.Quote(wanted))
	return &err
}

// RivalKeys lists pairs of JSON keys that look like two spellings of one: they
// are nearly alike, and the row that brought in the second lacked the first.
// Each is a column of its own, and blank where the other was given.
func (t *Table) RivalKeys() [][2]Key { return t.rivalKeys }

// noteRivalKeys compares the keys that a row has brought in with those that it lacks.
func (j *jsonBatcher) noteRivalKeys(known, line int) {
	const mostComparisons = 1 << 18 // bounds the cost of rows that each have keys of their own
	if known == len(j.names) {
		return
	}
	j.firstLines = append(j.firstLines, slices.Repeat([]int{line}, len(j.names)-known)...)
	key := func(column int) Key { return Key{j.names[column], *j.errorAt(j.firstLines[column], "", nil)} }
	for lacked := 0; lacked < known && j.comparisons < mostComparisons; lacked++ {
		j.comparisons++
		if len(j.rows.columns[lacked].styles) > j.rows.rows {
			continue
		}
		for added := known; added < len(j.names) && j.comparisons < mostComparisons; added++ {
			j.comparisons += 1 + len(j.names[lacked])*len(j.names[added])/256
			if lookAlike(j.names[lacked], j.names[added]) {
				j.rivalKeys = append(j.rivalKeys, [2]Key{key(lacked), key(added)})
			}
		}
	}
}

// lookAlike allows for letter case, punctuation and a slip or two of the fingers.
// Names that differ in a digit, as item1 and item2 do, are different things.
func lookAlike(a, b string) bool {
	only := func(name string, wanted func(rune) bool) string {
		return strings.Map(func(r rune) rune {
			if wanted(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, name)
	}
	const longest, lettersPerSlip, mostSlips = 200, 4, 2
	if max(len(a), len(b)) > longest || only(a, unicode.IsDigit) != only(b, unicode.IsDigit) {
		return false
	}
	first, second := []rune(only(a, unicode.IsLetter)), []rune(only(b, unicode.IsLetter))
	isAnagram := len(first) >= lettersPerSlip && slices.Equal(slices.Sorted(slices.Values(first)), slices.Sorted(slices.Values(second)))
	distance := words.EditDistance(first, second)
	return distance <= min(max(len(first), len(second))/lettersPerSlip, mostSlips) || isAnagram && distance <= mostSlips
}
