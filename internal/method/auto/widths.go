package auto

import (
	"slices"
	"sort"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/stats"
)

// How a depth's best network stands to the incumbent, as a share of the incumbent's loss.
const (
	promising  = 0.02 // ahead by this much, though not yet significantly
	contention = 0.05 // behind by no more than this
	outOfReach = 0.5  // too far behind to catch up by widening
)

// A widthSearch is the default search's view of one depth.
type widthSearch struct {
	*Preset
	incumbent *crossval.Candidate
	depth     int
	columns   crossval.Columns
	widest    int                   // that the limits allow; 0 if none
	tried     []*crossval.Candidate // by rising width
}

func (p *Preset) widthSearch(sofar crossval.History, depth int) widthSearch {
	w := widthSearch{Preset: p, incumbent: sofar.Best, depth: depth, columns: p.columns(sofar)}
	w.tried = ofDepth(sofar, depth, w.columns)
	w.widest = sort.Search(p.Space.MaxUnits, func(below int) bool { return !p.Space.Contains(w.state(below + 1).Hidden) })
	return w
}

// ofDepth lists the scored candidates with that many hidden layers and that reading of the columns, by rising width.
func ofDepth(sofar crossval.History, depth int, columns crossval.Columns) []*crossval.Candidate {
	found := slices.DeleteFunc(slices.Clone(sofar.Scored), func(c *crossval.Candidate) bool { return len(c.Hidden) != depth || c.Columns != columns })
	slices.SortFunc(found, func(a, b *crossval.Candidate) int { return slices.Compare(a.Hidden, b.Hidden) })
	return found
}

func (w widthSearch) state(width int) crossval.Architecture {
	return crossval.Architecture{Hidden: slices.Repeat([]int{width}, w.depth), Columns: w.columns}
}

func (w widthSearch) has(width int) bool {
	return slices.ContainsFunc(w.tried, func(c *crossval.Candidate) bool { return c.Equal(w.state(width)) })
}

func (w widthSearch) smallerThanIncumbent(width int) bool {
	// Pruning would leave about the same share of a network of this width as of the widest one tried.
	widest := w.tried[len(w.tried)-1]
	size := func(hidden []int) float64 { return float64(widest.Encoding.Data.Shape(hidden, "").Parameters()) }
	return size(w.state(width).Hidden)/size(widest.Hidden)*float64(w.Parameters(widest)) < float64(w.Parameters(w.incumbent))
}

// next is the width to try at this depth, or 0 for none.
func (w widthSearch) next() int {
	if len(w.tried) == 0 {
		if w.columns != crossval.Straight {
			return min(w.Effort.curvedWidth, w.widest)
		}
		return min(probeWidth, w.widest)
	}
	if width := w.explore(); width > 0 && !w.has(width) {
		return width
	}
	return w.refine()
}

// explore halves or doubles the width while this depth's best lies at an end of those tried.
func (w widthSearch) explore() int {
	best := w.tried[0]
	for _, c := range w.tried {
		if w.netGain(best, c) > 0 {
			best = c
		}
	}
	width, last := best.Hidden[0], len(w.tried)-1
	behind := -w.netGain(w.incumbent, best) / (stats.Mean(w.incumbent.Losses) + w.negligible())
	switch {
	case best == w.tried[0] && (last == 0 || behind < contention):
		// A lone probe is always halved, since it may be overfitting, and nothing else says which way to go.
		return width / 2
	case best != w.tried[last] || last == 0:
		return 0
	case w.Parameters(best) >= 2*w.SearchRows*w.Committee:
		return 0 // more weights have nothing left to learn from the rows
	case behind > contention:
		if behind < outOfReach && w.smallerThanIncumbent(width*3/2) {
			return w.doubled()
		}
	case best == w.incumbent || behind < -promising || w.smallerThanIncumbent(width):
		return w.doubled()
	}
	return 0
}

func (w widthSearch) doubled() int { return min(2*w.tried[len(w.tried)-1].Hidden[0], w.widest) }

// refine closes in on the narrowest width that is as good as the incumbent's.
func (w widthSearch) refine() int {
	place := slices.Index(w.tried, w.incumbent)
	if place < 0 || !w.isCheap(w.incumbent) {
		return 0
	}
	width, failed := w.incumbent.Hidden[0], 0
	if place > 0 {
		failed = w.tried[place-1].Hidden[0]
	}
	if float64(width) <= w.Effort.resolution*float64(failed) {
		return 0
	}
	return (failed + width) / 2
}
