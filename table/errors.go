package table

import (
	"fmt"
	"strconv"

	"github.com/mostnet/mostnet/internal/words"
)

// A CellError locates a cell, or a whole line, that could not be read.
type CellError struct {
	File   string
	Line   int    // as [Table.Line] counts
	Column string // empty when the whole line is at fault
	Text   string // the cell, when its value is at fault
	Err    error

	inRows bool
}

func (e *CellError) Error() string {
	place := fmt.Sprintf("line %d", e.Line)
	if e.inRows {
		place = fmt.Sprintf("row %d", e.Line)
	}
	if e.File != "" {
		place = printable(e.File) + ": " + place
	}
	if e.Column != "" {
		place += ", column " + words.Quote(e.Column)
	}
	return fmt.Sprintf("%s: %v", place, e.Err)
}

func (e *CellError) Unwrap() error { return e.Err }

// A NoColumnError says that a table has no column of some name.
type NoColumnError struct {
	File    string
	Name    string
	Nearest string   // empty when no name is close
	Names   []string // the columns that there are
}

func (e *NoColumnError) Error() string {
	values := 0
	for _, name := range e.Names {
		if kind := kindOf(Cell{Text: name}); kind == Number || kind == Date {
			values++
		}
	}
	if 2*values > len(e.Names) {
		return e.describe() + "; if the first row is data, set table.Options.NoHeader, and the columns are column1, column2, …"
	}
	return e.describe()
}

func (e *NoColumnError) describe() string {
	message := fmt.Sprintf("%s has no column %s", printable(e.File), words.Quote(e.Name))
	switch {
	case e.Nearest != "":
		return message + "; the nearest name is " + words.Quote(e.Nearest)
	case len(e.Names) == 0:
		return message
	}
	quoted := make([]string, len(e.Names))
	for i, name := range e.Names {
		quoted[i] = words.Quote(name)
	}
	return message + "; it has " + words.Few(quoted)
}

// printable quotes text only if it is unsafe to show as it is.
func printable(text string) string {
	if words.Visible(text) != text {
		return strconv.Quote(text)
	}
	return text
}

// A fileError names the file in an error from a library, whose text may repeat
// the file's own bytes.
type fileError struct {
	file string
	err  error
}

func (e *fileError) Error() string {
	return printable(e.file) + ": " + printable(e.err.Error())
}
func (e *fileError) Unwrap() error { return e.err }
