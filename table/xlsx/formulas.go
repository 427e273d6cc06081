package xlsx

import (
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/table"
)

const (
	unsavedFault  = "formula with no saved value"
	unsavedRemedy = "recalculate and save in Excel or LibreOffice"
)

// unsaved stands for a formula that was never worked out. A column of them leaves
// the other columns usable, and any message that quotes it says what to do.
var unsaved = table.Cell{Text: unsavedFault + "; " + unsavedRemedy}

// hasResultsBeside reports whether a formula on another sheet saved anything but 0. XlsxWriter
// saves 0 for every result. It also asks for recalculation, but so do writers that save true results.
func (w *workbook) hasResultsBeside(read tab) bool {
	return slices.ContainsFunc(w.tabs, func(t tab) bool {
		if t == read {
			return false
		}
		other, _ := w.skim(t, 0) // a damaged sheet shows no results
		return other.hasResults
	})
}

// isUnsaved tells a missing result from a result of "".
func (c *content) isUnsaved(kind string, zeroIsUnsaved bool) bool {
	isEmptyText := c.hasValue && (kind == "str" || kind == "inlineStr")
	return c.hasFormula && (len(c.text) == 0 && !isEmptyText || zeroIsUnsaved && string(c.text) == "0")
}

func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row)
	return name
}

// A formulaCheck refuses a column that has both values and unsaved formulas,
// where those would pass for one more label.
type formulaCheck []struct {
	unsavedRow int
	hasValue   bool
}

func (f *formulaCheck) add(cells []table.Cell, row int) error {
	*f = append(*f, make(formulaCheck, max(len(cells)-len(*f), 0))...)
	for column, cell := range cells {
		seen := &(*f)[column]
		if cell == unsaved {
			seen.unsavedRow = row
		} else if cell != (table.Cell{}) {
			seen.hasValue = true
		}
		if seen.hasValue && seen.unsavedRow > 0 {
			return fmt.Errorf("cell %s is a %s", cellName(column, seen.unsavedRow), unsaved.Text)
		}
	}
	return nil
}
