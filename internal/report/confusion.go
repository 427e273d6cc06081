package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/order"
	"github.com/mostnet/mostnet/internal/words"
)

const (
	mostSideBySide = 3  // classes whose tables fit three abreast
	mostTabulated  = 6  // classes in a matrix of numbers; more are drawn as shades
	mostNamed      = 30 // classes that can be named along a chart's side
	listedRows     = 8
)

// A confusion is a confusion matrix with its totals.
type confusion struct {
	classes               []string
	entries               []entry
	actual, answer, right []float64 // by class
}

type entry struct {
	actual, answer int
	rows           float64
}

func newConfusion(grid *model.Grid, classes []string) *confusion {
	c := &confusion{classes: classes, actual: make([]float64, grid.Size), answer: make([]float64, grid.Size), right: make([]float64, grid.Size)}
	for i, cell := range grid.Cells {
		e := entry{cell / grid.Size, cell % grid.Size, grid.Rows[i]}
		c.entries = append(c.entries, e)
		c.actual[e.actual] += e.rows
		c.answer[e.answer] += e.rows
		if e.actual == e.answer {
			c.right[e.actual] = e.rows
		}
	}
	return c
}

func confusionFigures(grid *model.Grid, target *objective.Target) []figure {
	c := newConfusion(grid, target.Classes)
	matrix := figure{Title: "Confusion matrix", Caption: "Each row is a true class, and each column an answer. Blue is right and orange is wrong."}
	if len(c.classes) == 2 {
		matrix.Caption += fmt.Sprintf(" The answer is %s when its probability is at least %g.", quoted(c.classes[target.Positive]), target.Threshold)
	}
	if len(c.classes) <= mostTabulated {
		matrix.Table = c.matrix()
		matrix.Width = whole
		byClass := c.classFigure()
		if len(c.classes) <= mostSideBySide {
			matrix.Width, byClass.Width = third, third
		}
		return []figure{byClass, matrix}
	}
	matrix.Chart = c.shades()
	return []figure{c.classFigure(), matrix, c.mistakeFigure()}
}

// shade gives an entry's colour, and its depth by its share of the true class.
// The root keeps rare mistakes visible.
func (c *confusion) shade(e entry) (class string, depth float64) {
	class = "c1"
	if e.actual == e.answer {
		class = "c0"
	}
	return class, math.Sqrt(e.rows / c.actual[e.actual])
}

func (c *confusion) matrix() *table {
	const deepest = 0.5 // leaves the numbers legible
	t := &table{Class: "matrix", Head: []cell{plain("")}}
	for _, class := range c.classes {
		t.Head = append(t.Head, plain(class))
		t.add(append([]cell{plain(class)}, slices.Repeat([]cell{muted("0")}, len(c.classes))...)...)
	}
	for _, e := range c.entries {
		class, depth := c.shade(e)
		t.Rows[e.actual].Cells[1+e.answer] = cell{Text: amount(e.rows), Class: class, Fill: position(deepest * depth)}
	}
	return t
}

func (c *confusion) shades() *chart {
	const faintest = 0.06
	shades := &chart{Class: "many-classes", X: namedAxis("Answer", c.classes), Y: namedAxis("True class", c.classes).downward()}
	longest := slices.MaxFunc(c.classes, func(a, b string) int { return len(a) - len(b) })
	if len(c.classes) > mostNamed {
		shades.Y.Ticks = nil
	}
	if len(longest)*len(c.classes) > mostNamed {
		shades.X.Ticks, shades.X.Title = nil, "Answer, in the same order as the rows"
	}
	for _, e := range c.entries {
		class, depth := c.shade(e)
		x, y := float64(e.answer), float64(e.actual)
		shades.box(class, point{x, y + 1}, point{x + 1, y}, max(depth, faintest))
	}
	return shades
}

func (c *confusion) classFigure() figure {
	classes := order.UpTo(len(c.classes))
	caption := "Recall is the share of a class's rows that the model finds. Precision is how often that answer is right."
	if len(classes) > mostTabulated {
		slices.SortStableFunc(classes, func(a, b int) int { return cmp.Compare(c.right[a]/c.actual[a], c.right[b]/c.actual[b]) })
		caption += " The lowest recall comes first."
	}
	t := newTable(plain("Class"), numeral("Rows"), numeral("Recall"), numeral("Precision"))
	for _, class := range classes {
		right := c.right[class]
		t.add(plain(c.classes[class]), numeral(amount(c.actual[class])), numeral(shareOf(right, c.actual[class])), numeral(shareOf(right, c.answer[class])))
	}
	return figure{Title: "Class by class", Caption: caption, Table: t.fold(listedRows-2, "row")}
}

func (c *confusion) mistakeFigure() figure {
	const most = 12
	mistakes := slices.DeleteFunc(slices.Clone(c.entries), func(e entry) bool { return e.actual == e.answer })
	if len(mistakes) == 0 {
		return figure{Title: "Commonest mistakes", Caption: "There were none."}
	}
	slices.SortStableFunc(mistakes, func(a, b entry) int { return cmp.Compare(b.rows, a.rows) })
	t := newTable(plain("True class"), plain("Taken for"), numeral("Rows"), numeral("Of the class"))
	for _, e := range mistakes[:min(most, len(mistakes))] {
		t.add(plain(c.classes[e.actual]), plain(c.classes[e.answer]), numeral(amount(e.rows)), numeral(shareOf(e.rows, c.actual[e.actual])))
	}
	return figure{Title: "Commonest mistakes", Table: t}
}

func shareOf(part, total float64) string {
	if total == 0 {
		return unknown
	}
	return words.Percent(part / total)
}
