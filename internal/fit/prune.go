package fit

import (
	"math"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/prune"
	"github.com/mostnet/mostnet/internal/resample"
)

const (
	// pruneRows is how many of the training rows pruning looks at.
	pruneRows = 2048
	// leastLoss is added to the loss that pruning may give up a share of, so that a perfect fit can lose useless columns too.
	leastLoss = 1e-3
)

// Final is the weights that the result's losses were measured with.
func (r Result) Final() []float32 {
	if r.Pruned != nil {
		return r.Pruned.Weights
	}
	return r.Weights
}

// prune simplifies the trained network's inputs. The harm of that is foretold from
// gradients, which mislead where a classifier is very sure, so it is also measured.
func (j *job) prune() *prune.Result {
	const attempts, retreat = 4, 8
	rows := resample.Spread(j.rows, pruneRows)
	loss := func(weights []float32) float64 {
		return Mean(Measure(&network.Network{Shape: j.net.Shape, Weights: weights}, j.data, rows)).Log
	}
	before, plan := loss(j.net.Weights), prune.NewPlan(j.net, j.data, j.rows, rows, j.seed)
	allowance := j.recipe.Prune * (before + leastLoss)
	for attempt := 1; ; attempt++ {
		result := plan.Prune(allowance, j.recipe.MaxParameters)
		// A sample's loss moves by chance too, by about this much for a change of the foretold size.
		chance := 2 * math.Sqrt(result.Harm*before/float64(len(rows)))
		if attempt == attempts || loss(result.Weights)-before <= 3*(result.Harm+chance)+allowance {
			return result
		}
		allowance /= retreat
	}
}
