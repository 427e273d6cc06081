package table

import (
	"fmt"
	"strings"

	"github.com/mostnet/mostnet/internal/spelling"
	"github.com/mostnet/mostnet/internal/words"
)

// tidy removes the differences between texts that nobody can see.
func tidy(text string) string { return spelling.Tidy(text) }

func foldName(name string) string { return strings.ToLower(tidy(name)) }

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
