package table

import "sort"

// An origin says where rows came from. Lines are stored only where they jump.
// A nil origin counts rows from 1.
type origin struct {
	file   string
	inRows bool // messages say "row", as the source has no lines
	jumps  []jump
}

type jump struct{ row, line int }

// add records the line of a row, which must follow those added before.
func (o *origin) add(row, line int) {
	if n := len(o.jumps); n == 0 || o.jumps[n-1].line+row-o.jumps[n-1].row != line {
		o.jumps = append(o.jumps, jump{row, line})
	}
}

func (o *origin) line(row int) int {
	if o == nil || len(o.jumps) == 0 {
		return row + 1
	}
	after := sort.Search(len(o.jumps), func(i int) bool { return o.jumps[i].row > row })
	last := o.jumps[max(after-1, 0)]
	return last.line + row - last.row
}

func (o *origin) selectRows(rows []int32) *origin {
	selected := &origin{file: o.file, inRows: o.inRows}
	for i, row := range rows {
		selected.add(i, o.line(int(row)))
	}
	return selected
}

// errorAt locates err on a line and, unless the name is empty, in a column.
func (o *origin) errorAt(line int, column string, err error) *CellError {
	if o == nil {
		o = &origin{inRows: true}
	}
	return &CellError{File: o.file, Line: line, Column: column, Err: err, inRows: o.inRows}
}
