package cli

import (
	"fmt"
	"math"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// A console prints text for people. Everything passes through visible, so no
// name, label or path can drive a terminal. It is safe for concurrent use.
type console struct {
	file     *os.File
	terminal bool

	mu     sync.Mutex
	status string // the unfinished last line, which each print moves down
	err    error  // the first failed write
}

func newConsole(file *os.File) *console {
	return &console{file: file, terminal: term.IsTerminal(int(file.Fd()))}
}

// width is the room in a line. Only a terminal has a limit, so that a sentence
// in a log stays on one line.
func (c *console) width() int {
	if !c.terminal {
		return math.MaxInt
	}
	if columns, _, err := term.GetSize(int(c.file.Fd())); err == nil && columns > 1 {
		return columns - 1
	}
	return 79
}

// line prints one line, unwrapped.
func (c *console) line(format string, args ...any) {
	c.print(visible(fmt.Sprintf(format, args...)) + "\n")
}

func (c *console) blank() { c.print("\n") }

// paragraph prints text after lead, wrapped to line up with itself.
func (c *console) paragraph(lead, text string) {
	c.print(c.hang(visible(lead), visible(text)))
}

// table prints indented rows with their columns lined up. The last column wraps.
func (c *console) table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], textWidth(visible(cell)))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		lead := "  "
		for i, cell := range row[:len(row)-1] {
			cell = visible(cell)
			lead += cell + strings.Repeat(" ", widths[i]+2-textWidth(cell))
		}
		text.WriteString(c.hang(lead, visible(row[len(row)-1])))
	}
	c.print(text.String())
}

func (c *console) hang(lead, text string) string {
	const leastRoom, mostRoom = 24, 100
	indent := textWidth(lead)
	if room := c.width() - indent; c.terminal && room >= leastRoom {
		text = strings.Join(wrap(text, min(room, mostRoom)), "\n"+strings.Repeat(" ", indent))
	}
	return strings.TrimRight(lead+text, " ") + "\n"
}

// setStatus replaces the line at the foot of a terminal; "" removes it.
func (c *console) setStatus(text string) {
	text = truncate(visible(text), c.width())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.redraw("", text)
}

func (c *console) print(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.redraw(text, c.status)
}

// redraw rubs out the status with spaces, which every terminal understands, and
// prints text and the new status in its place.
func (c *console) redraw(text, status string) {
	if c.status != "" {
		text = "\r" + strings.Repeat(" ", min(textWidth(c.status)+len("^C"), c.width())) + "\r" + text
	}
	c.status = status
	if _, err := c.file.WriteString(text + status); c.err == nil {
		c.err = err
	}
}
