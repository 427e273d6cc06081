package mostnet

import (
	"context"
	"errors"
	"io"

	"github.com/mostnet/mostnet/internal/encode"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/table"
)

type (
	// PredictOptions adds keys, probabilities, intervals, notes or reasons to the answers.
	PredictOptions = model.PredictOptions
	// An Evaluation is a model's scores on labelled rows.
	Evaluation = model.Evaluation
	// A Contest is a paired test of two models.
	Contest = model.Contest
)

// Predict returns a row of answers for each row of t, whose columns are matched
// by name. The result's Notes warn of unseen and out-of-range cells.
func (m *Model) Predict(t *table.Table, options PredictOptions) (*table.Table, error) {
	job, err := m.engine.NewJob(options)
	if err != nil {
		return nil, err
	}
	answers, remarks, err := job.Predict(t)
	if err != nil {
		return nil, err
	}
	tally := encode.NewTally(m.engine.Transform)
	tally.Add(t, remarks)
	answers.Notes = tally.Warnings()
	return answers, nil
}

// chunkCells is about how many cells PredictStream holds at a time.
const chunkCells = 1 << 17

// PredictStream is Predict for input of any length, in constant memory. It
// returns the warnings, and leaves w open.
func (m *Model) PredictStream(ctx context.Context, r *table.Reader, w table.Writer, options PredictOptions) ([]string, error) {
	job, err := m.engine.NewJob(options)
	if err != nil {
		return nil, err
	}
	tally, net := encode.NewTally(m.engine.Transform), m.engine.Networks[0]
	chunkRows := max(chunkCells/max(len(r.Names()), net.Inputs, net.Outputs()), 32)
	for ctx.Err() == nil {
		chunk, err := r.Next(chunkRows)
		if errors.Is(err, io.EOF) {
			return tally.Warnings(), nil
		}
		if err != nil {
			return nil, err
		}
		answers, remarks, err := job.Predict(chunk)
		if err != nil {
			return nil, err
		}
		tally.Add(chunk, remarks)
		if err := w.Write(answers); err != nil {
			return nil, err
		}
	}
	return nil, context.Cause(ctx)
}

// PredictRow is the fastest way to predict one row, and allocates nothing.
//
// Following the order of Inputs, numbers holds the numeric and date columns (NaN
// is missing) and labels the categorical ones. Following the order of Outputs,
// out receives a number's value, or a probability for each class.
func (m *Model) PredictRow(numbers []float64, labels []string, out []float64) error {
	return m.engine.Row(numbers, labels, out)
}

// Evaluate scores the model on t's labelled rows. With another model to compare
// against, it also tests whether this one is worse or better.
func (m *Model) Evaluate(t *table.Table, against *Model) (*Evaluation, error) {
	if against == nil {
		return m.engine.Evaluate(t, nil)
	}
	return m.engine.Evaluate(t, against.engine)
}
