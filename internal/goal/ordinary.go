package goal

import (
	"context"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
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
	if space != nil {
		f.addWidths(space, choice.Scored[0], max(len(choice.Best.Hidden), 1), 2*widest)
		f.addWidths(space, choice.Best, max(len(choice.Best.Hidden), 1), 2*widest)
	}
	f.sort()
	return f
}

// addWidths queues networks that read the columns as like does. Their sizes
// are not known until they are fitted, so until then each is placed as if it kept like's inputs and tables.
func (f *Ordinary) addWidths(space *search.Space, like *crossval.Candidate, deepest, widest int) {
	shape, tables := like.Encoding.Shape(fit.Spec{}), 0
	if like.Results != nil {
		stored := f.Store(like, like.Results[0])
		shape, tables = stored.Networks[0].Shape, stored.Transform.Parameters()
	}
	for depth := 1; depth <= deepest; depth++ {
		for width := depth; width <= widest; width += max(1, width/4) {
			shape.Hidden = slices.Repeat([]int{width}, depth)
			a := crossval.Architecture{Hidden: shape.Hidden, Columns: like.Columns}
			if space.Contains(a.Hidden) && !slices.ContainsFunc(f.queue, func(r rung) bool { return r.Equal(a) }) {
				f.queue = append(f.queue, rung{a, tables + f.Committee*shape.Parameters(), nil})
			}
		}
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
	for {
		next := f.queue[0]
		f.queue = f.queue[1:]
		if next.tried != nil {
			return next.tried, f.CrossValidate(ctx, min(2, f.Folds), next.tried) // a criterion fits no folds
		}
		scored, err := f.Score(ctx, f.preset, f.choice.History, []crossval.Architecture{next.Architecture})
		if err != nil {
			return nil, err
		}
		f.queue = append(f.queue, rung{next.Architecture, f.Parameters(scored[0]), scored[0]})
		f.sort()
	}
}

func (f *Ordinary) sort() {
	slices.SortStableFunc(f.queue, func(a, b rung) int { return a.parameters - b.parameters })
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
