package table

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Writer writes tables with the same columns, one after another, as one file.
type Writer interface {
	Write(t *Table) error
	// Close ends the file, but does not close the stream under it.
	Close() error
}

// ErrOtherColumns is returned by a [Writer] for a table whose columns are not those of the first.
var ErrOtherColumns = errors.New("the table's columns differ from those already written")

// A textWriter writes a line for each row. Each Write passes on all of its rows.
type textWriter struct {
	out          io.Writer
	appendHeader func(dst []byte, names []string) []byte // may be nil
	appendRow    func(dst []byte, t *Table, row int) []byte
	names        []string
	pending      []byte
}

// NewCSVWriter writes CSV with a header. Text that a spreadsheet would run as a
// formula gets an apostrophe before it.
func NewCSVWriter(w io.Writer) Writer { return separator(',').writer(w) }

// NewTSVWriter is [NewCSVWriter] with tabs between the cells.
func NewTSVWriter(w io.Writer) Writer { return separator('\t').writer(w) }

// NewJSONLinesWriter writes each row as [AppendJSONRow] does, on a line of its own.
func NewJSONLinesWriter(w io.Writer) Writer { return &textWriter{out: w, appendRow: AppendJSONRow} }

func (w *textWriter) Write(t *Table) error {
	if w.names == nil {
		if w.names = t.Names(); w.appendHeader != nil {
			w.pending = append(w.appendHeader(w.pending, w.names), '\n')
		}
	} else if !slices.Equal(w.names, t.Names()) {
		return ErrOtherColumns
	}
	for row := range t.Rows() {
		if w.pending = append(w.appendRow(w.pending, t, row), '\n'); len(w.pending) >= 64<<10 {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return w.flush()
}

func (w *textWriter) flush() error {
	_, err := w.out.Write(w.pending)
	w.pending = w.pending[:0]
	return err
}

func (w *textWriter) Close() error { return nil }

// A separator goes between the cells of a line.
type separator byte

func (s separator) writer(w io.Writer) Writer {
	return &textWriter{out: w, appendHeader: s.appendHeader, appendRow: s.appendRow}
}

func (s separator) appendHeader(dst []byte, names []string) []byte {
	for i, name := range names {
		if i > 0 {
			dst = append(dst, byte(s))
		}
		dst = appendCSVText(dst, name)
	}
	return dst
}

func (s separator) appendRow(dst []byte, t *Table, row int) []byte {
	start := len(dst)
	for i, c := range t.Columns {
		if i > 0 {
			dst = append(dst, byte(s))
		}
		if spelling := c.styles[row]; spelling.isNumber() && spelling.notation() != withComma {
			dst = spelling.appendNumber(dst, c.values[row])
		} else {
			dst = appendCSVText(dst, c.text(row))
		}
	}
	if len(dst) == start { // most readers skip an empty line
		dst = append(dst, `""`...)
	}
	return dst
}

func appendCSVText(dst []byte, text string) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	// Semicolons and tabs are quoted too, as some spreadsheets split at them.
	if !strings.ContainsAny(text, ",\"\r\n;\t|") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// isFormula reports text that a spreadsheet might run. A sign before a number,
// or before nothing but other signs, can neither call nor refer to anything.
func isFormula(text string) bool {
	text = trim(text)
	if len(text) < 2 || !strings.ContainsAny(text[:1], "=+-@") {
		return false
	}
	if text[0] == '=' || text[0] == '@' {
		return true
	}
	if r := readText(text); r.kind == Empty || r.kind == Number && r.unit <= currencies {
		return false
	}
	return strings.Trim(text, "+-/") != ""
}

// AppendJSONRow appends a row as one JSON object. A blank is null, unless its
// column was made by [Texts], where it is "".
func AppendJSONRow(dst []byte, t *Table, row int) []byte {
	dst = append(dst, '{')
	for i, c := range t.Columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(appendJSONText(dst, c.Name), ':')
		if value, ok := c.Number(row); ok {
			dst = c.styles[row].appendNumber(dst, value)
		} else if c.styles[row] == blankCell && !c.isText {
			dst = append(dst, "null"...)
		} else {
			dst = appendJSONText(dst, c.text(row))
		}
	}
	return append(dst, '}')
}

func appendJSONText(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // its only error is invalid UTF-8, which it replaces
	return dst
}
