package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/internal/unpack"
	"github.com/mostnet/mostnet/table"
)

var errPastLimits = fmt.Errorf("the sheet goes past Excel's %d rows or %d columns; save the table as CSV or Parquet",
	excelize.TotalRows, excelize.MaxColumns)

// rows streams the stored rows of a sheet. It decodes them itself because
// excelize's stream tells neither text from a number nor a formula from a blank.
type rows struct {
	book    *workbook
	part    xmlPart
	claimed int // rows, as the sheet's heading has it
	number  int // of the latest row, from 1
	cells   []table.Cell
	column  int   // of the latest cell, from 1
	spanned int64 // cells so far, with the blanks between them
	inData  bool
	content content
	formats []numberFormat // by column, for the rows below the header
	header  int
}

func (w *workbook) rows(t tab) (*rows, error) {
	part, err := w.open(t.part)
	if err != nil {
		return nil, damaged(err)
	}
	return &rows{book: w, part: part}, nil
}

// next moves to the next stored row, or returns [io.EOF].
func (r *rows) next() error {
	for {
		token, err := r.part.RawToken()
		if errors.Is(err, io.EOF) && !r.inData { // a chart, for one, has no rows
			return io.EOF
		} else if err != nil {
			return damaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := r.start(token); err != nil {
				return err
			}
		case xml.EndElement:
			switch token.Name.Local {
			case "row":
				r.spanned += int64(len(r.cells))
				return unpack.Check(r.book.size, r.spanned)
			case "sheetData":
				return io.EOF
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *rows) start(element xml.StartElement) error {
	switch element.Name.Local {
	case "dimension":
		_, corner, _ := strings.Cut(attribute(element, "ref"), ":")
		_, r.claimed, _ = excelize.CellNameToCoordinates(corner)
	case "sheetData":
		r.inData = true
	case "row":
		number, _ := strconv.Atoi(attribute(element, "r"))
		r.number, r.column, r.cells = max(number, r.number+1), 0, r.cells[:0]
		if r.number > excelize.TotalRows {
			return errPastLimits
		}
	case "c":
		return r.addCell(element)
	}
	return nil
}

func (r *rows) addCell(element xml.StartElement) (err error) {
	r.column++
	if name := attribute(element, "r"); name != "" {
		r.column, err = excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789"))
	}
	if errors.Is(err, excelize.ErrColumnNumber) || r.column > excelize.MaxColumns {
		return errPastLimits
	} else if err != nil {
		return damaged(err)
	}
	if err := r.content.read(r.part.Decoder, "c"); err != nil {
		return damaged(err)
	}
	cell, err := r.cell(attribute(element, "t"), attribute(element, "s"))
	if cell != (table.Cell{}) {
		r.cells = widen(r.cells, r.column)
		r.cells[r.column-1] = cell
	}
	return err
}

func widen(cells []table.Cell, width int) []table.Cell {
	return append(cells, make([]table.Cell, max(width-len(cells), 0))...)
}

// cell makes what the sheet's CSV would hold, but with every digit.
func (r *rows) cell(kind, style string) (table.Cell, error) {
	text := string(r.content.text)
	switch {
	case r.content.isUnsaved(kind, r.book.zeroIsUnsaved):
		return unsaved, nil
	case text == "":
		return table.Cell{}, nil
	}
	switch kind {
	case "s":
		index, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || index < 0 || index >= len(r.book.texts) {
			return table.Cell{}, damaged(fmt.Errorf("the text of a cell in row %d is missing", r.number))
		}
		text = r.book.texts[index]
	case "str", "inlineStr":
		text = unescape(text)
	case "b":
		if truth, err := strconv.ParseBool(text); err == nil {
			text = strings.ToUpper(strconv.FormatBool(truth))
		}
	case "d":
		if at, err := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(text, "Z")); err == nil {
			return table.TimeCell(at), nil
		}
	case "", "n":
		return r.book.styles.cell(text, r.format(style)), nil
	}
	return table.Cell{Text: text}, nil
}

// format is the latest cell's own format, unless its column's is of another kind.
func (r *rows) format(style string) numberFormat {
	own := r.book.styles.format(style)
	if r.number > r.header && r.column <= len(r.formats) && r.formats[r.column-1].kind != own.kind {
		return r.formats[r.column-1]
	}
	return own
}

func countFilled(cells []table.Cell) (count int) {
	for _, cell := range cells {
		if cell != (table.Cell{}) {
			count++
		}
	}
	return count
}
