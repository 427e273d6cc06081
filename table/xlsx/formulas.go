package xlsx

import (
	"fmt"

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

// isUnsaved tells a missing result from a result of "". XlsxWriter saves 0 for
// every result, and asks for the true ones to be worked out on opening.
func (c *content) isUnsaved(kind string, needsCalcs bool) bool {
	isEmptyText := c.hasValue && (kind == "str" || kind == "inlineStr")
	return c.hasFormula && (len(c.text) == 0 && !isEmptyText || needsCalcs && string(c.text) == "0")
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
