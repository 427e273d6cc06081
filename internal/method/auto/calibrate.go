package auto

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/resample"
)

const (
	// calibrationCells caps the probabilities that a slope is fitted to.
	calibrationCells = 50_000
	// slopeDoubt is the precision of a prior that holds the slope near 1, so that
	// a few rows cannot move it far.
	slopeDoubt            = 16
	leastSlope, mostSlope = 0.1, 2
)

// calibrate corrects over- or under-confidence. For each class target it finds
// the slope a for which prior·(p/prior)^a, normalised, best fits the out-of-fold
// rows. That is a change to the last layer's weights, so it costs no parameters.
func calibrate(final *crossval.Final) {
	data, offset := final.Data, 0
	var rows []int32
	var outputs []float32
	for h, head := range data.Heads {
		first := offset
		offset += head.Size
		if head.Kind == network.Linear {
			continue
		}
		if rows == nil {
			rows, outputs = crossval.OutOfFold(thinned(final.HeldOut, calibrationCells/max(final.Networks[0].Outputs(), 2)))
		}
		prior := objective.ClassShares(data, h)
		var cases []evidence
		for i := range rows {
			e := evidence{class: int(data.Y[int(rows[i])*len(data.Heads)+h]), weight: data.Weight(rows[i])}
			probabilities := outputs[i*len(outputs)/len(rows)+first:][:head.Size]
			if head.Kind == network.Logistic {
				probabilities = []float32{1 - probabilities[0], probabilities[0]}
			}
			for class, p := range probabilities {
				e.logRatios = append(e.logRatios, math.Log(max(float64(p), 1e-7)/max(prior[class], 1e-7)))
			}
			cases = append(cases, e)
		}
		slope, baseline := fitSlope(cases, prior), objective.Baseline(data, h)
		for _, fold := range final.HeldOut {
			rescale(fold.Networks, first, slope, baseline)
		}
		rescale(final.Networks, first, slope, baseline)
	}
}

// thinned keeps about that many of the folds' rows in all.
func thinned(folds []crossval.HeldOut, rows int) []crossval.HeldOut {
	thin := slices.Clone(folds)
	for i := range thin {
		thin[i].Rows = resample.Spread(thin[i].Rows, 1+rows/len(folds))
	}
	return thin
}

// evidence is what a network said of one row: log(p/prior) for each class.
type evidence struct {
	logRatios []float64
	class     int
	weight    float64
}

// fitSlope minimises the log loss, which is convex in the slope, by Newton's method.
func fitSlope(cases []evidence, prior []float64) float64 {
	slope := 1.0
	for range 10 {
		gradient, curvature := slopeDoubt*(slope-1), float64(slopeDoubt)
		for _, e := range cases {
			var total, mean, square float64
			for class, ratio := range e.logRatios {
				p := prior[class] * math.Exp(slope*ratio)
				total, mean, square = total+p, mean+p*ratio, square+p*ratio*ratio
			}
			mean /= total
			gradient += e.weight * (mean - e.logRatios[e.class])
			curvature += e.weight * (square/total - mean*mean)
		}
		next := min(max(slope-gradient/curvature, slope/2, leastSlope), mostSlope)
		if math.Abs(next-slope) < 0.005 {
			break
		}
		slope = next
	}
	return slope
}

// rescale turns a head's outputs z into slope·z + (1-slope)·baseline.
func rescale(networks []network.Network, first int, slope float64, baseline []float64) {
	for _, net := range networks {
		last := net.Layers()[len(net.Hidden)]
		for class, anchor := range baseline {
			unit := first + class
			for i := range last.Inputs {
				net.Weights[last.Weights+unit*last.Inputs+i] *= float32(slope)
			}
			bias := &net.Weights[last.Biases+unit]
			*bias = float32(slope*float64(*bias) + (1-slope)*anchor)
		}
	}
}
