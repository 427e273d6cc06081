package fit

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

const (
	// checkEvery is the number of steps between looks at the context.
	checkEvery = 64
	// The rate rises over the first warmUp of the steps, and falls to zero over the last coolDown.
	warmUp, coolDown = 0.1, 0.75
	// The penalties are set penaltyRounds times, from the loss on noiseRows rows.
	penaltyRounds, noiseRows = 5, 256
)

// trainAdam is the default recipe.
func trainAdam(ctx context.Context, j *job) error {
	if j.recipe.Sharpness > 0 && !j.warm {
		j.sharpen()
	}
	optimizer := network.Optimizer{Kind: network.Adam, Beta1: 0.9, Beta2: 0.97, Batch: j.recipe.Batch}
	trainer := network.NewTrainer(j.net, j.data, j.rows, optimizer, j.seed)
	if j.recipe.Jitter > 0 {
		trainer.SetJitter(float32(j.recipe.Jitter), j.seed)
	}
	penalties, steps := make([]float32, len(j.net.Weights)), j.recipe.Steps
	for step := range steps {
		if step%checkEvery == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if step%(steps/penaltyRounds+1) == 0 {
			trainer.Sync()
			j.penalise(penalties, step > 0 || j.warm)
			trainer.SetPenalty(penalties)
		}
		progress := (float64(step) + 0.5) / float64(steps)
		trainer.Step(float32(j.recipe.Rate * min(progress/warmUp, 1, (1-progress)/coolDown)))
	}
	trainer.Sync()
	return nil
}

// sharpen makes the first layer's units bend steeply, at places scattered over the data.
func (j *job) sharpen() {
	first, sharpness := j.net.Layers()[0], float32(j.recipe.Sharpness)
	for i := range first.Biases {
		j.net.Weights[i] *= sharpness
	}
	random := rand.New(rand.NewPCG(j.seed, 0))
	for unit := range first.Units {
		j.net.Weights[first.Biases+unit] = 1.4 * sharpness * (random.Float32() - 0.5)
	}
}

// penalise sets each weight's L2 penalty; biases have none.
//
// An untrained network gets little, so that it can find weak structure. After
// that the penalty follows the noise in the target. In a sparse recipe each input's
// is also divided by the size of its weights (a group lasso), which silences useless columns.
func (j *job) penalise(penalties []float32, trained bool) {
	const untrained, laterLayers, smallestShare = 0.1, 0.25, 0.003
	strength := j.recipe.Penalty / float64(len(j.rows))
	if trained {
		strength *= j.noise()
	} else {
		strength *= untrained
	}
	layers := j.net.Layers()
	for _, layer := range layers[1:] {
		for i := layer.Weights; i < layer.Biases; i++ {
			penalties[i] = float32(laterLayers * strength)
		}
	}
	first := layers[0]
	energies, mean := make([]float64, first.Inputs), 1e-12
	for i, weight := range j.net.Weights[:first.Biases] {
		energies[i%first.Inputs] += float64(weight * weight)
		mean += float64(weight*weight) / float64(first.Inputs)
	}
	for input, energy := range energies {
		penalty := strength
		if trained && j.recipe.Sparse {
			penalty /= math.Sqrt(energy/mean + smallestShare)
		}
		for i := input; i < first.Biases; i += first.Inputs {
			penalties[i] = float32(penalty)
		}
	}
}

// noise is near 1 for a fairly noisy target, and near 0 for one that the network fits exactly.
func (j *job) noise() float64 {
	var total float64
	for h, losses := range Measure(j.net, j.data, resample.Spread(j.rows, noiseRows)) {
		if j.net.Heads[h].Kind == network.Linear {
			total += 1.2 * math.Sqrt(losses.Squared)
		} else {
			total += math.Pow(4*(losses.Squared+0.01), 0.7)
		}
	}
	return total / float64(len(j.net.Heads))
}
