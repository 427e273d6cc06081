package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mostnet/mostnet/internal/model"
)

// A chart places everything in percent of its plot, from the top left. Marks
// are SVG that stretches, and text is HTML that does not, so it can be read at
// any width.
type chart struct {
	X, Y   axis
	Class  string
	Height int // of the plot, in pixels; 0 leaves it to the style sheet
	Boxes  []box
	Paths  []path
	Dots   []dot
	Labels []label
	Legend []key
}

type (
	point struct{ x, y float64 }
	box   struct {
		X, Y, Width, Height, Opacity float64
		Class                        string
	}
	path struct {
		Steps, Class string
		Weight       float64 // its width in pixels; 0 leaves it to the style sheet
	}
	dot struct {
		X, Y       float64
		Class, Tip string
	}
	label struct {
		X, Y        float64
		Class, Text string
	}
	key struct{ Class, Text string }
)

// colours is how many series the style sheet can tell apart.
const colours = 6

func colour(series int) string { return fmt.Sprint("c", series%colours) }

// position turns a share into a percentage on the plot, whatever the share is.
func position(share float64) float64 {
	if math.IsNaN(share) {
		return 0
	}
	return math.Round(min(max(share, 0), 1)*1e4) / 100
}

func (c *chart) place(p point) (x, y float64) {
	return position(c.X.share(p.x)), position(1 - c.Y.share(p.y))
}

func (c *chart) line(class string, points ...point) *path {
	var steps strings.Builder
	move := 'M'
	for _, p := range points {
		x, y := c.place(p)
		fmt.Fprintf(&steps, "%c%g %g", move, x, y)
		move = 'L'
	}
	c.Paths = append(c.Paths, path{Steps: steps.String(), Class: class})
	return &c.Paths[len(c.Paths)-1]
}

// guide draws a dashed line for the eye to compare against.
func (c *chart) guide(name string, from, to point) {
	c.line("guide", from, to)
	c.key("guide", name)
}

func (c *chart) dot(class string, p point, tip string) {
	x, y := c.place(p)
	c.Dots = append(c.Dots, dot{x, y, class, tip})
}

func (c *chart) label(class string, p point, text string) {
	x, y := c.place(p)
	c.Labels = append(c.Labels, label{x, y, class, text})
}

// labelIfRoom labels a point unless, on a phone, the label would touch an earlier one.
func (c *chart) labelIfRoom(class string, p point, text string) {
	const letterWidth, lineHeight = 2.6, 6.5
	x, y := c.place(p)
	touches := func(other label) bool {
		return math.Abs(other.Y-y) < lineHeight && math.Abs(other.X-x) < letterWidth*float64(len(other.Text)+len(text)+1)/2
	}
	if !slices.ContainsFunc(c.Labels, touches) {
		c.label(class, p, text)
	}
}

func (c *chart) box(class string, low, high point, opacity float64) {
	x, y := position(c.X.share(low.x)), position(1-c.Y.share(high.y))
	right, bottom := c.place(point{high.x, low.y})
	c.Boxes = append(c.Boxes, box{x, y, position((right - x) / 100), position((bottom - y) / 100), position(opacity), class})
}

// key adds an entry to the legend, once.
func (c *chart) key(class, text string) {
	if entry := (key{class, text}); !slices.Contains(c.Legend, entry) {
		c.Legend = append(c.Legend, entry)
	}
}

// Gutter is the room that the labels on the left need, in characters.
func (c *chart) Gutter() int {
	const widest = 14
	letters := 0
	for _, t := range c.Y.Ticks {
		letters = max(letters, utf8.RuneCountInString(t.Text))
	}
	return min(letters, widest) + 2
}

// extent is the range of some values, which must not be empty.
func extent(values ...float64) model.Range {
	return model.Range{Low: slices.Min(values), High: slices.Max(values)}
}
