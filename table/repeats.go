package table

import (
	"errors"
	"slices"
	"strings"
)

var errOtherHeader = errors.New("this looks like the header of another file, with other columns; give the files separately, and they are joined by name")

// A heading recognises the header where it comes again, as it does when files are joined end to end.
type heading struct {
	written     []string // nil if no row is to be taken for a header
	places      map[string]int
	words       map[string]bool // the names that are not numbers or dates
	initials    [256]bool       // of the words, to pass over most rows at once
	headsValues bool
}

// newHeading takes no row for a header if that could be data: when the header is all
// numbers, or when a table of labels has its own names among them.
func newHeading(written []string, header outline, below []outline) (h heading) {
	h.places, h.words, h.headsValues = map[string]int{}, map[string]bool{}, headsValues(header, below)
	for i, name := range written {
		folded := strings.ToLower(name)
		if h.places[folded] = i; header.kinds[i] == Text {
			h.words[folded] = true
			h.initials[name[0]], h.initials[folded[0]], h.initials[strings.ToUpper(name)[0]] = true, true, true
		}
	}
	using := 0
	for _, row := range below {
		using += min(h.countWords(row.record), 1)
	}
	namesAreLabels := using > 1 && 4*using > len(below)
	if header.words > 0 && (h.headsValues || len(written) > 1 && !namesAreLabels) {
		h.written = written
	}
	return h
}

func (h *heading) countWords(r record) (count int) {
	for _, cell := range r.cells {
		if h.words[strings.ToLower(trim(cell.Text))] {
			count++
		}
	}
	return count
}

// match reports whether a record is the header and, if its names are in another
// order, which field now holds each column. A header of other columns is an error.
func (h *heading) match(r record) (isHeader bool, fields []int, err error) {
	width := len(h.written)
	if width == 0 || len(r.cells) < width || !h.mayStartHeader(r) || (record{cells: r.cells[width:]}).filled() > 0 {
		return false, nil, nil
	}
	if slices.EqualFunc(r.cells[:width], h.written, func(c Cell, name string) bool { return strings.EqualFold(c.text(), name) }) {
		return true, nil, nil
	}
	fields = slices.Repeat([]int{-1}, width)
	for field, cell := range r.cells[:width] {
		if column, known := h.places[strings.ToLower(cell.text())]; known {
			fields[column] = field
		}
	}
	if !slices.Contains(fields, -1) {
		return true, fields, nil
	}
	if count := h.countWords(r); h.headsValues && count > 1 && 2*count > width && outlineOf(r).typed == 0 {
		return false, nil, errOtherHeader
	}
	return false, nil, nil
}

// mayStartHeader is false for most rows of data, at the cost of a look at their first cells.
func (h *heading) mayStartHeader(r record) bool {
	others := len(h.written) - len(h.words)
	return slices.ContainsFunc(r.cells[:min(others+2, len(h.written))], func(c Cell) bool {
		text := trim(c.Text)
		return text != "" && h.initials[text[0]] && h.words[strings.ToLower(text)]
	})
}

// A reordering says which field holds each column from some row on. With no fields, each holds its own.
type reordering struct {
	row    int
	fields []int
}

// inFirstOrder puts the columns of rows that follow a reordered header back in their places.
func (r *Reader) inFirstOrder(rows *batch) *batch {
	if r.fields == nil && !slices.ContainsFunc(rows.reorderings, func(o reordering) bool { return o.fields != nil }) {
		return rows
	}
	ordered, from := &batch{}, 0
	ordered.widen(len(rows.columns))
	addUpTo := func(end int) {
		moved := *rows
		moved.columns = slices.Clone(rows.columns)
		for column, field := range r.fields {
			moved.columns[column] = rows.columns[field]
		}
		if from < end {
			ordered.addRange(&moved, from, end)
		}
	}
	for _, next := range rows.reorderings {
		addUpTo(next.row)
		from, r.fields = next.row, next.fields
	}
	addUpTo(rows.rows)
	return ordered
}
