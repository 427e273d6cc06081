package fit

import (
	"context"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

// The papers' training: gradient descent with momentum, at a rate that creeps
// up while the training loss falls and is halved when it does not.
const (
	momentum   = 0.6
	batchRows  = 32
	rateRise   = 0.05     // of the first rate
	leastRate  = 1.0 / 64 // of the first rate; below it training has converged
	leastGain  = 1e-6     // the share of the loss that an average step must remove for it to count as falling
	learnt     = 0.001    // the Brier score at which classes have been learnt
	blowUp     = 2        // a round that multiplies the loss by more than this is undone
	roundOf    = 5        // epochs between adjustments
	sampleRows = 2048     // the most rows that the training loss is measured on

	// CurveEpochs is the number of epochs between the points of Result.Curve.
	CurveEpochs = 50
)

func trainSGD(ctx context.Context, j *job) error {
	j.curve = nil
	mark := func() { j.curve = append(j.curve, Mean(Measure(j.net, j.data, j.tested))) }
	err := j.descend(ctx, func(epoch int, _ Losses) bool {
		if j.recipe.Curve && epoch > 0 && epoch%CurveEpochs == 0 {
			mark()
		}
		return epoch < j.recipe.Epochs
	})
	for j.recipe.Curve && len(j.curve) < j.recipe.Epochs/CurveEpochs { // it converged early
		mark()
	}
	return err
}

// descend trains j.net until it converges or watch returns false. watch is given
// the training losses at epoch 0 and after each round.
func (j *job) descend(ctx context.Context, watch func(epoch int, training Losses) (more bool)) error {
	optimizer := network.Optimizer{Kind: network.Momentum, Beta1: momentum, Batch: batchRows}
	trainer := network.NewTrainer(j.net, j.data, j.rows, optimizer, j.seed)
	// The papers' rates are for single rows, and a step follows a batch's mean.
	first := min(j.recipe.Rate*float64(len(j.rows))/float64(trainer.StepsPerEpoch()), stableRate(j.net.Shape))
	sample := resample.Spread(j.rows, sampleRows)
	losses, earlier := Mean(Measure(j.net, j.data, sample)), slices.Clone(j.net.Weights)
	steps := roundOf * trainer.StepsPerEpoch()
	// A round of a few steps is little evidence, and halving on it would strand a small table on a plateau.
	shrink := max(0.5, 1-float64(steps)/200)
	for epoch, share := 0, 1.0; watch(epoch, losses); epoch += roundOf {
		if share < leastRate || losses.Squared <= learnt && !hasNumber(j.net.Shape) {
			break
		}
		for step := range steps {
			if step%checkEvery == 0 && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			trainer.Step(float32(first * share))
		}
		copy(earlier, j.net.Weights)
		trainer.Sync()
		latest := Mean(Measure(j.net, j.data, sample))
		switch {
		case latest.Log < losses.Log*(1-leastGain*float64(steps)):
			losses, share = latest, share+rateRise
		case latest.Log <= blowUp*losses.Log:
			losses, share = latest, share*shrink
		default:
			// The round is undone. The rate was too high, which is no sign of having converged.
			copy(j.net.Weights, earlier)
			first, share = first*share/2, 1
			trainer = network.NewTrainer(j.net, j.data, j.rows, optimizer, j.seed+uint64(epoch))
		}
	}
	return nil
}

func hasNumber(shape network.Shape) bool {
	return slices.ContainsFunc(shape.Heads, func(head network.Head) bool { return head.Kind == network.Linear })
}

// stableRate keeps a batch's step from throwing a linear output into growing
// swings, which would saturate the hidden units for good. Sigmoid units start
// near ½, so the curvature there is 1 + units/4, and the limit is 2(1+μ) over that.
// Single rows never come near it at the papers' rates, but 32 together do.
func stableRate(shape network.Shape) float64 {
	if !hasNumber(shape) || len(shape.Hidden) == 0 {
		return math.Inf(1)
	}
	const margin = 0.5
	return margin * 2 * (1 + momentum) / (1 + float64(shape.Hidden[len(shape.Hidden)-1])/4)
}
