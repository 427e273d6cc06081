package xlsx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/table"
)

// A merge is a range of cells shown as one. Its value is stored only at the top left.
type merge struct {
	column      int // the leftmost, from 0
	top, bottom int
	isWide      bool
}

func parseMerge(area string) (m merge, ok bool) {
	first, last, _ := strings.Cut(area, ":")
	left, top, err := excelize.CellNameToCoordinates(first)
	right, bottom, endErr := excelize.CellNameToCoordinates(last)
	return merge{left - 1, top, bottom, right > left}, err == nil && endErr == nil
}

// mergesToFill keeps the tall merges below the header. Those in it are kept only
// beside group names, when the columns' own names are in the row below.
func mergesToFill(merges []merge, header int) []merge {
	hasGroups := slices.ContainsFunc(merges, func(m merge) bool { return m.top == header && m.bottom == header && m.isWide })
	return slices.DeleteFunc(merges, func(m merge) bool {
		return m.bottom <= m.top || m.top < header || m.top == header && !hasGroups
	})
}

// A filler gives each row the values of the merges that reach it from above.
type filler struct {
	ahead  []merge
	lowest int        // the last row that the merges above reach
	above  []struct { // by column
		value  table.Cell
		bottom int
	}
}

// fill gives nil for an empty row that a merge reaches: there, merging has only made the row above taller.
func (f *filler) fill(cells []table.Cell, row int) []table.Cell {
	if len(cells) == 0 && row <= f.lowest {
		return nil
	} else if len(cells) == 0 {
		return []table.Cell{}
	}
	for ; len(f.ahead) > 0 && f.ahead[0].top <= row; f.ahead = f.ahead[1:] {
		if m := f.ahead[0]; m.top == row && m.column < len(cells) {
			if len(f.above) <= m.column {
				f.above = slices.Grow(f.above, m.column+1)[:m.column+1]
			}
			f.above[m.column].value, f.above[m.column].bottom = cells[m.column], m.bottom
			f.lowest = max(f.lowest, m.bottom)
		}
	}
	for column, above := range f.above {
		if row <= above.bottom {
			cells = widen(cells, column+1)
			cells[column] = cmp.Or(cells[column], above.value)
		}
	}
	return cells
}
