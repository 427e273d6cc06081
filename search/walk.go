package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// A walk is a search in progress. It names states by their index in Visited.
type walk[S any] struct {
	Settings[S]
	*Result[S]
	scorer Scorer[S]

	next  int                // the state to expand
	stale int                // steps since the incumbent changed
	known map[[2]int]float64 // p-values, by favoured state and challenger
}

func (w *walk[S]) run(ctx context.Context) (Stop, error) {
	w.known = map[[2]int]float64{}
	if _, err := w.visit(ctx, []S{w.Start}); err != nil {
		return "", err
	}
	w.report()
	for {
		switch {
		case w.Target != nil && w.Winner().Mean() <= *w.Target:
			return TargetReached, nil
		case w.MaxSteps > 0 && len(w.Steps) == w.MaxSteps:
			return StepLimit, nil
		}
		candidates := w.propose()
		if len(candidates) == 0 && w.Beam != BestFirst {
			return NoImprovement, nil
		}
		advance := w.stepAtOnce
		if w.Beam >= SimplestFirst {
			advance = w.stepInTurn
		}
		step := Step{From: w.next, Best: w.Best}
		stop, err := advance(ctx, candidates, &step)
		if err == nil || len(step.Tests) > 0 {
			w.Best, w.Steps = step.Best, append(w.Steps, step)
			w.report()
		}
		if stop != "" || err != nil {
			return stop, err
		}
	}
}

func (w *walk[S]) report() {
	if w.OnStep != nil {
		w.OnStep(w.Result)
	}
}

// propose lists the distinct candidates in the order that the beam takes them.
func (w *walk[S]) propose() []S {
	var candidates []S
	for _, state := range w.Operators(w.Visited[w.next].State, w.Result) {
		index := w.find(state)
		repeated := slices.ContainsFunc(candidates, func(other S) bool { return w.Complexity(state, other) == 0 })
		if !repeated && index != w.next && (index < 0 || w.Beam != AllVisited) {
			candidates = append(candidates, state)
		}
	}
	if w.Beam != AsProposed {
		slices.SortFunc(candidates, w.Complexity)
	}
	if w.Beam == ComplexFirst {
		slices.Reverse(candidates)
	}
	return candidates
}

func (w *walk[S]) find(state S) int {
	return slices.IndexFunc(w.Visited, func(v Visit[S]) bool { return w.Complexity(v.State, state) == 0 })
}

func (w *walk[S]) byComplexity(a, b int) int {
	return w.Complexity(w.Visited[a].State, w.Visited[b].State)
}

// expansions counts the finished steps that began at a state.
func (w *walk[S]) expansions(state int) int {
	count := 0
	for _, step := range w.Steps {
		if step.From == state {
			count++
		}
	}
	return count
}

// visit scores the states that are new, and returns all those that now have losses.
func (w *walk[S]) visit(ctx context.Context, states []S) ([]int, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	fresh := slices.DeleteFunc(slices.Clone(states), func(s S) bool { return w.find(s) >= 0 })
	var err error
	if len(fresh) > 0 {
		var losses [][]float64
		losses, err = w.scorer.Score(ctx, fresh)
		for i, state := range fresh {
			if i < len(losses) && len(losses[i]) > 0 {
				w.Visited = append(w.Visited, Visit[S]{state, losses[i]})
			} else if err == nil {
				err = fmt.Errorf("the scorer gave no losses for %v", state)
			}
		}
	}
	var scored []int
	for _, state := range states {
		if index := w.find(state); index >= 0 {
			scored = append(scored, index)
		}
	}
	return scored, err
}

func (w *walk[S]) pValue(favoured, challenger int) (float64, error) {
	key := [2]int{favoured, challenger}
	if p, ok := w.known[key]; ok {
		return p, nil
	}
	test := w.Test
	if test == nil {
		test = func(a, b Visit[S]) (float64, error) {
			result, err := w.Rule.Compare(a.Losses, b.Losses)
			return result.P, err
		}
	}
	p, err := test(w.Visited[favoured], w.Visited[challenger])
	if err != nil {
		return 0, fmt.Errorf("comparing %v with %v: %w", w.Visited[favoured].State, w.Visited[challenger].State, err)
	}
	w.known[key] = p
	return p, nil
}

