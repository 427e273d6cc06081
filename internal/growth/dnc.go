package growth

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mostnet/mostnet/internal/network"
)

// DNC is Ash's Dynamic Node Creation (1989): one hidden layer gains a unit
// whenever the training error flattens, and all weights go on training. The
// defaults are those of the 2009 MOST experiments.
type DNC struct {
	MaxEpochs int     // over all sizes; 0 means 2,500
	Window    int     // epochs over which flatness is judged; 0 means 50
	Flatness  float64 // flat is a change below this share of the error when the last unit came; 0 means 0.1
	Target    float64 // stop at this training error; 0 means Ash's 0.001

	// Descend trains net in place, at a fresh rate and with no momentum to begin
	// with. It reports the training error at epoch 0 and every few epochs after,
	// until watch returns false or it can get no further.
	Descend func(net *network.Network, watch func(epoch int, loss float64) (more bool)) error

	// Validate, if set, gives a network's loss on rows that it is not trained on.
	Validate func(net *network.Network) float64
}

// Grow starts from a single hidden unit in the given shape.
func (d DNC) Grow(shape network.Shape, seed uint64) (*network.Network, error) {
	const maxUnits = 20
	shape.Hidden = []int{1}
	net, lowest := network.New(shape, seed), record{loss: math.Inf(1)}
	best, epochsLeft := net, cmp.Or(d.MaxEpochs, 2500)
	target := cmp.Or(d.Target, 0.001)
	for units := 1; ; units++ {
		var curve curve
		err := d.Descend(net, func(epoch int, loss float64) bool {
			curve = append(curve, point{epoch, loss})
			if d.Validate == nil || lowest.brokenBy(d.Validate(net), units) {
				best = &network.Network{Shape: net.Shape, Weights: slices.Clone(net.Weights)}
			}
			return loss > target && epoch < epochsLeft && !curve.flat(cmp.Or(d.Window, 50), cmp.Or(d.Flatness, 0.1))
		})
		if err != nil {
			return nil, err
		}
		last := curve[len(curve)-1]
		epochsLeft -= last.epoch
		learnt, overgrown := last.loss <= target, d.Validate != nil && lowest.stale(units)
		if learnt || overgrown || epochsLeft <= 0 || units >= maxUnits {
			return best, nil
		}
		net = widen(net, seed+uint64(units))
	}
}

type point struct {
	epoch int
	loss  float64
}

// A curve is the training error since the last unit was added.
type curve []point

// flat is Ash's trigger: |E(t−w) − E(t)| / E(t₀) < Δ.
func (c curve) flat(window int, flatness float64) bool {
	now := c[len(c)-1]
	for _, then := range slices.Backward(c) {
		if now.epoch-then.epoch >= window {
			return math.Abs(then.loss-now.loss) < flatness*c[0].loss
		}
	}
	return false
}

// widen adds a hidden unit, with output weights too small to undo what was learnt.
func widen(net *network.Network, seed uint64) *network.Network {
	shape := net.Shape
	shape.Hidden = []int{net.Hidden[0] + 1}
	wider := network.New(shape, seed)
	layers := wider.Layers()
	for i := layers[1].Weights; i < layers[1].Biases; i++ {
		wider.Weights[i] /= 10
	}
	// A unit that starts out nearly straight, or with no bias, gets no gradient from a target such as parity.
	for i := range layers[0].Biases {
		wider.Weights[i] *= 3
	}
	wider.Weights[layers[0].Biases+net.Hidden[0]] = 2*rand.New(rand.NewPCG(seed, 0)).Float32() - 1
	for l, old := range net.Layers() {
		for unit := range old.Units {
			copy(wider.Weights[layers[l].Weights+unit*layers[l].Inputs:], net.Weights[old.Weights+unit*old.Inputs:][:old.Inputs])
			wider.Weights[layers[l].Biases+unit] = net.Weights[old.Biases+unit]
		}
	}
	return wider
}
