package fit

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/mostnet/mostnet/internal/network"
)

// SecondOrder fits Linear heads by least squares, far more closely than Adam can
// where there is little noise. It uses Levenberg-Marquardt, whose steps cost the
// square of the parameters, and L-BFGS above MarquardtParameters.
const SecondOrder Method = "second-order"

// MarquardtParameters is the most that a network fitted by Levenberg-Marquardt has.
const MarquardtParameters = 500

const (
	// Starts are compared on a sample of heatRows rows for each parameter, and of at least fewestHeatRows.
	heatRows, fewestHeatRows = 6, 256
	// Recipe.Steps are taken on at most stepRows rows for each parameter, and at least
	// fewestStepRows. A larger table then gets closingSteps on all its rows.
	stepRows, fewestStepRows, closingSteps = 30, 4096, 6
	// For each of Recipe.Steps, L-BFGS gets gradientsPerStep, and a start by Adam adamPerStep minibatches.
	gradientsPerStep, adamPerStep = 40, 100
)

// SuitsSecondOrder reports whether every head is fitted by least squares.
func SuitsSecondOrder(heads []network.Head) bool {
	return !slices.ContainsFunc(heads, func(h network.Head) bool { return h.Kind != network.Linear || h.Loss.Kind != "" })
}

// A point is weights on their way to a minimum.
type point struct {
	weights []float32
	loss    float64 // the mean squared error
	damping float64 // where Levenberg-Marquardt left it
}

// cost is the loss with an L2 penalty.
func (p *point) cost(strength float64) float64 {
	var size float64
	for _, weight := range p.weights {
		size += float64(weight) * float64(weight)
	}
	return p.loss + float64(strength*size)
}

// A squares is a least-squares problem whose penalty is decay times its error.
// It thus fades as the fit improves, yet always keeps units from cancelling each
// other with weights so large that rounding would show.
type squares struct {
	*network.LeastSquares
	decay float64
}

func trainSecondOrder(ctx context.Context, j *job) error {
	random, rows, size := rand.New(rand.NewPCG(j.seed, 1)), slices.Clone(j.rows), len(j.net.Weights)
	random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	sample := func(count int) squares {
		// With more rows than this, the penalty is there for the rounding, which they do not lessen.
		const penaltyRows = 500
		count = min(count, len(rows))
		return squares{network.NewLeastSquares(j.net.Shape, j.data, rows[:count]), j.recipe.Penalty / float64(min(count, penaltyRows))}
	}
	p, most := &point{weights: j.net.Weights, damping: firstDamping}, max(fewestStepRows, stepRows*size)
	if !j.warm && len(j.net.Hidden) > 0 {
		// Minibatches find good regions that full steps miss, in a network of any size, and cost little beside them.
		rough := *j
		rough.recipe = Recipe{Rate: 0.02, Penalty: 0.1, Steps: adamPerStep * j.recipe.Steps}
		if err := trainAdam(ctx, &rough); err != nil {
			return err
		}
	}
	if size > MarquardtParameters {
		return sample(most).lbfgs(ctx, p, gradientsPerStep*j.recipe.Steps)
	}
	if !j.warm && len(j.net.Hidden) > 0 {
		if err := j.pickStart(ctx, sample(max(fewestHeatRows, heatRows*size)), p, random); err != nil {
			return err
		}
	}
	if err := sample(most).levenbergMarquardt(ctx, p, j.recipe.Steps); err != nil || most >= len(rows) {
		return err
	}
	return sample(len(rows)).levenbergMarquardt(ctx, p, closingSteps)
}

// pickStart moves p to the best of itself and some random starts, found by successive
// halving: local minima differ severalfold, and a few steps tell most of the poor ones.
func (j *job) pickStart(ctx context.Context, heat squares, p *point, random *rand.Rand) error {
	starts := []*point{new(*p)}
	for len(starts) < j.recipe.Starts {
		starts = append(starts, &point{weights: j.scatter(random), damping: firstDamping})
	}
	for steps := j.recipe.Steps / 3; ; steps = min(2*steps, j.recipe.Steps) {
		for _, start := range starts {
			if err := heat.levenbergMarquardt(ctx, start, steps); err != nil {
				return err
			}
		}
		if len(starts) == 1 {
			p.damping = starts[0].damping
			copy(p.weights, starts[0].weights)
			return nil
		}
		slices.SortStableFunc(starts, func(a, b *point) int { return cmp.Compare(a.loss, b.loss) })
		starts = starts[:len(starts)/2]
	}
}

// scatter draws weights such that each unit of the first layer bends at one of the rows, some gently and some sharply.
func (j *job) scatter(random *rand.Rand) []float32 {
	weights, first := network.New(j.net.Shape, random.Uint64()).Weights, j.net.Layers()[0]
	for unit := range first.Units {
		row := j.data.X[int(j.rows[random.IntN(len(j.rows))])*first.Inputs:][:first.Inputs]
		sharpness := 1 / (0.25 + random.Float32())
		for i, x := range row {
			weight := &weights[unit*first.Inputs+i]
			*weight *= sharpness
			weights[first.Biases+unit] -= float32(*weight * x)
		}
	}
	return weights
}
