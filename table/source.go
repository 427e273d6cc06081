package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/mostnet/mostnet/internal/unpack"
)

// A Format is a binary file format that lives in another package.
type Format struct {
	Magic string // the bytes that such files start with
	Open  func(data *io.SectionReader, o Options) (Source, error)
	// OpenColumns takes the place of Open for a format that is stored column by column.
	OpenColumns func(data *io.SectionReader, o Options) (ColumnSource, error)
}

// A Source gives the rows of a file in some [Format].
type Source interface {
	// Names lists the columns. It is nil for a sheet, whose header is to be found
	// among its rows, and whose rows may differ in length.
	Names() []string
	// Read returns the next row, valid until the next call, or [io.EOF]. In a sheet,
	// a nil row is only spacing, and an empty one is a row of blanks.
	Read() ([]Cell, error)
	// Rows is the number of rows that the file claims, or 0 if unknown.
	Rows() int
	// Notes says what was decided in opening the file, in plain sentences.
	Notes() []string
	io.Closer
}

// A Cell is a number, or a text to be read as in a CSV file. The zero Cell is blank.
type Cell struct {
	Text     string
	Number   float64
	IsNumber bool
}

// NumberCell holds a number.
func NumberCell(value float64) Cell { return Cell{Number: value, IsNumber: true} }

// TimeCell holds a date, as its ISO 8601 text in UTC.
func TimeCell(at time.Time) Cell {
	at = at.UTC()
	if at.Unix()%(24*60*60) == 0 && at.Nanosecond() == 0 {
		return Cell{Text: at.Format(time.DateOnly)}
	}
	return Cell{Text: at.Format("2006-01-02 15:04:05.999999999")}
}

// ClockCell holds a time of day or a duration, as text such as 13:05:00.
func ClockCell(since time.Duration) Cell {
	sign := ""
	if since < 0 {
		sign, since = "-", -since
	}
	return Cell{Text: fmt.Sprintf("%s%02d%s", sign, since/time.Hour, time.Time{}.Add(since).Format(":04:05.999999999"))}
}

func (c Cell) text() string {
	if c.IsNumber {
		return string(shortest64.appendNumber(nil, c.Number))
	}
	return trim(c.Text)
}

func (c Cell) isBlank() bool { return !c.IsNumber && trim(c.Text) == "" }

// A sourceBatcher gathers the rows of a Source.
type sourceBatcher struct {
	grid
	source  Source
	line    int
	head    []record // read ahead to find a sheet's header
	rows    batch
	blanks  []record // empty rows held back, as those at the end are not data
	spanned int64    // by such rows so far, in cells
	margin  int      // empty columns to the left of the table
	fitted  []Cell
	isSheet bool
}

func newSourceBatcher(source Source, name string, o Options) (*sourceBatcher, error) {
	b := &sourceBatcher{source: source, isSheet: source.Names() == nil}
	b.origin, b.notes = origin{file: name, inRows: true}, source.Notes()
	if !b.isSheet {
		return b, b.setNames(source.Names(), 1)
	}
	var head, all []record
	width := 0
	for len(head) < headRecords {
		r, err := b.read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		r.cells = slices.Clone(r.cells)
		if all = append(all, r); r.filled() > 0 {
			head, width = append(head, r), max(width, len(r.cells))
		}
	}
	b.margin = width
	for _, r := range head {
		b.margin = min(b.margin, slices.IndexFunc(r.cells, func(c Cell) bool { return !c.isBlank() }))
	}
	if o.NoHeader || len(o.Layouts) > 0 {
		b.margin = 0 // columns are known by position
	}
	even := make([]record, len(head))
	for i, r := range head {
		even[i] = record{slices.Concat(r.cells[b.margin:], make([]Cell, width-len(r.cells))), r.line}
	}
	lastLine, err := b.findHeader(even, o)
	b.head = slices.DeleteFunc(all, func(r record) bool { return r.line <= lastLine })
	return b, err
}

func (b *sourceBatcher) read() (record, error) {
	if len(b.head) > 0 {
		r := b.head[0]
		b.head = b.head[1:]
		return r, nil
	}
	row, err := b.source.Read()
	b.line++
	return record{row, b.line}, err
}

func (b *sourceBatcher) share() float64 {
	if rows := b.source.Rows(); rows > 0 {
		return float64(b.line) / float64(rows)
	}
	return 0
}

func (b *sourceBatcher) next() (*batch, bool, error) {
	b.rows.reset(len(b.names))
	for {
		r, err := b.read()
		switch {
		case errors.Is(err, io.EOF):
			return &b.rows, true, nil
		case err != nil:
		case b.rows.isFull() && (!b.isSheet || r.filled() > 0): // so the last batch is never empty
			b.head = slices.Insert(b.head, 0, r)
			return &b.rows, false, nil
		case b.isSheet:
			err = b.addSheetRow(r)
		default:
			err = b.addCells(&b.rows, r)
		}
		if err != nil {
			return nil, false, err
		}
	}
}

// addSheetRow fits a row to the table's width. Cells beside the table have no name to be known by.
func (b *sourceBatcher) addSheetRow(r record) error {
	width := len(b.names)
	from, to := min(b.margin, len(r.cells)), min(b.margin+width, len(r.cells))
	b.rows.skipped.add(strayCells, record{cells: r.cells[:from]}.filled()+record{cells: r.cells[to:]}.filled(), r.line)
	if r.cells = r.cells[from:to]; r.filled() == 0 {
		b.blanks = append(b.blanks, r)
		return nil
	}
	b.spanned += int64(len(b.blanks) * width)
	if err := unpack.Check(0, b.spanned); err != nil {
		return err
	}
	b.fitted = append(b.fitted[:0], make([]Cell, width)...)
	for _, blank := range b.blanks {
		if blank.cells != nil {
			blank.cells = b.fitted
		}
		if err := b.add(&b.rows, blank); err != nil {
			return err
		}
	}
	b.blanks = b.blanks[:0]
	b.fitted = append(append(b.fitted[:0], r.cells...), make([]Cell, width-len(r.cells))...)
	return b.add(&b.rows, record{b.fitted, r.line})
}
