package goal

import (
	"context"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/search"
)

// Ordinary is the family of a search that knew of no goal: the networks that it
// tried, the widths that it stepped over, and a few that are wider than any of them.
type Ordinary struct {
	*crossval.Problem
	preset crossval.Preset
	choice crossval.Choice // a copy, so that completing a network does not change how later ones start
	queue  []rung
}

type rung struct {
	crossval.Architecture
	parameters int
	tried      *crossval.Candidate // if the search did
}

// NewOrdinary adds only layers that the space contains, and none if that is nil.
func NewOrdinary(problem *crossval.Problem, preset crossval.Preset, choice *crossval.Choice, space *search.Space) *Ordinary {
	f := &Ordinary{Problem: problem, preset: preset, choice: *choice}
	f.choice.Scored = nil
	widest := 1
	for _, c := range choice.Scored {
		f.choice.Scored = append(f.choice.Scored, new(*c))
		if c == choice.Best {
			f.choice.Best = f.choice.Scored[len(f.choice.Scored)-1]
		}
		f.queue = append(f.queue, rung{c.Architecture, problem.Parameters(c), c})
	}
	for _, width := range choice.Best.Hidden {
		widest = max(widest, width)
	}
	for depth := 1; space != nil && depth <= max(len(choice.Best.Hidden), 1); depth++ {
		for width := depth; width <= 2*widest; width += max(1, width/4) {
			f.add(space, choice.Scored[0], slices.Repeat([]int{width}, depth))
			f.add(space, choice.Best, slices.Repeat([]int{width}, depth))
		}
	}
	slices.SortStableFunc(f.queue, func(a, b rung) int { return a.parameters - b.parameters })
	return f
}

// add queues a network that reads the columns as like does.
func (f *Ordinary) add(space *search.Space, like *crossval.Candidate, hidden []int) {
	a := like.Architecture
	a.Hidden, a.Operator = hidden, ""
	if space.Contains(hidden) && !slices.ContainsFunc(f.queue, func(r rung) bool { return r.Equal(a) }) {
		f.queue = append(f.queue, rung{a, f.Parameters(&crossval.Candidate{Architecture: a, Encoding: like.Encoding}), nil})
	}
}

// Next implements Family.
func (f *Ordinary) Next() int {
	if len(f.queue) == 0 {
		return 0
	}
	return f.queue[0].parameters
}

// Screen implements Family.
func (f *Ordinary) Screen(ctx context.Context) (*crossval.Candidate, error) {
	next := f.queue[0]
	f.queue = f.queue[1:]
	if next.tried == nil {
		scored, err := f.Score(ctx, f.preset, f.choice.History, []crossval.Architecture{next.Architecture})
		if err != nil {
			return nil, err
		}
		next.tried = scored[0]
	}
	return next.tried, f.CrossValidate(ctx, min(2, f.Folds), next.tried) // a criterion fits no folds
}

// Complete implements Family.
func (f *Ordinary) Complete(ctx context.Context, c *crossval.Candidate) error {
	err := f.CrossValidate(ctx, f.Folds, c)
	if err == nil && c.Dropped {
		c.Dropped, c.Losses = false, f.Losses(c)
	}
	return err
}

// Refit implements Family. The network has no rivals, since it did not win by a test that luck could sway.
func (f *Ordinary) Refit(ctx context.Context, c *crossval.Candidate) (*crossval.Final, error) {
	choice := f.choice
	choice.History = crossval.History{Scored: []*crossval.Candidate{c}, Best: c}
	return f.preset.Refit(ctx, &choice)
}
