package xlsx

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/words"
)

// A glimpse is what the top of a sheet shows.
type glimpse struct {
	filled, wide int    // rows with a cell, and with several
	header       int    // the first wide row, or else the first filled one
	firstUnsaved string // the name of a cell
}

// glimpse stops quietly at damage, which is reported if the sheet is read.
func (w *workbook) glimpse(t tab) (g glimpse) {
	r, err := w.rows(t)
	if err != nil {
		return g
	}
	defer func() { _ = r.part.Close() }()
	for g.filled < 50 && r.next() == nil {
		count := countFilled(r.cells)
		if count > 0 && g.filled == 0 || count > 1 && g.wide == 0 {
			g.header = r.number
		}
		g.filled += min(count, 1)
		if count > 1 {
			g.wide++
		}
		if column := slices.Index(r.cells, unsaved); column >= 0 && g.firstUnsaved == "" {
			g.firstUnsaved = cellName(column, r.number)
		}
	}
	return g
}

// likeness is 0 for an empty sheet, 1 for a single column or row, 2 for a few wider rows, and 3 for many.
func (g glimpse) likeness() int {
	switch {
	case g.wide > 10:
		return 3
	case g.wide > 1:
		return 2
	}
	return min(g.filled, 1)
}

// find looks for a sheet by name or number, hidden or not.
func (w *workbook) find(wanted string) (tab, error) {
	var names []string
	for _, t := range w.tabs {
		if strings.EqualFold(t.Name, wanted) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	if number, err := strconv.Atoi(wanted); err == nil && number >= 1 && number <= len(names) {
		return w.tabs[number-1], nil
	}
	return tab{}, fmt.Errorf("there is no sheet %s; the nearest name is %s",
		words.Quote(wanted), words.Quote(cmp.Or(words.Nearest(wanted, names), names[0])))
}

// choose finds the first visible sheet that looks like a table, passing over covers and notes.
func (w *workbook) choose() (tab, error) {
	best, bestLikeness := w.tabs[0], 0
	if len(w.tabs) == 1 {
		return best, nil
	}
	for _, t := range w.tabs {
		if !t.isHidden() {
			if likeness := w.glimpse(t).likeness(); likeness > bestLikeness {
				best, bestLikeness = t, likeness
			}
		}
	}
	if bestLikeness == 0 {
		if i := slices.IndexFunc(w.tabs, tab.isHidden); i >= 0 {
			return tab{}, fmt.Errorf("no visible sheet has data; to read a hidden one, set table.Options.Sheet to %s", words.Quote(w.tabs[i].Name))
		}
	}
	return best, nil
}
