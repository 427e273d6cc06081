package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/words"
)

// headRecords is how many filled records are studied to find the separator and the header.
const headRecords = 60

// An outline is a record with each cell reduced to its kind.
type outline struct {
	record
	kinds                []Kind
	filled, words, typed int
}

func outlineOf(r record) outline {
	o := outline{record: r, kinds: make([]Kind, len(r.cells)), filled: r.filled()}
	for i, cell := range r.cells {
		switch o.kinds[i] = kindOf(cell); o.kinds[i] {
		case Text:
			o.words++
		case Number, Date:
			o.typed++
		case Empty:
		}
	}
	return o
}

func kindOf(cell Cell) Kind {
	text := trim(cell.Text)
	if cell.IsNumber {
		return Number
	} else if text == "" {
		return Empty
	} else if _, spelling := parsePlain(text); spelling.isNumber() {
		return Number
	}
	if r := readText(text); !r.tentative {
		return r.kind
	}
	return Text // such as the name "2024 sales"
}

// usualWidth is the commonest number of fields above one, with the number of
// records that have it. The earlier wins a tie, as the header comes first.
func usualWidth(head []record) (width, count int) {
	counts := map[int]int{}
	for _, r := range head {
		counts[len(r.cells)]++
	}
	width = 1
	for _, r := range head {
		if n := len(r.cells); n > 1 && counts[n] > count {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// findHeader names the columns from the first filled records, and returns the
// line on which the last record before the data starts.
func (g *grid) findHeader(head []record, o Options) (lastLine int, err error) {
	if len(head) == 0 {
		return 0, errEmpty
	}
	g.isGrid = true
	width, _ := usualWidth(head)
	if width > MaxColumns {
		return 0, g.errorAt(head[0].line, "", errTooManyColumns)
	}
	if o.NoHeader {
		g.maxFields = len(head[0].cells)
		g.names, _ = distinctNames(make([]string, g.maxFields))
		return 0, nil
	}
	outlines := make([]outline, len(head))
	for i, r := range head {
		outlines[i] = outlineOf(r)
	}
	if names := layoutFor(outlines, o.Layouts); names != nil {
		g.maxFields, g.notes = len(names), append(g.notes, "The file has no header, so its columns were taken in the expected order.")
		return 0, g.setNames(names, head[0].line)
	}
	at := headerIndex(outlines, width)
	header := outlines[at]
	if at > 0 {
		g.notes = append(g.notes, fmt.Sprintf("Skipped %s above the header, which is on line %d.", words.Counted(at, "title line"), header.line))
	}
	g.maxFields = max(len(header.cells), width)
	unnamed := 0
	if len(header.cells) == width-1 && hasRowNames(header.record, slices.DeleteFunc(slices.Clone(head[at+1:]), isFooter), g.separator) {
		unnamed = 1
		g.notes = append(g.notes, "The header is one name short, so the first column was taken for row names, as R writes them.")
	}
	written := make([]string, usedWidth(head[at:], len(header.cells)))
	for i := range written {
		written[i] = strings.Clone(header.cells[i].text())
	}
	g.header = newHeading(written, header, outlines[at+1:])
	if header.typed > 0 && at+1 < len(head) && slices.Equal(header.kinds, outlines[at+1].kinds) {
		g.notes = append(g.notes, fmt.Sprintf("Line %d was taken as the header; if it is data, set table.Options.NoHeader.", header.line))
	}
	lastLine = header.line
	if at+1 < len(head) && isUnitsRow(outlines[at+1], outlines[at+2:]) {
		lastLine = head[at+1].line
		g.notes = append(g.notes, fmt.Sprintf("Skipped line %d, which gives the columns' units.", lastLine))
	}
	if at+1 < len(head) && isRule(head[at+1]) {
		lastLine = head[at+1].line
	}
	return lastLine, g.setNames(append(make([]string, unnamed), written...), header.line)
}

// hasRowNames reports rows that all start with a name of their own, for which the header has no field.
func hasRowNames(header record, rows []record, separator byte) bool {
	width, names := len(header.cells)+1, map[string]bool{}
	for _, r := range rows {
		if len(r.cells) != width || r.cells[0].isBlank() || strings.ContainsAny(r.cells[0].Text, ".,") && kindOf(r.cells[0]) == Number {
			return false
		}
		names[r.cells[0].text()] = true
	}
	return len(rows) > 1 && len(names) == len(rows) && usedWidth(rows, width) == width && (separator != ',' || !hasStrayComma(rows))
}

// hasStrayComma reports a column that may be the rest of the one before it, as in 2,50 or Lee, Ann.
func hasStrayComma(rows []record) bool {
	for column := 1; column < len(rows[0].cells); column++ {
		if !slices.ContainsFunc(rows, func(r record) bool {
			before, text := strings.TrimPrefix(r.cells[column-1].text(), "-"), r.cells[column].Text
			return !strings.HasPrefix(text, " ") && (column == 1 || !allDigits(before) || !allDigits(trim(text)))
		}) {
			return true
		}
	}
	return false
}

// isRule reports the line that SQL clients draw below the header. Shorter dashes are missing cells.
func isRule(r record) bool {
	return strings.Contains(r.cells[0].Text, "-") &&
		!slices.ContainsFunc(r.cells, func(c Cell) bool { return strings.Trim(c.text(), "-+") != "" }) &&
		slices.ContainsFunc(r.cells, func(c Cell) bool { return len(c.text()) > len("---") })
}

// usedWidth leaves out the empty columns that separators at the ends of lines make.
func usedWidth(head []record, width int) int {
	used := 1
	for _, r := range head {
		for i := min(width, len(r.cells)); i > used; i-- {
			if !r.cells[i-1].isBlank() {
				used = i
			}
		}
	}
	return used
}

// headerIndex finds the last record that has only titles above it.
func headerIndex(head []outline, width int) (at int) {
	for i, candidate := range head {
		if len(candidate.cells) < width-1 || candidate.filled > width || i == 0 {
			continue
		}
		namesValues := candidate.typed == 0 && candidate.words > 0 && headsValues(candidate, head[i+1:])
		if !slices.ContainsFunc(head[:i], func(above outline) bool { return !isTitle(above, candidate, namesValues) }) {
			at = i
		}
	}
	return at
}

// headsValues reports whether some word has mostly numbers or dates below it.
func headsValues(header outline, below []outline) bool {
	for column, kind := range header.kinds {
		if kind == Text && mostlyTyped(below, column) {
			return true
		}
	}
	return false
}

func mostlyTyped(rows []outline, column int) bool {
	balance := 0
	for _, row := range rows {
		if column < len(row.kinds) && row.kinds[column] == Text {
			balance--
		} else if column < len(row.kinds) && row.kinds[column] != Empty {
			balance++
		}
	}
	return balance > 0
}

// isTitle reports whether a record is a title, a comment or a row of group names,
// given a candidate header below it. The less the candidate looks like a header,
// the more the record must look like a title.
func isTitle(above, header outline, namesValues bool) bool {
	first := above.cells[0].text()
	isShort := len(above.cells) < len(header.cells)
	switch {
	case strings.HasPrefix(first, "#") && (namesValues && header.filled > 1 || len(above.cells) != len(header.cells)):
		return true
	case above.filled >= header.filled:
		return false
	case namesValues:
		return above.typed == 0 || above.typed == 1 && above.filled <= max(2, header.filled/2)
	case isShort && above.filled == 1:
		return true
	}
	return first != "" && header.kinds[0] == Text && 2*above.filled <= header.filled &&
		(header.typed == 0 || above.filled == 1 && header.filled > 2)
}

// isUnitsRow reports a row such as "kg, -, °C" between the header and the data:
// no values, and a unit above some column of numbers or dashes in place of all units.
func isUnitsRow(row outline, below []outline) bool {
	known := 0
	for column, cell := range row.cells {
		text := cell.text()
		if text == "" {
			continue
		}
		bare := strings.Trim(text, "()[]")
		isBracketed := bare != text && kindOf(Cell{Text: bare}) == Text
		isOverNumbers := mostlyTyped(below, column)
		switch {
		case text == "-":
		case isOverNumbers && (isBracketed || isSureUnit(bare)):
			known++
		case isBracketed:
		case !isOverNumbers || row.kinds[column] == Empty: // a label or a missing number
			return false
		}
	}
	return row.typed == 0 && len(row.cells) > 1 && (known > 0 || marksNoUnits(row, below))
}

// marksNoUnits reports a dash above each column of numbers and nothing above the labels, in a
// table that has labels and no other dashes. A row of missing cells would mark all of them alike.
func marksNoUnits(row outline, below []outline) bool {
	isDash := func(c Cell) bool { return c.text() == "-" }
	overLabels := 0
	for column, cell := range row.cells {
		if isDash(cell) != mostlyTyped(below, column) {
			return false
		}
		if cell.isBlank() && slices.ContainsFunc(below, func(o outline) bool { return column < len(o.kinds) && o.kinds[column] == Text }) {
			overLabels++
		}
	}
	return overLabels > 0 && !slices.ContainsFunc(row.cells, func(c Cell) bool { return !isDash(c) && !c.isBlank() }) &&
		!slices.ContainsFunc(below, func(o outline) bool { return slices.ContainsFunc(o.cells, isDash) })
}
