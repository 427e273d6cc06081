// Package xlsx reads and writes Excel workbooks as tables.
package xlsx

import (
	"fmt"
	"io"

	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// Format lets [table.Options] accept .xlsx and .xlsm files.
var Format = table.Format{Magic: "PK\x03\x04", Open: open}

// A sheet gives every row of one worksheet, even the empty ones that are not stored.
type sheet struct {
	stored   *rows
	row      int
	header   int // the row, or 0 if there is none
	merged   filler
	formulas formulaCheck
	notes    []string
	err      error
}

func open(data *io.SectionReader, o table.Options) (table.Source, error) {
	book, err := openWorkbook(data)
	if err != nil {
		return nil, err
	}
	s := &sheet{}
	var chosen tab
	if o.Sheet != "" {
		chosen, err = book.find(o.Sheet)
	} else if chosen, err = book.choose(); len(book.tabs) > 1 {
		s.notes = []string{fmt.Sprintf("Read sheet %s, of %d; table.Options.Sheet picks another.", words.Quote(chosen.Name), len(book.tabs))}
	}
	if err != nil {
		return nil, err
	}
	if !o.NoHeader {
		s.header = book.glimpse(chosen).header
	}
	whole, err := book.skim(chosen, s.header)
	if err != nil {
		return nil, damaged(err)
	}
	book.zeroIsUnsaved = book.needsCalcs && whole.hasZero && !whole.hasResults && !book.hasResultsBeside(chosen)
	if top := book.glimpse(chosen); top.firstUnsaved != "" {
		s.notes = append(s.notes, fmt.Sprintf("Cell %s is a %s. To use such columns, %s.", top.firstUnsaved, unsavedFault, unsavedRemedy))
	}
	if s.merged.ahead = mergesToFill(whole.merges, s.header); len(s.merged.ahead) > 0 {
		first := s.merged.ahead[0]
		s.notes = append(s.notes, fmt.Sprintf("Merged cells, such as %s:%s, were filled down with their value.",
			cellName(first.column, first.top), cellName(first.column, first.bottom)))
	}
	if s.stored, err = book.rows(chosen); err != nil {
		return nil, err
	}
	formats, notes := columnFormats(whole.formats)
	s.stored.formats, s.stored.header, s.notes = formats, s.header, append(s.notes, notes...)
	return s, nil
}

func (s *sheet) Names() []string { return nil }
func (s *sheet) Rows() int       { return s.stored.claimed }
func (s *sheet) Notes() []string { return s.notes }
func (s *sheet) Close() error    { return s.stored.part.Close() }

func (s *sheet) Read() ([]table.Cell, error) {
	if s.row++; s.err == nil && s.row > s.stored.number {
		s.err = s.stored.next()
	}
	if s.err != nil {
		return nil, s.err
	} else if s.row < s.stored.number {
		return s.merged.fill(nil, s.row), nil
	}
	cells := s.merged.fill(s.stored.cells, s.row)
	if s.row > s.header {
		s.err = s.formulas.add(cells, s.row)
	}
	return cells, s.err
}
