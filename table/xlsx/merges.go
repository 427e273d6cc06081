package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/table"
)

// A merge is a range of cells shown as one. Its value is stored only at the top left.
type merge struct {
	column      int // the leftmost, from 0
	top, bottom int
	isWide      bool
}

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s[^>]*ref\s*=\s*["'](\w+):(\w+)`)

// merges lists a sheet's merges from the top down. They are stored after the rows,
// so it skims the tags, which is many times faster than decoding them.
func (w *workbook) merges(t tab) (merges []merge, _ error) {
	part, err := w.open(t.part)
	if err != nil {
		return nil, err
	}
	defer func() { _ = part.Close() }()
	for tags := bufio.NewReaderSize(part, 64<<10); ; {
		tag, err := tags.ReadSlice('<')
		if errors.Is(err, io.EOF) {
			slices.SortFunc(merges, func(a, b merge) int { return cmp.Or(a.top-b.top, a.column-b.column) })
			return merges, nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if corners := mergeTag.FindSubmatch(tag); corners != nil {
			left, top, err := excelize.CellNameToCoordinates(string(corners[1]))
			right, bottom, endErr := excelize.CellNameToCoordinates(string(corners[2]))
			if err == nil && endErr == nil {
				merges = append(merges, merge{left - 1, top, bottom, right > left})
			}
		}
	}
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
	ahead []merge
	above []struct { // by column
		value  table.Cell
		bottom int
	}
}

// fill leaves an empty row empty: there, merging has only made the row above taller.
func (f *filler) fill(cells []table.Cell, row int) []table.Cell {
	if len(cells) == 0 {
		return cells
	}
	for ; len(f.ahead) > 0 && f.ahead[0].top <= row; f.ahead = f.ahead[1:] {
		if m := f.ahead[0]; m.top == row && m.column < len(cells) {
			if len(f.above) <= m.column {
				f.above = slices.Grow(f.above, m.column+1)[:m.column+1]
			}
			f.above[m.column].value, f.above[m.column].bottom = cells[m.column], m.bottom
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
