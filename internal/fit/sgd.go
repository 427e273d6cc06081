package fit

import (
	"context"

	"github.com/mostnet/mostnet/internal/network"
)

// trainSGD is the papers' recipe: gradient descent with momentum, at a rate that shrinks each epoch.
func trainSGD(ctx context.Context, j *job) error {
	const batch = 32
	trainer := network.NewTrainer(j.net, j.data, j.rows, network.Optimizer{Kind: network.Momentum, Beta1: 0.6}, j.seed)
	rate := j.recipe.Rate * batch // the papers' rates are per row, and a step takes the mean of a batch
	for range j.recipe.Epochs {
		for step := range trainer.StepsPerEpoch() {
			if step%checkEvery == 0 && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			trainer.Step(float32(rate))
		}
		rate *= 0.95
	}
	trainer.Sync()
	return nil
}
