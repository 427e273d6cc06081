package search

import (
	"slices"

	"github.com/mostnet/mostnet/stats"
)

// initialMinUnits is the 2003 paper's MINHIDDEN at the start of a search.
const initialMinUnits = 3

// rules2003 is the search of Aran and Alpaydın (2003). Its minimum width, anchor
// and loop guard are read from the steps so far, so its Settings can be reused.
type rules2003 struct{ Space }

func (r rules2003) settings() Settings[[]int] {
	return Settings[[]int]{
		Start:      []int{},
		Complexity: r.Complexity,
		Operators:  r.propose,
		Beam:       AsProposed,
		Rule:       stats.Rule{Test: stats.FiveByTwoF},
		Accept:     r.accept,
		Returns:    1, // growing back is what sets off the loop guard, and the search goes on from there
	}
}

func (r rules2003) propose(from []int, sofar *Result[[]int]) [][]int {
	minUnits := minHidden(sofar)
	var states [][]int
	for _, operator := range r.Operators {
		switch {
		case operator == AddLayer && len(from) > 0:
			states = append(states, r.deepen(from, minUnits))
		case operator == AddLayer, operator == RemoveLayer:
			states = append(states, r.Neighbours(from, operator)...)
		default:
			states = append(states, resizeEach(from, operator)...)
		}
	}
	states = r.admit(from, states, minUnits)
	if loopGuarded(sofar) {
		// A new layer is no simplification, even where its network has fewer connections.
		states = slices.DeleteFunc(states, func(state []int) bool { return compareSize(state, from) < 0 })
	}
	return states
}

// deepen adds a layer and sizes all of them afresh, from the output side, each by the smallest heuristic.
func (r rules2003) deepen(from []int, minUnits int) []int {
	state := make([]int, len(from)+1)
	upper := r.Outputs
	for layer := len(from); layer >= 0; layer-- {
		state[layer] = min(max(layerSizes(upper, r.feeding(from, layer))[0], minUnits), r.maxUnits())
		upper = state[layer]
	}
	return state
}

// minHidden is one more than the widest first layer that failed to displace the linear perceptron.
func minHidden(sofar *Result[[]int]) int {
	minUnits := initialMinUnits
	for _, step := range sofar.Steps {
		for _, candidate := range step.Candidates {
			if len(sofar.Visited[step.From].State) == 0 && candidate != step.Best {
				minUnits = max(minUnits, sofar.Visited[candidate].State[0]+1)
			}
		}
	}
	return minUnits
}

// growth is positive when a step added a layer or units, and negative when it removed some.
func growth(step Step, sofar *Result[[]int]) int {
	return compareSize(sofar.Visited[step.Best].State, sofar.Visited[step.From].State)
}

// loopGuarded reports whether a simplification has been followed by a significant growth.
func loopGuarded(sofar *Result[[]int]) bool {
	simplified := false
	for _, step := range sofar.Steps {
		significant := slices.ContainsFunc(step.Tests, func(c Comparison) bool {
			return c.Reject && c.Challenger == step.Best && c.Favoured == step.From
		})
		if simplified && significant && growth(step, sofar) > 0 {
			return true
		}
		simplified = simplified || growth(step, sofar) < 0
	}
	return false
}

// accept lets a clear difference decide. Failing that, a simpler candidate must
// hold up against the anchor, the incumbent before the latest growth, so that a
// run of small removals cannot give back what that growth won.
func (r rules2003) accept(candidate int, sofar *Result[[]int], beats func(challenger, favoured int) bool) bool {
	against := func(rival int) (wins, clearly bool) {
		if beats(candidate, rival) {
			return true, true
		}
		if beats(rival, candidate) {
			return false, true
		}
		return r.Complexity(sofar.Visited[candidate].State, sofar.Visited[rival].State) < 0, false
	}
	wins, clearly := against(sofar.Best)
	if clearly || !wins {
		return wins
	}
	for _, step := range slices.Backward(sofar.Steps) {
		if growth(step, sofar) > 0 {
			wins, _ = against(step.From)
			break
		}
	}
	return wins
}
