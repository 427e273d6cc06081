package fit

import (
	"context"

	"github.com/mostnet/mostnet/internal/network"
)

// checkEvery is the number of steps between looks at the context.
const checkEvery = 64

// trainAdam is the default recipe: a short warm-up, then a rate that falls in a line to zero.
func trainAdam(ctx context.Context, j *job) error {
	optimizer := network.Optimizer{Kind: network.Adam, Beta1: 0.9, Beta2: 0.99, Batch: j.recipe.Batch}
	trainer := network.NewTrainer(j.net, j.data, j.rows, optimizer, j.seed)
	penalties := make([]float32, len(j.net.Weights))
	for _, layer := range j.net.Layers() {
		for i := layer.Weights; i < layer.Biases; i++ {
			penalties[i] = float32(j.recipe.Penalty / float64(len(j.rows)))
		}
	}
	trainer.SetPenalty(penalties)
	steps := float64(j.recipe.Steps)
	for step := range j.recipe.Steps {
		if step%checkEvery == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		progress := (float64(step) + 0.5) / steps
		trainer.Step(float32(j.recipe.Rate * min(progress/0.05, (1-progress)/0.95)))
	}
	trainer.Sync()
	return nil
}
