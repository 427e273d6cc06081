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

// labelIfRoom labels a mark above its top or below its bottom, unless on a phone both would touch an earlier label.
func (c *chart) labelIfRoom(top, bottom point, text string) {
	const letterWidth, lineHeight = 2.6, 6.0
	middle := func(l label) float64 {
		if l.Class == "below" {
			return l.Y + lineHeight
		}
		return l.Y - lineHeight
	}
	x, high := c.place(top)
	_, low := c.place(bottom)
	for _, mine := range []label{{x, high, "above", text}, {x, low, "below", text}} {
		touches := func(other label) bool {
			return math.Abs(middle(other)-middle(mine)) < lineHeight && math.Abs(other.X-x) < letterWidth*float64(len(other.Text)+len(text)+1)/2
		}
		if middle(mine) < 100 && !slices.ContainsFunc(c.Labels, touches) {
			c.Labels = append(c.Labels, mine)
			return
		}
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
	return min(longest(c.Y.Ticks), widest) + 2
}

// Side is the room that the labels of a class need, in characters.
func (c *chart) Side(class string) int {
	const least = 4
	letters := least
	for _, l := range c.Labels {
		if l.Class == class {
			letters = max(letters, utf8.RuneCountInString(l.Text))
		}
	}
	return letters + 3
}

// BottomTicks drops every other tick until the labels fit side by side on a phone.
func (c *chart) BottomTicks() []tick {
	const phoneLetters, spacing = 33, 1.2
	ticks, room := c.X.Ticks, float64(phoneLetters-c.Gutter())
	for len(ticks) > 1 && (ticks[1].At-ticks[0].At)/100*room < spacing*float64(longest(ticks)) {
		var kept []tick
		for pair := range slices.Chunk(ticks, 2) {
			kept = append(kept, pair[0])
		}
		ticks = kept
	}
	return ticks
}

// extent is the range of some values, which must not be empty.
func extent(values ...float64) model.Range {
	return model.Range{Low: slices.Min(values), High: slices.Max(values)}
}
