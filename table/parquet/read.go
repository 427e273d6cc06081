// Package parquet reads Parquet files as tables.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/mostnet/mostnet/internal/unpack"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// Format lets [table.Options] accept Parquet files.
var Format = table.Format{Magic: "PAR1\x15", OpenColumns: open}

// A file gives the columns of a Parquet file, a few rows at a time.
type file struct {
	names, notes []string
	columns      []column
	rows         int
	groups       []parquet.RowGroup // not yet begun
	leftInGroup  int64
	runs         []table.Run
	opened       *parquet.File
}

func damaged(cause any) error {
	return fmt.Errorf("the Parquet file is damaged or cut short: %v", cause)
}

func unsupported(feature string) error {
	return fmt.Errorf("the Parquet file %s, which is valid but not supported; write it again with pyarrow, Polars or DuckDB", feature)
}

// survive turns a panic of the library's, on a damaged file, into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}

func open(data *io.SectionReader, _ table.Options) (_ table.ColumnSource, err error) {
	defer survive(&err)
	opened, err := parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if missing, ok := errors.AsType[*thrift.MissingField](err); ok && missing.Field.ID == 2 && missing.Field.Type == thrift.BINARY {
		return nil, unsupported("has a metadata key with no value")
	} else if err != nil {
		return nil, damaged(err)
	}
	h, err := readHints(opened)
	if err != nil {
		return nil, damaged(err)
	}
	f := &file{names: []string{}, groups: opened.RowGroups(), opened: opened}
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
			if codec := chunk.MetaData.Codec; codec == format.Lz4 || codec == format.LZO {
				return nil, unsupported(fmt.Sprintf("has the old %v compression", codec))
			}
			if chunk.MetaData.Codec == format.Lz4Raw {
				if err := checkLZ4(data, &chunk.MetaData); err != nil {
					return nil, damaged(err)
				}
			}
			unpacked += math.Abs(float64(max(chunk.MetaData.TotalUncompressedSize, group.NumRows)))
		}
	}
	if err := unpack.Check(data.Size(), int64(min(unpacked, 1<<62))); err != nil {
		return nil, err
	}
	f.runs = make([]table.Run, len(f.columns))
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
		if isInterval(c.Type()) {
			cell = intervalCell
			f.notes = append(f.notes, fmt.Sprintf("Intervals in column %s were read as seconds, with 30 days to a month.", words.Quote(name)))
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

func (f *file) Read(maxRows int) (_ []table.Run, err error) {
	defer survive(&err)
	for f.leftInGroup <= 0 {
		if len(f.groups) == 0 {
			return nil, io.EOF
		}
		if err := f.startGroup(); err != nil {
			return nil, damaged(err)
		}
	}
	if err := f.turnPages(); err != nil {
		return nil, err
	}
	rows := int(min(f.leftInGroup, int64(maxRows)))
	for i := range f.columns {
		rows = min(rows, f.columns[i].left)
	}
	for i := range f.columns {
		if f.runs[i], err = f.columns[i].take(rows); err != nil {
			return nil, damaged(err)
		}
	}
	f.leftInGroup -= int64(rows)
	return f.runs, nil
}

func (f *file) startGroup() error {
	err := f.Close()
	all := f.opened.Metadata().RowGroups
	chunks, stored := f.groups[0].ColumnChunks(), all[len(all)-len(f.groups)].Columns
	for i := range f.columns {
		c := &f.columns[i]
		c.start(chunks[c.index], chunkBytes(f.opened, &stored[c.index].MetaData))
	}
	f.leftInGroup, f.groups = f.groups[0].NumRows(), f.groups[1:]
	return err
}

// turnPages unpacks the next page of each column that has used up its last, on all cores.
func (f *file) turnPages() error {
	var turns errgroup.Group
	turns.SetLimit(runtime.GOMAXPROCS(0))
	for i := range f.columns {
		if c := &f.columns[i]; c.left == 0 {
			turns.Go(func() (err error) {
				defer survive(&err)
				for c.left == 0 {
					if err := c.turnPage(); err != nil {
						return damaged(err)
					}
				}
				return nil
			})
		}
	}
	return turns.Wait()
}

// Close releases the current row group's pages.
func (f *file) Close() (err error) {
	for i := range f.columns {
		err = errors.Join(err, f.columns[i].close())
	}
	return err
}
