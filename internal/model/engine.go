package model

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mostnet/mostnet/internal/encode"
	"github.com/mostnet/mostnet/internal/network"
)

// An Engine predicts from a valid model. It is safe for concurrent use.
type Engine struct {
	*Model
	encoder                *encode.Encoder
	members                committee
	inputs, outputs        int
	numbers, labels, width int       // the lengths of Row's arguments
	scratch                sync.Pool // of *[]float32
}

// NewEngine prepares m for prediction. m must not change afterwards.
func NewEngine(m *Model) *Engine {
	e := &Engine{Model: m, encoder: encode.NewEncoder(m.Transform), inputs: m.Networks[0].Inputs, outputs: m.Networks[0].Outputs()}
	for i := range m.Networks {
		e.members = append(e.members, network.NewPredictor(&m.Networks[i]))
	}
	for _, feature := range m.Transform {
		if feature.Category != nil {
			e.labels++
		} else {
			e.numbers++
		}
	}
	for _, target := range m.Targets {
		e.width += target.Width()
	}
	return e
}

// borrow returns a buffer of the given length, to be put back in e.scratch.
func (e *Engine) borrow(length int) *[]float32 {
	buffer, ok := e.scratch.Get().(*[]float32)
	if !ok {
		buffer = new([]float32)
	}
	*buffer = slices.Grow((*buffer)[:0], length)[:length]
	return buffer
}

// Row predicts one row without allocating. out receives each target's value, or
// its classes' probabilities.
func (e *Engine) Row(numbers []float64, labels []string, out []float64) error {
	if len(numbers) != e.numbers || len(labels) != e.labels || len(out) != e.width {
		return fmt.Errorf("the model takes %d numbers and %d labels and gives %d values, not %d, %d and %d",
			e.numbers, e.labels, e.width, len(numbers), len(labels), len(out))
	}
	buffer := e.borrow(e.inputs + 2*e.outputs)
	x, outputs, spare := (*buffer)[:e.inputs], (*buffer)[e.inputs:][:e.outputs], (*buffer)[e.inputs+e.outputs:]
	e.encoder.Row(numbers, labels, x)
	e.members.mean((*network.Predictor).One, x, outputs, spare)
	for i := range e.Targets {
		target := &e.Targets[i]
		switch len(target.Classes) {
		case 0:
			out[0], outputs = target.Value(outputs[0]), outputs[1:]
		case 2:
			out[0], out[1], outputs = float64(1-outputs[0]), float64(outputs[0]), outputs[1:]
		default:
			for class, p := range outputs[:len(target.Classes)] {
				out[class] = float64(p)
			}
			outputs = outputs[len(target.Classes):]
		}
		out = out[target.Width():]
	}
	e.scratch.Put(buffer)
	return nil
}

// forward gives the committee's outputs for rows of inputs.
func (e *Engine) forward(x []float32) []float32 {
	outputs := make([]float32, len(x)/e.inputs*e.outputs)
	var spare []float32
	if len(e.members) > 1 {
		spare = make([]float32, len(outputs))
	}
	e.members.mean((*network.Predictor).Rows, x, outputs, spare)
	return outputs
}

// A committee is networks whose answers are averaged.
type committee []*network.Predictor

func (c committee) mean(predict func(*network.Predictor, []float32, []float32), x, outputs, spare []float32) {
	predict(c[0], x, outputs)
	if len(c) == 1 {
		return
	}
	for _, member := range c[1:] {
		predict(member, x, spare)
		for i, output := range spare {
			outputs[i] += output
		}
	}
	for i := range outputs {
		outputs[i] /= float32(len(c))
	}
}
