package table

import (
	"cmp"
	"sort"
)

// An origin says where rows came from. Lines are stored only where they jump.
// A nil origin counts rows from 1.
type origin struct {
	file   string
	inRows bool // messages say "row", as the source has no lines
	jumps  []jump
}

type jump struct {
	row, line int
	part      *origin // names the row's own file, in a table of several
}

// add records the line of a row, which must follow those added before.
func (o *origin) add(row, line int) { o.addJump(jump{row: row, line: line}) }

func (o *origin) addJump(j jump) {
	if n := len(o.jumps); n == 0 || o.jumps[n-1].at(j.row) != j {
		o.jumps = append(o.jumps, j)
	}
}

// at is the place of a later row that follows on from j.
func (j jump) at(row int) jump { return jump{row, j.line + row - j.row, j.part} }

// addRange records rows from..to of another origin as those from row on. If that origin names a file, they keep the name.
func (o *origin) addRange(row int, other *origin, from, to int) {
	add := func(j jump) {
		if j.part == nil && other.file != "" {
			j.part = other
		}
		o.addJump(jump{row + j.row - from, j.line, j.part})
	}
	if from < to {
		add(other.place(from))
	}
	for _, j := range other.jumps {
		if j.row > from && j.row < to {
			add(j)
		}
	}
}

func (o *origin) place(row int) jump {
	if o == nil || len(o.jumps) == 0 {
		return jump{row: row, line: row + 1}
	}
	after := sort.Search(len(o.jumps), func(i int) bool { return o.jumps[i].row > row })
	return o.jumps[max(after-1, 0)].at(row)
}

func (o *origin) line(row int) int { return o.place(row).line }

func (o *origin) selectRows(rows []int32) *origin {
	selected := &origin{file: o.file, inRows: o.inRows}
	for i, row := range rows {
		from := o.place(int(row))
		selected.addJump(jump{i, from.line, from.part})
	}
	return selected
}

// errorInRow locates err in a row's own file.
func (o *origin) errorInRow(row int, column string, err error) *CellError {
	place := o.place(row)
	return cmp.Or(place.part, o).errorAt(place.line, column, err)
}

// errorAt locates err on a line and, unless the name is empty, in a column.
func (o *origin) errorAt(line int, column string, err error) *CellError {
	if o == nil {
		o = &origin{inRows: true}
	}
	return &CellError{File: o.file, Line: line, Column: column, Err: err, inRows: o.inRows}
}
