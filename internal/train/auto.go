package train

import (
	"cmp"
	"context"
	"slices"

	"github.com/mostnet/mostnet/search"
)

func (s *session) useDefaultSearch(settings *search.Settings[[]int], space search.Space) {
	space.MaxUnits, space.MaxLayers = cmp.Or(space.MaxUnits, 128), cmp.Or(space.MaxLayers, 2)
	settings.Beam = search.AllVisited
	settings.Operators = func(from []int, sofar *search.Result[[]int]) [][]int {
		states := [][]int{{4}, {16}}
		if len(from) > 0 {
			states = append(states, []int{2 * from[0]}, []int{from[0] / 2}, []int{from[0], from[0]})
		}
		return slices.DeleteFunc(states, func(state []int) bool { return !space.Contains(state) })
	}
}

func (s *session) race(ctx context.Context, candidates []*candidate) error {
	return s.crossValidate(ctx, candidates, s.folds)
}

func (s *session) worthwhile(favoured, challenger search.Visit[[]int]) bool {
	return challenger.Mean() < 0.99*favoured.Mean()-0.0005
}
