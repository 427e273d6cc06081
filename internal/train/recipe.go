package train

import (
	"context"
	"math"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
)

// useDefaultRecipe trains SiLU networks with Adam, and compares them on squared
// error: counts of mistakes are too coarse to test.
func (s *session) useDefaultRecipe(ctx context.Context) error {
	s.activation, s.training = network.SiLU, "SiLU units, Adam, and a weight penalty tuned for each depth"
	s.loss = loss{"squared error, as a share of the variance", func(l fit.Losses) float64 { return l.Squared }}
	switch Task(s.analysis.Targets) {
	case objective.Classification:
		s.loss.name = "Brier score"
	case mixed:
		s.loss.name = "Brier score and squared error"
	}
	s.recipe, s.tuned = s.defaultRecipe, map[int]fit.Recipe{}
	s.measureConstant()
	return s.chooseScaling(ctx)
}

// defaultRecipe's numbers were found by experiment; docs/method.md says how.
func (s *session) defaultRecipe(hidden []int, rows int) fit.Recipe {
	// More rows need more steps, but fewer passes.
	steps := efforts[s.Effort].steps * max(600, 2000*math.Pow(float64(rows)/1000, 0.65))
	recipe := fit.Recipe{Method: fit.Adam, Activation: network.SiLU, Rate: 0.035, Penalty: 4, Sparse: len(hidden) > 0}
	if len(hidden) == 0 {
		recipe.Rate, recipe.Penalty, steps = 0.06, 1, steps/2
	} else {
		// Adam moves every weight about as far, so a unit with many inputs needs smaller steps.
		recipe.Rate *= math.Pow(max(1, float64(s.data.Data.Inputs)/16), -0.3)
		if len(hidden) > 1 {
			recipe.Rate *= math.Pow(max(1, float64(hidden[0])/8), -0.4)
		}
	}
	if tuned, ok := s.tuned[len(hidden)]; ok {
		recipe = regularisedLike(recipe, tuned)
	}
	if rows > largeTable {
		recipe.Batch, steps = 128, steps/2
	}
	recipe.Steps = int(steps)
	return recipe
}

// regularisedLike is recipe with the settings that tuning chose for another.
func regularisedLike(recipe, tuned fit.Recipe) fit.Recipe {
	recipe.Penalty, recipe.Sparse, recipe.Jitter = tuned.Penalty, tuned.Sparse, tuned.Jitter
	return recipe
}

// leapRecipe suits fine structure. It trains for longer, with little penalty (on a
// plateau, tuning favours one that flattens everything) and, where there are few
// inputs, from units that already cut across them sharply.
func (s *session) leapRecipe(c *candidate) fit.Recipe {
	recipe := c.recipe
	recipe.Steps, recipe.Rate, recipe.Penalty = 3*recipe.Steps, 0.7*recipe.Rate, 0.1
	recipe.Sharpness = min(10, max(1, 20/float64(s.data.Data.Inputs)))
	return recipe
}
