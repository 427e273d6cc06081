package xlsx

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/table"
)

var errTooLarge = fmt.Errorf("an Excel sheet holds at most %d rows below its header, %d columns and %d characters in a cell; write CSV or JSON Lines instead",
	excelize.TotalRows-1, excelize.MaxColumns, excelize.TotalCellChars)

const sheetPart = "xl/worksheets/sheet1.xml"

// A writer streams rows into an empty workbook of excelize's. It spells the rows
// itself because excelize's stream writer cuts numbers to 15 digits.
type writer struct {
	archive *zip.Writer
	sheet   *bufio.Writer // keeps its first error until it is flushed
	names   []string
	letters []string // of the columns
	rows    int
	err     error
}

// NewWriter writes a workbook of one sheet, which is complete once it is closed.
// Text is stored as text, so nothing in it is run as a formula.
func NewWriter(w io.Writer) table.Writer { return &writer{archive: zip.NewWriter(w)} }

func (w *writer) Write(t *table.Table) error {
	if w.err == nil {
		w.err = w.write(t)
	}
	return w.err
}

func (w *writer) write(t *table.Table) error {
	if max(w.rows, 1)+t.Rows() > excelize.TotalRows || len(t.Columns) > excelize.MaxColumns {
		return errTooLarge
	}
	if w.sheet == nil {
		if err := w.start(t.Names()); err != nil {
			return err
		}
	} else if !slices.Equal(w.names, t.Names()) {
		return table.ErrOtherColumns
	}
	for row := range t.Rows() {
		err := w.addRow(func(column int) (string, bool) {
			_, isNumber := t.Columns[column].Number(row)
			return t.Columns[column].Text(row), isNumber
		})
		if err != nil {
			return err
		}
	}
	return w.sheet.Flush()
}

// start writes everything up to the end of the header.
func (w *writer) start(names []string) error {
	book := excelize.NewFile()
	defer book.Close()
	empty, err := book.WriteToBuffer()
	if err != nil {
		return err
	}
	parts, err := zip.NewReader(bytes.NewReader(empty.Bytes()), int64(empty.Len()))
	if err != nil {
		return err
	}
	for _, part := range parts.File {
		if part.Name != sheetPart {
			err = errors.Join(err, w.archive.Copy(part))
		}
	}
	sheet, createErr := w.archive.Create(sheetPart)
	if err = errors.Join(err, createErr); err != nil {
		return err
	}
	w.sheet, w.names = bufio.NewWriterSize(sheet, 64<<10), names
	for column := range names {
		letters, _ := excelize.ColumnNumberToName(column + 1)
		w.letters = append(w.letters, letters)
	}
	fmt.Fprint(w.sheet, xml.Header, `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>`)
	return w.addRow(func(column int) (string, bool) { return names[column], false })
}

func (w *writer) addRow(cell func(column int) (text string, isNumber bool)) error {
	w.rows++
	fmt.Fprintf(w.sheet, `<row r="%d">`, w.rows)
	for column, letters := range w.letters {
		switch text, isNumber := cell(column); {
		case isNumber:
			fmt.Fprintf(w.sheet, `<c r="%s%d"><v>%s</v></c>`, letters, w.rows, text)
		case len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars:
			return errTooLarge
		case text != "":
			fmt.Fprintf(w.sheet, `<c r="%s%d" t="inlineStr"><is><t xml:space="preserve">%s</t></is></c>`, letters, w.rows, escape(text))
		}
	}
	_, err := w.sheet.WriteString("</row>")
	return err
}

// escape spells what XML cannot hold as Excel does, like _x001B_.
func escape(text string) string {
	var escaped strings.Builder
	for at, r := range text {
		if r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff {
			fmt.Fprintf(&escaped, "_x%04X_", r)
		} else if rest := text[at:]; len(rest) >= 7 && rest[:2] == "_x" && rest[6] == '_' {
			escaped.WriteString("_x005F_")
		} else {
			escaped.WriteRune(r)
		}
	}
	return html.EscapeString(escaped.String())
}

func (w *writer) Close() error {
	if w.err == nil && w.sheet == nil {
		w.err = w.start(nil)
	}
	if w.err == nil && w.archive != nil {
		fmt.Fprint(w.sheet, "</sheetData></worksheet>")
		w.err, w.archive = errors.Join(w.sheet.Flush(), w.archive.Close()), nil
	}
	return w.err
}
