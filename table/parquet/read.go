// Package parquet reads Parquet files as tables.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mostnet/mostnet/internal/unpack"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// Format lets [table.Options] accept Parquet files.
var Format = table.Format{Magic: "PAR1\x15", Open: open}

// A file gives the rows of a Parquet file, turning a few at a time from columns into rows.
type file struct {
	names, notes []string
	columns      []column
	rows         int
	groups       []parquet.RowGroup // not yet begun
	leftInGroup  int64
	values       []parquet.Value
	buffer       []table.Cell
	ready        []table.Cell // the part of buffer not yet handed out
}

type column struct {
	index  int
	cell   func(parquet.Value) table.Cell
	reader parquet.ColumnChunkValueReader
}

func damaged(cause any) error {
	return fmt.Errorf("the Parquet file is damaged or cut short: %v", cause)
}

// survive turns a panic of the library's, on a damaged file, into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}

func open(data *io.SectionReader, _ table.Options) (_ table.Source, err error) {
	defer survive(&err)
	opened, err := parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	h, err := readHints(opened)
	if err != nil {
		return nil, damaged(err)
	}
	f := &file{names: []string{}, groups: opened.RowGroups()}
	for _, child := range opened.Root().Columns() {
		f.addColumns(child, &h)
	}
	f.findHalves(opened.Metadata().Schema)
	if len(f.columns) == 0 {
		return nil, errors.New("the Parquet file has no column with one value in each row")
	}
	unpacked := 0.0 // a float, since a damaged file's claims may overflow
	for _, group := range opened.Metadata().RowGroups {
		f.rows += int(group.NumRows)
		for _, chunk := range group.Columns {
			unpacked += math.Abs(float64(max(chunk.MetaData.TotalUncompressedSize, group.NumRows)))
		}
	}
	if err := unpack.Check(data.Size(), int64(min(unpacked, 1<<62))); err != nil {
		return nil, err
	}
	rowsAtOnce := max(16, 8192/len(f.columns))
	f.values = make([]parquet.Value, rowsAtOnce)
	f.buffer = make([]table.Cell, rowsAtOnce*min(len(f.columns), table.MaxColumns))
	return f, nil
}

// addColumns flattens structs into columns with dotted names.
func (f *file) addColumns(c *parquet.Column, h *hints) {
	name := nameOf(c)
	switch {
	case c.MaxRepetitionLevel() > 0:
		f.notes = append(f.notes, fmt.Sprintf("Skipped column %s, which holds lists.", words.Quote(c.Path()[0])))
	case h.isUnnamedIndex(name):
		f.notes = append(f.notes, fmt.Sprintf("Skipped column %s, an unnamed pandas index; to keep it, name it before saving.", words.Quote(name)))
	case c.Leaf():
		cell := converter(c.Type())
		if tick := h.ticks[name]; tick != 0 && isPlainInt64(c.Type()) {
			cell = func(v parquet.Value) table.Cell { return secondsCell(v.Int64(), tick) }
			f.notes = append(f.notes, fmt.Sprintf("Durations in column %s were read as seconds.", words.Quote(name)))
		}
		f.names = append(f.names, name)
		f.columns = append(f.columns, column{index: c.Index(), cell: cell})
	default:
		for _, child := range c.Columns() {
			f.addColumns(child, h)
		}
	}
}

// findHalves looks in the file's own schema for 16-bit floats, which the library takes for plain bytes.
func (f *file) findHalves(schema []format.SchemaElement) {
	var isHalf []bool
	for _, element := range schema[1:] {
		if element.NumChildren.V == 0 {
			_, half := element.LogicalType.Value.(*format.Float16Type)
			isHalf = append(isHalf, half)
		}
	}
	for i, c := range f.columns {
		if isHalf[c.index] {
			f.columns[i].cell = halfCell
		}
	}
}

func (f *file) Names() []string { return f.names }
func (f *file) Rows() int       { return f.rows }
func (f *file) Notes() []string { return f.notes }

func (f *file) Read() ([]table.Cell, error) {
	if len(f.ready) == 0 {
		if err := f.refill(); err != nil {
			return nil, err
		}
	}
	row := f.ready[:len(f.columns)]
	f.ready = f.ready[len(f.columns):]
	return row, nil
}

func (f *file) refill() (err error) {
	defer survive(&err)
	for f.leftInGroup <= 0 {
		if len(f.groups) == 0 {
			return io.EOF
		}
		if err := f.Close(); err != nil {
			return damaged(err)
		}
		chunks := f.groups[0].ColumnChunks()
		for i, c := range f.columns {
			f.columns[i].reader = parquet.NewColumnChunkValueReader(chunks[c.index])
		}
		f.leftInGroup, f.groups = f.groups[0].NumRows(), f.groups[1:]
	}
	rows, width := int(min(f.leftInGroup, int64(len(f.values)))), len(f.columns)
	for i, c := range f.columns {
		for row := 0; row < rows; {
			n, err := c.reader.ReadValues(f.values[:rows-row])
			if err != nil && (!errors.Is(err, io.EOF) || row+n < rows) {
				return damaged(err)
			}
			for _, value := range f.values[:n] {
				if cell := &f.buffer[row*width+i]; value.IsNull() {
					*cell = table.Cell{}
				} else {
					*cell = c.cell(value)
				}
				row++
			}
		}
	}
	f.leftInGroup -= int64(rows)
	f.ready = f.buffer[:rows*width]
	return nil
}

// Close releases the current row group's pages.
func (f *file) Close() (err error) {
	for i, c := range f.columns {
		if c.reader != nil {
			err = errors.Join(err, c.reader.Close())
			f.columns[i].reader = nil
		}
	}
	return err
}
