package train

import (
	"cmp"
	"slices"

	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

const (
	// probeWidth is the first width tried at each depth: wide enough to find most
	// structure, after which the search prunes or grows.
	probeWidth = 12
	// leapWidth is the jump past a plateau, which tables of at least leapRows get.
	leapWidth, leapRows = 32, 200
)

// useDefaultSearch makes the default search, one more setting of MOST's loop.
// It begins with equal layers, so that each depth is a line of widths to move along.
func (s *session) useDefaultSearch(settings *search.Settings[[]int], space search.Space) {
	effort := efforts[s.Effort]
	space.MaxUnits, space.MaxLayers = cmp.Or(space.MaxUnits, effort.units), cmp.Or(space.MaxLayers, effort.layers)
	settings.Beam, s.racing = search.AllVisited, true
	if s.Method.Complexity == "" {
		settings.Complexity = s.complexity
	}
	settings.Operators = func(from []int, _ *search.Result[[]int]) [][]int {
		s.incumbent = s.candidate(from)
		if !s.trimming {
			if states := s.alongLines(space); states != nil {
				return states
			}
			if states := s.leap(space); states != nil {
				return states
			}
		}
		s.trimming = true
		return trim(from)
	}
}

// alongLines proposes the next width at each depth.
func (s *session) alongLines(space search.Space) [][]int {
	if len(s.incumbent.hidden) == 0 && s.Goal.Tolerance == 0 && stats.Mean(s.incumbent.losses) < growthPrice*layerGrowth*s.negligible() {
		return nil // no layer could save its price
	}
	var states [][]int
	for depth := 1; depth <= space.MaxLayers; depth++ {
		if line := s.line(depth, space); line.widest > 0 {
			if width := line.next(); width > 0 && !line.has(width) {
				states = append(states, line.state(width))
			}
		}
	}
	return states
}

// trim takes a third from one layer at a time, once equal layers have had their turn.
func trim(from []int) [][]int {
	var states [][]int
	for layer, width := range from {
		if len(from) > 1 && width > 1 {
			state := slices.Clone(from)
			state[layer] -= max(1, width/3)
			states = append(states, state)
		}
	}
	return states
}

// complexity counts parameters, but puts no hidden layer first: it can be read
// as a formula. --tolerance asks for the smallest, so there it has no such place.
func (s *session) complexity(a, b []int) int {
	layered := min(len(a), 1) - min(len(b), 1)
	if s.Goal.Tolerance > 0 {
		layered = 0
	}
	return cmp.Or(layered, s.parameters(a)-s.parameters(b), slices.Compare(a, b))
}

// leap proposes one large network, trained another way, once small moves have
// stopped helping. A fine checkerboard or a spiral looks like noise until then.
func (s *session) leap(space search.Space) [][]int {
	if s.leapt || s.tolerable(s.incumbent) || s.analysis.Rows < leapRows {
		return nil
	}
	s.leapt = true
	if stats.Mean(s.incumbent.losses) < s.negligible() {
		return nil
	}
	line := s.line(min(2, space.MaxLayers), space)
	width := min(leapWidth, line.widest)
	if width <= probeWidth || line.has(width) {
		return nil
	}
	s.candidate(line.state(width)).leap = true
	return [][]int{line.state(width)}
}
