package feature

import "iter"

// A block is some rows' inputs x, and their cells: in columns from row first on,
// or else row after row.
type block struct {
	*Encoder
	x           []float32
	columns     []cells
	first       int
	byRow       []float64
	labelsByRow []string
}

// numbers yields each row's number, and where in x the place is for that row.
func (b *block) numbers(p Place) iter.Seq2[float64, int] {
	return func(yield func(float64, int) bool) {
		cells, i, step := b.byRow, b.features[p.Feature].cell, b.Encoder.numbers
		if b.columns != nil {
			cells, i, step = b.columns[p.Feature].numbers, b.first, 1
		}
		for at, end, width := p.At, len(b.x), b.width; at < end && yield(cells[i], at); at += width {
			i += step
		}
	}
}

// levels is numbers for labels. It passes over those that have no level.
func (b *block) levels(p Place) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		f := &b.features[p.Feature]
		for row, at := 0, p.At; at < len(b.x); row, at = row+1, at+b.width {
			var slot int32
			if b.columns != nil {
				column := &b.columns[p.Feature]
				slot = column.slots[column.codes[b.first+row]+1]
			} else {
				slot = f.slot(b.labelsByRow[row*b.labels+f.cell])
			}
			if slot >= 0 && !yield(int(slot), at) {
				return
			}
		}
	}
}
