package predict

import (
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/objective"
)

// Decide turns rows of network outputs into each target's answers and probabilities.
func Decide(targets []objective.Target, outputs []float32) []*metrics.Outcome {
	outcomes := newOutcomes(targets, len(outputs)/outputsPerRow(targets), true)
	decideRows(outcomes, 0, targets, outputs)
	return outcomes
}

func outputsPerRow(targets []objective.Target) (count int) {
	for i := range targets {
		count += targets[i].Head().Size
	}
	return count
}

func newOutcomes(targets []objective.Target, rows int, probabilities bool) []*metrics.Outcome {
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
func decideRows(outcomes []*metrics.Outcome, first int, targets []objective.Target, outputs []float32) {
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
			o.Answers[row] = float64(target.Class(head))
		}
		offset += size
	}
}
