package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/search"
)

// plan settles how networks are trained and how the search moves.
func (s *session) plan(ctx context.Context) (search.Settings[[]int], error) {
	settings, err := s.strategy()
	if err != nil {
		return settings, fmt.Errorf("%s: %w", s.name, err)
	}
	if s.Method.Preset == presetAuto {
		return settings, s.useDefaultRecipe(ctx)
	}
	s.usePapersRecipe()
	return settings, nil
}

func (s *session) strategy() (search.Settings[[]int], error) {
	outputs := 0 // as the papers count them, with two for two classes
	for _, target := range s.targets {
		outputs += target.Width()
	}
	space := s.Method.space(s.data.Data.Inputs, outputs)
	space.Allow = s.withinLimit
	settings, err := space.Settings(search.Strategy(cmp.Or(s.Method.Strategy, string(search.MultiForward))))
	if err != nil {
		return settings, err
	}
	settings.Rule, settings.MaxSteps = s.Method.Rule(), s.Method.MaxSteps
	if fold := s.data.Folds[0]; s.analysis.Layout.Times == nil {
		settings.Rule.TestTrainRatio = float64(len(fold.Test)) / float64(len(fold.Train))
	}
	if s.Method.ErrorTarget > 0 {
		settings.Target = &s.Method.ErrorTarget
	}
	settings.Test = s.test(settings.Rule, -1)
	if s.Method.Strategy == "" {
		s.useDefaultSearch(&settings, space)
	}
	return settings, s.start(&settings)
}

// start applies the user's first state, and keeps it within --max-parameters.
func (s *session) start(settings *search.Settings[[]int]) error {
	switch {
	case s.Method.Hidden != nil:
		settings.Start = layers(s.Method.Hidden)
		settings.Operators = func([]int, *search.Result[[]int]) [][]int { return nil }
	case s.Method.Start != nil:
		settings.Start = layers(s.Method.Start)
	case !s.withinLimit(settings.Start):
		// With many inputs and classes, one hidden unit needs fewer weights than none.
		settings.Start = slices.MinFunc([][]int{{}, {1}}, func(a, b []int) int { return s.parameters(a) - s.parameters(b) })
	}
	if !s.withinLimit(settings.Start) {
		return fmt.Errorf("--max-parameters %d is too few: with %d inputs, a model with %s has %d",
			s.Goal.MaxParameters, s.data.Data.Inputs, model.Describe(settings.Start), s.parameters(settings.Start))
	}
	return nil
}

// parameters counts the weights of a whole committee.
func (s *session) parameters(hidden []int) int {
	return s.Method.Committee * s.shape(hidden).Parameters()
}

func (s *session) withinLimit(hidden []int) bool {
	return s.Goal.MaxParameters == 0 || s.parameters(hidden) <= s.Goal.MaxParameters
}
