package xlsx

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/table"
)

// ErrTooLarge is returned for a table that no Excel sheet can hold.
var ErrTooLarge = fmt.Errorf("an Excel sheet holds at most %d rows below its header, %d columns and %d characters in a cell; write CSV or JSON Lines instead",
	excelize.TotalRows-1, excelize.MaxColumns, excelize.TotalCellChars)

type writer struct {
	out    io.Writer
	book   *excelize.File
	stream *excelize.StreamWriter
	names  []string
	rows   int
	err    error // once set, nothing is written
}

// NewWriter writes a workbook of one sheet, when it is closed. Text is stored as
// text, so nothing in it is run as a formula.
func NewWriter(w io.Writer) table.Writer {
	book := excelize.NewFile()
	stream, err := book.NewStreamWriter(book.GetSheetName(0))
	return &writer{out: w, book: book, stream: stream, err: err}
}

func (w *writer) Write(t *table.Table) error {
	if w.err == nil {
		w.err = w.write(t)
	}
	return w.err
}

func (w *writer) write(t *table.Table) error {
	if max(w.rows, 1)+t.Rows() > excelize.TotalRows || len(t.Columns) > excelize.MaxColumns {
		return ErrTooLarge
	}
	cells := make([]any, len(t.Columns))
	if w.names == nil {
		w.names = t.Names()
		for i, name := range w.names {
			cells[i] = name
		}
		if err := w.addRow(cells); err != nil {
			return err
		}
	} else if !slices.Equal(w.names, t.Names()) {
		return table.ErrOtherColumns
	}
	for row := range t.Rows() {
		for i, c := range t.Columns {
			cells[i] = cellValue(c, row)
		}
		if err := w.addRow(cells); err != nil {
			return err
		}
	}
	return nil
}

// cellValue is what excelize takes: a float64, a string or nil.
func cellValue(c *table.Column, row int) any {
	text := c.Text(row)
	if _, isNumber := c.Number(row); isNumber {
		value, _ := strconv.ParseFloat(text, 64) // from the text, so that a float32 gains no digits
		return value
	}
	if text == "" {
		return nil
	}
	return text
}

func (w *writer) addRow(cells []any) error {
	for _, cell := range cells {
		// excelize would cut such text short without a word.
		if text, _ := cell.(string); len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
			return ErrTooLarge
		}
	}
	w.rows++
	return w.stream.SetRow("A"+strconv.Itoa(w.rows), cells)
}

func (w *writer) Close() error {
	if w.book == nil {
		return w.err
	}
	if w.err == nil {
		w.err = w.stream.Flush()
	}
	if w.err == nil {
		w.err = w.book.Write(w.out)
	}
	w.err = errors.Join(w.err, w.book.Close())
	w.book = nil
	return w.err
}
