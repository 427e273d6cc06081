package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/words"
)

// A record is one row of delimited text or of a sheet, which may or may not be data.
type record struct {
	cells []Cell
	line  int
}

func (r record) filled() (count int) {
	for _, cell := range r.cells {
		if !cell.isBlank() {
			count++
		}
	}
	return count
}

// A grid tells data from the rest in a table laid out by a person. Once its
// header is found, it is safe for many goroutines.
type grid struct {
	schema
	header    heading
	maxFields int // more than there are names, if lines end in separators
}

func (g *grid) setNames(written []string, line int) error {
	if len(written) > MaxColumns {
		return g.errorAt(line, "", errTooManyColumns)
	}
	if slices.ContainsFunc(written, func(name string) bool { return len(name) > MaxCellSize }) {
		return g.errorAt(line, "", errCellTooLarge)
	}
	names, notes := distinctNames(written)
	g.names, g.notes = names, append(g.notes, notes...)
	return nil
}

// add puts a record into the batch, unless it is no data.
func (g *grid) add(b *batch, r record) error {
	width := len(g.names)
	switch isHeader, fields, err := g.header.match(r); {
	case err != nil:
		return g.errorAt(r.line, "", err)
	case isHeader:
		b.skipped.add(repeatedHeader, 1, r.line)
		b.reorderings = append(b.reorderings, reordering{b.rows, fields})
		return nil
	case width == 1 && len(r.cells) == 1: // even an empty line is a row here
		return g.addCells(b, r)
	case !slices.ContainsFunc(r.cells, func(c Cell) bool { return !c.isBlank() }):
		// Bare separators, or a sheet's empty cells, are a row of blanks, whose answer keeps the later ones in line.
		if len(r.cells) >= width {
			return g.addCells(b, record{r.cells[:width], r.line})
		}
		b.skipped.add(emptyLine, 1, r.line)
		return nil
	case len(r.cells) == 1 && (strings.HasPrefix(r.cells[0].Text, "# ") || r.cells[0].Text == "```"):
		b.skipped.add(commentLine, 1, r.line)
		return nil
	case isFooter(r):
		b.skipped.add(footerLine, 1, r.line)
		return nil
	case len(r.cells) < width || len(r.cells) > g.maxFields || record{cells: r.cells[width:]}.filled() > 0:
		return g.ragged(r.line, len(r.cells))
	default:
		return g.addCells(b, record{r.cells[:width], r.line})
	}
}

var footer = regexp.MustCompile(`^(\(\d+ (rows?|row\(s\))( affected)?\)|\d+ rows? (selected\.?|in set.*)|Completion time: .*)$`)

// isFooter reports what SQL clients print below their results.
func isFooter(r record) bool {
	last := len(r.cells) - 1
	return (last == 0 || r.cells[last] == Cell{}) && strings.Contains(r.cells[0].Text, " ") && r.filled() == 1 &&
		footer.MatchString(trim(r.cells[0].Text))
}

func (g *grid) ragged(line, fields int) error {
	return g.errorAt(line, "", fmt.Errorf("found %s, but expected %d", words.Counted(fields, "field"), len(g.names)))
}

func (g *grid) addCells(b *batch, r record) error {
	for i := range r.cells {
		if !b.columns[i].addCell(&r.cells[i]) {
			return g.errorAt(r.line, g.names[i], errCellTooLarge)
		}
	}
	b.endRow(r.line)
	return nil
}
