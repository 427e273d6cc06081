package model

import (
	"math"

	"github.com/mostnet/mostnet/internal/metrics"
)

// Decide turns rows of network outputs into each target's answers and probabilities.
func Decide(targets []Target, outputs []float32) []*metrics.Outcome {
	stride := 0
	for _, target := range targets {
		stride += target.Head().Size
	}
	rows, offset := len(outputs)/stride, 0
	outcomes := make([]*metrics.Outcome, len(targets))
	for i, target := range targets {
		size, classes := target.Head().Size, len(target.Classes)
		o := &metrics.Outcome{
			Target: target.Name, Classes: target.Classes, Positive: target.Positive,
			Answers: make([]float64, rows), Probabilities: make([]float32, rows*classes),
		}
		for row := range rows {
			head := outputs[row*stride+offset:][:size]
			if classes == 0 {
				o.Answers[row] = target.Value(head[0])
				continue
			}
			probabilities := o.Probabilities[row*classes:][:classes]
			if classes == 2 {
				probabilities[0], probabilities[1] = 1-head[0], head[0]
			} else {
				copy(probabilities, head)
			}
			o.Answers[row] = float64(target.class(probabilities))
		}
		outcomes[i], offset = o, offset+size
	}
	return outcomes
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
	likeliest := 0
	for class, p := range probabilities {
		if p > probabilities[likeliest] {
			likeliest = class
		}
	}
	return likeliest
}