// stepAtOnce scores all candidates together and lets MultiTest choose.
func (w *walk[S]) stepAtOnce(ctx context.Context, candidates []S, step *Step) (Stop, error) {
	var scoring error
	step.Candidates, scoring = w.visit(ctx, candidates)
	if scoring != nil && len(step.Candidates) == 0 {
		return "", scoring
	}
	rivals := append([]int{w.Best}, step.Candidates...)
	if w.Beam != Breadth {
		rivals = rivals[:0]
		for state := range w.Visited {
			rivals = append(rivals, state)
		}
	}
	order, err := w.multiTest(rivals, step)
	if err != nil {
		return "", errors.Join(scoring, err)
	}
	return w.follow(order, step), scoring
}

// multiTest orders the rivals, best first.
func (w *walk[S]) multiTest(rivals []int, step *Step) ([]int, error) {
	slices.SortFunc(rivals, w.byComplexity)
	ranking, err := w.Rule.RankBy(len(rivals), func(simpler, challenger int) (float64, error) {
		return w.pValue(rivals[simpler], rivals[challenger])
	})
	if err != nil {
		return nil, err
	}
	for pair := range ranking.Pairs() {
		step.Tests = append(step.Tests, Comparison{rivals[pair.Simpler], rivals[pair.Complex], pair.P, pair.Adjusted, pair.Reject})
	}
	for place, rival := range ranking.Order {
		ranking.Order[place] = rivals[rival]
	}
	return ranking.Order, nil
}

// follow moves the search on, given MultiTest's order.
func (w *walk[S]) follow(order []int, step *Step) Stop {
	winner := order[0]
	switch {
	case w.Beam == Breadth && winner == w.Best:
		return NoImprovement
	case w.Beam == Breadth && w.expansions(winner) > w.Returns:
		return Cycle
	}
	step.Best, w.next = winner, winner
	if w.Beam != BestFirst {
		return ""
	}
	w.stale++
	if winner != w.Best {
		w.stale = 0
	}
	open := slices.IndexFunc(order, func(state int) bool { return state != step.From && w.expansions(state) == 0 })
	if open < 0 || w.stale >= cmp.Or(w.Patience, 3) {
		return NoImprovement
	}
	w.next = order[open]
	return ""
}

// stepInTurn scores one candidate at a time and takes the first that is accepted.
func (w *walk[S]) stepInTurn(ctx context.Context, candidates []S, step *Step) (Stop, error) {
	accept := w.Accept
	if accept == nil {
		accept = w.favourSimpler
	}
	var testing error
	beats := func(challenger, favoured int) bool {
		p, err := w.pValue(favoured, challenger)
		if err != nil {
			testing = err
			return false
		}
		step.Tests = append(step.Tests, Comparison{favoured, challenger, p, p, w.Rule.Significant(p)})
		return w.Rule.Significant(p)
	}
	for i := range candidates {
		scored, err := w.visit(ctx, candidates[i:i+1])
		if err != nil {
			return "", err
		}
		candidate := scored[0]
		step.Candidates = append(step.Candidates, candidate)
		accepted := accept(candidate, w.Result, beats)
		if testing != nil {
			return "", testing
		}
		if accepted {
			step.Best, w.next = candidate, candidate
			if w.expansions(candidate) > w.Returns {
				return Cycle, nil
			}
			return "", nil
		}
	}
	return NoImprovement, nil
}

func (w *walk[S]) favourSimpler(candidate int, sofar *Result[S], beats func(challenger, favoured int) bool) bool {
	if w.byComplexity(candidate, sofar.Best) > 0 {
		return beats(candidate, sofar.Best)
	}
	return !beats(sofar.Best, candidate)
}
