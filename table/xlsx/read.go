// Package xlsx reads and writes Excel workbooks as tables.
package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/table"
)

// Format lets [table.Options] accept .xlsx and .xlsm files.
var Format = table.Format{Magic: "PK\x03\x04", Open: open}

var errNotWorkbook = errors.New("this is a zip file but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")

// A sheet gives the rows of one worksheet.
//
// excelize streams either stored values or shown ones. Only the first have every
// digit, and only the second tell a date or a boolean from a number, so a second
// pass follows the first, as far as it is needed.
type sheet struct {
	archive       *zip.Reader
	book          *excelize.File
	name          string
	notes         []string
	stored, shown *excelize.Rows
	row, shownRow int
	claimedRows   int
	styles        styles
	hasNumbers    map[int]bool // columns where a 0 or 1 has turned out not to be a boolean
	hasCommas     bool         // some text is a number with a comma
	isNumeric     map[int]bool
	cells         []table.Cell
}

func open(data *io.SectionReader, o table.Options) (table.Source, error) {
	archive, err := zip.NewReader(data, data.Size())
	if err != nil {
		return nil, damaged(err)
	}
	if err := checkArchive(archive, data.Size()); err != nil {
		return nil, err
	}
	// Parts above this size go to temporary files, where shared strings are slow to look up.
	const inMemory = 64 << 20
	book, err := excelize.OpenReader(data, excelize.Options{UnzipXMLSizeLimit: inMemory})
	if err != nil {
		return nil, damaged(err)
	}
	s := &sheet{archive: archive, book: book, hasNumbers: map[int]bool{}, isNumeric: map[int]bool{}}
	if err := s.start(o.Sheet); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func damaged(err error) error {
	return errors.New("the workbook is damaged or cut short: " + err.Error())
}

func checkArchive(archive *zip.Reader, size int64) error {
	unpacked, isWorkbook := int64(0), false
	for _, part := range archive.File {
		isWorkbook = isWorkbook || strings.HasSuffix(strings.ToLower(part.Name), "workbook.xml")
		unpacked += int64(min(part.UncompressedSize64, math.MaxInt64))
		if err := table.CheckUnpacked(size, unpacked); err != nil {
			return err
		}
	}
	if !isWorkbook {
		return errNotWorkbook
	}
	return nil
}

func (s *sheet) start(wanted string) (err error) {
	names := s.book.GetSheetList()
	if len(names) == 0 {
		return errNotWorkbook
	}
	if s.name, err = s.choose(names, wanted); err != nil {
		return err
	}
	if wanted == "" && len(names) > 1 {
		s.notes = []string{fmt.Sprintf("Read sheet %s, of %d; --sheet picks another.", table.Quote(s.name), len(names))}
	}
	if s.styles, err = simplifyStyles(s.book); err != nil {
		return damaged(err)
	}
	if area, err := s.book.GetSheetDimension(s.name); err == nil {
		_, corner, _ := strings.Cut(area, ":")
		_, s.claimedRows, _ = excelize.CellNameToCoordinates(corner)
	}
	if s.stored, err = s.book.Rows(s.name); err != nil {
		return damaged(err)
	}
	return nil
}

// choose finds the wanted sheet or else the first visible one that looks like a
// table, passing over covers and notes.
func (s *sheet) choose(names []string, wanted string) (string, error) {
	if wanted != "" {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
			return names[i], nil
		}
		if number, err := strconv.Atoi(wanted); err == nil && number >= 1 && number <= len(names) {
			return names[number-1], nil
		}
		return "", fmt.Errorf("there is no sheet %s; the nearest name is %s",
			table.Quote(wanted), table.Quote(cmp.Or(table.Nearest(wanted, names), names[0])))
	}
	best, bestLikeness := names[0], 0
	for _, name := range names {
		if visible, _ := s.book.GetSheetVisible(name); visible && len(names) > 1 {
			if likeness := s.likeness(name); likeness > bestLikeness {
				best, bestLikeness = name, likeness
			}
		}
	}
	return best, nil
}

