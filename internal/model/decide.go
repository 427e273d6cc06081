package model

import (
	"math"

	"github.com/mostnet/mostnet/internal/metrics"
)

// Decide turns rows of network outputs into each target's answers and probabilities.
func Decide(targets []Target, outputs []float32) []*metrics.Outcome {
	outcomes := newOutcomes(targets, len(outputs)/outputsPerRow(targets), true)
	decideRows(outcomes, 0, targets, outputs)
	return outcomes
}

func outputsPerRow(targets []Target) (count int) {
	for i := range targets {
		count += targets[i].Head().Size
	}
	return count
}

func newOutcomes(targets []Target, rows int, probabilities bool) []*metrics.Outcome {
	outcomes := make([]*metrics.Outcome, len(targets))
	for i, target := range targets {
		outcomes[i] = &metrics.Outcome{Target: target.Name, Classes: target.Classes, Positive: target.Positive, Answers: make([]float64, rows)}
		if probabilities {
			outcomes[i].Probabilities = make([]float32, rows*len(target.Classes))
		}
	}
	return outcomes
}

// decideRows fills in the outcomes from row first on.
func decideRows(outcomes []*metrics.Outcome, first int, targets []Target, outputs []float32) {
	stride, offset := outputsPerRow(targets), 0
	for i, o := range outcomes {
		target := &targets[i]
		size, classes := target.Head().Size, len(target.Classes)
		for row, at := first, offset; at < len(outputs); row, at = row+1, at+stride {
			head := outputs[at:][:size]
			switch classes {
			case 0:
				o.Answers[row] = target.Value(head[0])
				continue
			case 2:
				head = []float32{1 - head[0], head[0]}
			}
			if o.Probabilities != nil {
				copy(o.Probabilities[row*classes:], head)
			}
			o.Answers[row] = float64(target.class(head))
		}
		offset += size
	}
}

// Value converts a numeric target's output to its units. The result is always finite.
func (t *Target) Value(output float32) float64 {
	// The conversion stops the compiler from fusing the steps, which would round differently on some CPUs.
	return min(max(t.Center+float64(t.Scale*float64(output)), -math.MaxFloat64), math.MaxFloat64)
}

func (t *Target) class(probabilities []float32) int {
	if len(probabilities) == 2 {
		if float64(probabilities[t.Positive]) >= t.Threshold {
			return t.Positive
		}
		return 1 - t.Positive
	}
	// Probabilities are in the order of their bits. With the class below those,
	// the largest integer gives the answer, and there is no branch to mispredict.
	var best uint64
	for class, p := range probabilities {
		best = max(best, uint64(math.Float32bits(p))<<32|uint64(^uint32(class)))
	}
	return int(^uint32(best))
}
