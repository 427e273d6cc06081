package xlsx

import (
	"fmt"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/internal/words"
)

// A formatTally counts a column's numbers by the kind of their format. A format only
// says how a value is shown, so every number of a column must be read in the same way.
type formatTally [formatKinds]struct {
	count int
	first numberFormat
}

func (t *formatTally) add(format numberFormat) {
	seen := &t[format.kind]
	if seen.count == 0 {
		seen.first = format
	}
	seen.count++
}

// usual is the commonest format. The general one loses a tie, as it is what a cell has when nobody chose.
func (t *formatTally) usual() (format numberFormat, isOnly bool) {
	most, all := 0, 0
	for _, seen := range t {
		if all += seen.count; seen.count >= most && seen.count > 0 {
			format, most = seen.first, seen.count
		}
	}
	return format, most == all
}

// columnFormats gives each column its usual format, with a note if some cells have another.
func columnFormats(tallies []formatTally) (formats []numberFormat, notes []string) {
	var mixed []string
	for column := range tallies {
		format, isOnly := tallies[column].usual()
		if formats = append(formats, format); !isOnly {
			letters, _ := excelize.ColumnNumberToName(column + 1)
			mixed = append(mixed, letters)
		}
	}
	if len(mixed) > 0 {
		notes = []string{fmt.Sprintf("Number formats differ within %s (%s); each number was read in its column's commonest format.",
			words.Counted(len(mixed), "column"), words.Few(mixed))}
	}
	return formats, notes
}
