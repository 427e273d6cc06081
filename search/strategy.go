package search

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/stats"
)

// A Strategy names a start, a set of operators and a beam.
type Strategy string

// The five strategies of the 2009 paper, best-first search, and the 2003 paper's.
const (
	OneForward   Strategy = "1-fwd"      // from no hidden layer, a unit at a time
	OneBackward  Strategy = "1-bwd"      // from the widest layer, a unit at a time
	Forward      Strategy = "fwd"        // from no hidden layer, the simplest candidate that wins
	Backward     Strategy = "bwd"        // from the widest layer, the most complex candidate that wins
	MultiForward Strategy = "multifwd"   // from no hidden layer, the best candidate by MultiTest
	BestForward  Strategy = "best-first" // MultiForward's operators under the BestFirst beam
	MOST2003     Strategy = "2003"       // several layers, a rising minimum width, and a loop guard
)

// Strategies lists the strategies, the 2009 paper's five first.
func Strategies() []Strategy {
	return []Strategy{OneForward, OneBackward, Forward, Backward, MultiForward, BestForward, MOST2003}
}

// MaxLayers is the most hidden layers that the strategy tries, unless a Space says otherwise.
func (s Strategy) MaxLayers() int {
	if s == MOST2003 {
		return 3
	}
	return 1
}

// Settings returns a strategy's settings in this space, with its paper's rule at
// 0.95: the paired t test with Bonferroni's correction, or for MOST2003 the 5×2 F
// test. Any field may be changed before Run.
func (s Space) Settings(strategy Strategy) (Settings[[]int], error) {
	if err := s.validate(); err != nil {
		return Settings[[]int]{}, err
	}
	operators := []Operator{RemoveN, Remove1, Add1, AddN, AddLayer}
	settings := Settings[[]int]{Start: []int{}, Complexity: s.Complexity, Rule: stats.Rule{Correction: stats.Bonferroni}}
	switch strategy {
	case OneForward:
		settings.Beam, operators = SimplestFirst, []Operator{Add1}
	case OneBackward:
		settings.Start, settings.Beam, operators = s.widest(), ComplexFirst, []Operator{Remove1}
	case Forward:
		settings.Beam = SimplestFirst
	case Backward:
		settings.Start, settings.Beam, operators = s.widest(), ComplexFirst, Operators()
	case MultiForward:
		settings.Beam = Breadth
	case BestForward:
		settings.Beam = BestFirst
	case MOST2003:
	default:
		return Settings[[]int]{}, fmt.Errorf("there is no strategy called %q: choose from %v", strategy, Strategies())
	}
	if s.Operators != nil {
		operators = s.Operators
	}
	if strategy == MOST2003 {
		s.Operators, s.Measure, s.MaxLayers = operators, cmp.Or(s.Measure, ByConnections), cmp.Or(s.MaxLayers, strategy.MaxLayers())
		return rules2003{s}.settings(), nil
	}
	keepLayers := strategy == Forward && !slices.Contains(operators, RemoveLayer)
	settings.Operators = func(from []int, _ *Result[[]int]) [][]int {
		return slices.DeleteFunc(s.Neighbours(from, operators...), func(state []int) bool {
			return keepLayers && len(state) < len(from)
		})
	}
	return settings, nil
}

func (s Space) validate() error {
	switch {
	case s.Inputs < 0 || s.Outputs < 1:
		return fmt.Errorf("a network cannot have %d inputs and %d outputs", s.Inputs, s.Outputs)
	case s.Measure != "" && s.Measure != ByUnits && s.Measure != ByConnections:
		return fmt.Errorf("complexity is measured in %s or %s, not %q", ByUnits, ByConnections, s.Measure)
	case s.MaxUnits < 0 || s.MaxLayers < 0:
		return fmt.Errorf("the limits on units (%d) and layers (%d) cannot be negative", s.MaxUnits, s.MaxLayers)
	}
	for _, operator := range s.Operators {
		if !slices.Contains(Operators(), operator) {
			return fmt.Errorf("there is no operator called %q: choose from %v", operator, Operators())
		}
	}
	return nil
}

// widest is the widest single layer in the space, or no layer if there is none.
func (s Space) widest() []int {
	for units := s.maxUnits(); units > 0; units-- {
		if state := []int{units}; s.Contains(state) {
			return state
		}
	}
	return []int{}
}
