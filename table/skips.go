package table

import (
	"fmt"

	"github.com/mostnet/mostnet/internal/words"
)

// A skipReason is why a line gave no row.
type skipReason int

const (
	emptyLine skipReason = iota
	repeatedHeader
	commentLine
	footerLine
	totalsRow
	strayCells
	skipReasons
)

// skips counts the lines that were left out.
type skips [skipReasons]struct{ count, firstLine int }

func (s *skips) add(reason skipReason, count, line int) {
	if s[reason].count == 0 || count > 0 && line < s[reason].firstLine {
		s[reason].firstLine = line
	}
	s[reason].count += count
}

func (s *skips) notes() (notes []string) {
	nouns := [skipReasons]string{"empty line", "repeated header", "comment line", "footer line", "totals row", "stray cell"}
	for reason, skip := range s {
		if skip.count == 1 {
			notes = append(notes, fmt.Sprintf("Skipped 1 %s, on line %d.", nouns[reason], skip.firstLine))
		} else if skip.count > 1 {
			notes = append(notes, fmt.Sprintf("Skipped %s, the first on line %d.", words.Counted(skip.count, nouns[reason]), skip.firstLine))
		}
	}
	return notes
}