// likeness grades the top of a sheet: 0 if empty, 1 for a single column or row,
// 2 for a few wider rows, and 3 for many.
func (s *sheet) likeness(name string) int {
	rows, err := s.book.Rows(name)
	if err != nil {
		return 0
	}
	defer func() { _ = rows.Close() }()
	filled, wide := 0, 0
	for row := 0; row < 50 && rows.Next(); row++ {
		cells, _ := rows.Columns(excelize.Options{RawCellValue: true})
		count := len(slices.DeleteFunc(cells, func(text string) bool { return text == "" }))
		filled += count
		if count > 1 {
			wide++
		}
	}
	switch {
	case wide > 10:
		return 3
	case wide > 1:
		return 2
	}
	return min(filled, 1)
}

func (s *sheet) Names() []string { return nil }
func (s *sheet) Rows() int       { return s.claimedRows }
func (s *sheet) Notes() []string { return s.notes }

func (s *sheet) Read() ([]table.Cell, error) {
	if !s.stored.Next() {
		return nil, s.finish()
	}
	s.row++
	stored, err := s.stored.Columns(excelize.Options{RawCellValue: true})
	var shown []string
	if err == nil && s.needsShown(stored) {
		shown, err = s.readShown()
	}
	if err != nil {
		return nil, damaged(err)
	}
	s.cells = s.cells[:0]
	for column, text := range stored {
		look := text
		if column < len(shown) {
			look = shown[column]
		}
		if isBit(text) && look == text {
			s.hasNumbers[column] = true
		}
		s.cells = append(s.cells, s.styles.cell(text, look))
		s.hasCommas = s.hasCommas || strings.Contains(text, ",") && strings.Trim(text, "0123456789,.-%€ ") == ""
	}
	if s.hasCommas {
		s.markTrueNumbers()
	}
	return s.cells, nil
}

// markTrueNumbers keeps the number 1.234 from being taken for the text 1.234, which
// beside text such as 2,5 means 1234. Asking a cell's type loads the whole sheet,
// so it is done only on such sheets, and once for each column.
func (s *sheet) markTrueNumbers() {
	for column, cell := range s.cells {
		if point := len(cell.Text) - len(".234"); point < 1 || cell.Text[point] != '.' {
			continue
		}
		value, err := strconv.ParseFloat(cell.Text, 64)
		if err != nil {
			continue
		}
		if _, asked := s.isNumeric[column]; !asked {
			name, _ := excelize.CoordinatesToCellName(column+1, s.row)
			kind, _ := s.book.GetCellType(s.name, name)
			s.isNumeric[column] = kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber
		}
		if s.isNumeric[column] {
			s.cells[column] = table.NumberCell(value)
		}
	}
}

func isBit(text string) bool { return text == "0" || text == "1" }

func (s *sheet) needsShown(stored []string) bool {
	for column, text := range stored {
		if s.styles.matter || isBit(text) && !s.hasNumbers[column] {
			return true
		}
	}
	return false
}

func (s *sheet) readShown() (_ []string, err error) {
	if s.shown == nil {
		if s.shown, err = s.book.Rows(s.name); err != nil {
			return nil, err
		}
	}
	for ; s.shownRow < s.row; s.shownRow++ {
		s.shown.Next()
	}
	return s.shown.Columns()
}

// finish tells the end of the sheet from malformed XML, at which excelize stops without a word.
func (s *sheet) finish() error {
	if err := s.stored.Error(); err != nil {
		return damaged(err)
	}
	if s.row == s.claimedRows {
		return io.EOF
	}
	for _, part := range s.archive.File {
		if strings.HasPrefix(part.Name, "xl/worksheets/") && strings.HasSuffix(part.Name, ".xml") {
			if err := checkXML(part); err != nil {
				return damaged(err)
			}
		}
	}
	s.claimedRows = s.row
	return io.EOF
}

func checkXML(part *zip.File) error {
	text, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = text.Close() }()
	for decoder := xml.NewDecoder(text); err == nil; {
		_, err = decoder.Token()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s *sheet) Close() (err error) {
	for _, rows := range []*excelize.Rows{s.stored, s.shown} {
		if rows != nil {
			err = errors.Join(err, rows.Close())
		}
	}
	return errors.Join(err, s.book.Close())
}
