package table

import (
	"slices"
	"strings"
)

// layoutFor finds the names for a file whose first record is data, or returns nil.
func layoutFor(head []outline, layouts [][]string) []string {
	isName := func(c Cell) bool {
		return slices.ContainsFunc(layouts, func(names []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c.text()) })
		})
	}
	first := head[0]
	if slices.ContainsFunc(first.cells[:min(len(first.cells), 3)], isName) || first.typed == 0 && headsValues(first, head[1:]) {
		return nil
	}
	for _, names := range layouts {
		if len(names) == len(first.cells) {
			return names
		}
	}
	return nil
}
