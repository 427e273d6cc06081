package objective

import (
	"math"

	"github.com/mostnet/mostnet/internal/network"
)

// leastProbability keeps a logarithm finite.
const leastProbability = 1e-7

// Losses are the measures that validation may compare networks on.
type Losses struct {
	Squared float64 // Brier score, or squared error of the standardised target
	Error   float64 // fraction wrong, or that same squared error
	Log     float64 // cross-entropy, or that same squared error
}

// Measure scores one row's outputs, taken after the head's function.
func Measure(kind network.HeadKind, outputs []float32, truth float32) Losses {
	if kind == network.Linear {
		miss := float64(outputs[0] - truth)
		return Losses{Squared: miss * miss, Error: miss * miss, Log: miss * miss}
	}
	if kind == network.Logistic {
		outputs = []float32{1 - outputs[0], outputs[0]}
	}
	right, likeliest := float64(outputs[int(truth)]), 0
	losses := Losses{Squared: 1 - 2*right, Log: -math.Log(max(right, leastProbability))}
	for class, p := range outputs {
		losses.Squared += float64(p) * float64(p)
		if p > outputs[likeliest] {
			likeliest = class
		}
	}
	if likeliest != int(truth) {
		losses.Error = 1
	}
	return losses
}
