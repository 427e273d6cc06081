package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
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
		place += ", column " + Quote(e.Column)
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
		return e.describe() + "; if the first row is data, pass --no-header, and the columns are column1, column2, …"
	}
	return e.describe()
}

func (e *NoColumnError) describe() string {
	message := fmt.Sprintf("%s has no column %s", printable(e.File), Quote(e.Name))
	switch {
	case e.Nearest != "":
		return message + "; the nearest name is " + Quote(e.Nearest)
	case len(e.Names) == 0:
		return message
	}
	const listed = 8
	var quoted []string
	for _, name := range e.Names[:min(len(e.Names), listed)] {
		quoted = append(quoted, Quote(name))
	}
	message += "; it has " + strings.Join(quoted, ", ")
	if len(e.Names) > listed {
		message += fmt.Sprintf(" and %d more", len(e.Names)-listed)
	}
	return message
}

// Quote makes users' text fit for a message: in quotes, cut short when long, and
// with anything that could drive a terminal escaped.
func Quote(text string) string {
	const longest = 80
	if utf8.RuneCountInString(text) > longest {
		return fmt.Sprintf("%.*q…", longest, text)
	}
	return strconv.Quote(text)
}

// printable quotes text only if it is unsafe to show as it is.
func printable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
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

func (e *fileError) Error() string { return printable(e.file) + ": " + printable(e.err.Error()) }
func (e *fileError) Unwrap() error { return e.err }

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
