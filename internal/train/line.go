package train

import (
	"slices"
	"sort"

	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// How a depth's best network stands to the incumbent, as a share of the incumbent's loss.
const (
	promising  = 0.02 // ahead by this much, though not yet significantly
	contention = 0.05 // behind by no more than this
	outOfReach = 0.5  // too far behind to catch up by widening
)

// A line is the default search's view of one depth.
type line struct {
	*session
	depth  int
	widest int          // that the limits allow; 0 if none
	tried  []*candidate // by rising width
}

func (s *session) line(depth int, space search.Space) line {
	l := line{session: s, depth: depth, tried: s.ofDepth(depth)}
	l.widest = sort.Search(space.MaxUnits, func(below int) bool { return !space.Contains(l.state(below + 1)) })
	return l
}

// ofDepth lists the scored candidates with that many hidden layers, by rising width.
func (s *session) ofDepth(depth int) []*candidate {
	var found []*candidate
	for _, c := range s.scored {
		if len(c.hidden) == depth && c.losses != nil {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b *candidate) int { return slices.Compare(a.hidden, b.hidden) })
	return found
}

func (l line) state(width int) []int { return slices.Repeat([]int{width}, l.depth) }

func (l line) has(width int) bool {
	return slices.ContainsFunc(l.tried, func(c *candidate) bool { return slices.Equal(c.hidden, l.state(width)) })
}

func (l line) smallerThanIncumbent(width int) bool {
	return l.parameters(l.state(width)) < l.parameters(l.incumbent.hidden)
}

// next is the width to try at this depth, or 0 for none.
func (l line) next() int {
	switch {
	case l.tolerable(l.incumbent):
		return l.narrowToTolerance()
	case len(l.tried) == 0:
		return min(probeWidth, l.widest)
	}
	if width := l.explore(); width > 0 && !l.has(width) {
		return width
	}
	if l.Goal.Tolerance > 0 && l.stillImproving() {
		return l.doubled()
	}
	return l.refine()
}

// explore halves or doubles the width while this depth's best lies at an end of those tried.
func (l line) explore() int {
	best := l.tried[0]
	for _, c := range l.tried {
		if l.gain(best, c) > 0 {
			best = c
		}
	}
	width, last := best.hidden[0], len(l.tried)-1
	behind := -l.gain(l.incumbent, best) / (stats.Mean(l.incumbent.losses) + l.negligible())
	switch {
	case best == l.tried[0] && (last == 0 || behind < contention):
		// A lone probe is always halved, since it may be overfitting, and nothing else says which way to go.
		return width / 2
	case best != l.tried[last] || last == 0:
		return 0
	case l.shape(best.hidden).Parameters() >= 2*l.searchRows:
		return 0 // more weights have nothing left to learn from the rows
	case behind > contention:
		if behind < outOfReach && l.smallerThanIncumbent(width*3/2) {
			return l.doubled()
		}
	case best == l.incumbent || behind < -promising || l.smallerThanIncumbent(width):
		return l.doubled()
	}
	return 0
}

func (l line) doubled() int { return min(2*l.tried[len(l.tried)-1].hidden[0], l.widest) }

// stillImproving reports whether the last widening cut the loss by a tenth.
func (l line) stillImproving() bool {
	last := len(l.tried) - 1
	return last == 0 || stats.Mean(l.tried[last].losses) < 0.9*stats.Mean(l.tried[last-1].losses)
}

// refine closes in on the narrowest width that is as good as the incumbent's.
func (l line) refine() int {
	place := slices.Index(l.tried, l.incumbent)
	if place < 0 {
		return 0
	}
	width, failed := l.incumbent.hidden[0], 0
	if place > 0 {
		failed = l.tried[place-1].hidden[0]
	}
	if float64(width) <= efforts[l.Effort].resolution*float64(failed) {
		return 0
	}
	return (failed + width) / 2
}

// narrowToTolerance bisects, down to a single unit, the widths that would be smaller than the incumbent.
func (l line) narrowToTolerance() int {
	tooLarge := 1 + sort.Search(l.widest, func(below int) bool { return !l.smallerThanIncumbent(below + 1) })
	failed := 0
	for _, c := range l.tried {
		if c.hidden[0] < tooLarge {
			failed = c.hidden[0]
		}
	}
	return (failed + tooLarge) / 2
}
