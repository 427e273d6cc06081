package report

import "github.com/mostnet/mostnet/internal/words"

type table struct {
	Class      string
	Head       []cell
	Rows, More []row // More is folded away until asked for
	MoreLabel  string
}

type row struct {
	Class   string
	Heading string // set in place of Cells, to span the table
	Cells   []cell
}

type cell struct {
	Text, Class string
	Detail      string  // follows Text, more faintly
	Fill        float64 // a bar's length or a shade's depth, in percent
}

func plain(text string) cell   { return cell{Text: text} }
func numeral(text string) cell { return cell{Text: text, Class: "num"} }
func muted(text string) cell   { return cell{Text: text, Class: "muted"} }
func bar(share float64) cell   { return cell{Class: "bar", Fill: position(share)} }

func newTable(head ...cell) *table { return &table{Head: head} }

func (t *table) add(cells ...cell) { t.Rows = append(t.Rows, row{Cells: cells}) }

// addMarked adds a row that stands out if marked.
func (t *table) addMarked(marked bool, cells ...cell) {
	t.add(cells...)
	if marked {
		t.Rows[len(t.Rows)-1].Class = "chosen"
	}
}

// fold hides the rows after the first few, unless hardly any would be hidden.
func (t *table) fold(shown int, noun string) *table {
	const slack = 3
	if len(t.Rows) > shown+slack {
		for shown > 0 && t.Rows[shown-1].Heading != "" { // a heading goes with its rows
			shown--
		}
		t.Rows, t.More = t.Rows[:shown], t.Rows[shown:]
		t.MoreLabel = words.Counted(len(t.More), "more "+noun)
	}
	return t
}

// MoreColumns counts the columns after the first. A table without a head pairs names with values.
func (t *table) MoreColumns() int { return max(len(t.Head)-1, 1) }

// Rest is the table of the folded rows.
func (t *table) Rest() *table { return &table{Class: t.Class, Head: t.Head, Rows: t.More} }
