package predict

import (
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/program"
)

// Decide turns rows of network outputs into each target's answers and probabilities.
func Decide(targets []objective.Target, outputs []float32) []*metrics.Outcome {
	answers := program.Answers(targets)
	outcomes := newOutcomes(answers, len(outputs)/answers[len(answers)-1].End(), true)
	decideRows(outcomes, 0, answers, outputs)
	return outcomes
}

func newOutcomes(targets []program.Answer, rows int, probabilities bool) []*metrics.Outcome {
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
func decideRows(outcomes []*metrics.Outcome, first int, targets []program.Answer, outputs []float32) {
	stride := targets[len(targets)-1].End()
	for i, o := range outcomes {
		target := &targets[i]
		size, classes := target.Size, len(target.Classes)
		for row, at := first, target.At; at < len(outputs); row, at = row+1, at+stride {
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
	}
}
