package mostnet

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/table"
)

// Predict returns a row of answers for each row of t, whose columns are matched
// by name. The result's Notes warn of unseen and out-of-range cells.
func (m *Model) Predict(t *table.Table, options PredictOptions) (*table.Table, error) {
	job, err := m.engine.NewJob(predict.PredictOptions(options))
	if err != nil {
		return nil, &OptionError{err}
	}
	answers, remarks, err := job.Predict(t)
	if err != nil {
		return nil, err
	}
	tally := feature.NewTally(job.Columns())
	tally.Add(t, remarks)
	answers.Notes = append(tally.Warnings(), job.Warnings()...)
	return answers, nil
}

// PredictStream's memory is set by about how many cells make a chunk, and how many chunks it works on at once.
const (
	chunkCells = 1 << 17
	mostChunks = 8
)

// PredictStream is Predict for input of any length, in constant memory and on
// several cores. Input with no rows still has its columns checked, and gets a
// header. It returns the warnings, and leaves w open.
func (m *Model) PredictStream(ctx context.Context, r *table.Reader, w table.Writer, options PredictOptions) ([]string, error) {
	job, err := m.engine.NewJob(predict.PredictOptions(options))
	if err != nil {
		return nil, &OptionError{err}
	}
	tally := feature.NewTally(job.Columns())
	err = m.eachChunk(ctx, r, func(chunk *table.Table) (func() error, error) {
		answers, remarks, err := job.Predict(chunk)
		return func() error {
			tally.Add(chunk, remarks)
			return w.Write(answers)
		}, err
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(tally.Warnings(), job.Warnings(), table.Warnings(w)), nil
}

// eachChunk works on several chunks of r at once, and finishes them one at a time, in order.
func (m *Model) eachChunk(ctx context.Context, r *table.Reader, work func(chunk *table.Table) (finish func() error, err error)) error {
	chunkRows := max(chunkCells/max(len(r.Names()), m.engine.Networks[0].Outputs()), 32)
	pool := newOrderedPool(min(runtime.GOMAXPROCS(0), mostChunks))
	for isFirst := true; !pool.failed.Load(); isFirst = false {
		chunk, err := nextChunk(ctx, r, chunkRows, isFirst)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return cmp.Or(pool.wait(), err)
		}
		pool.add(func() func() error {
			finish, err := work(chunk)
			if err != nil {
				return func() error { return err }
			}
			return finish
		})
	}
	return pool.wait()
}

// nextChunk is r.Next, except that the first chunk may have no rows.
func nextChunk(ctx context.Context, r *table.Reader, rows int, isFirst bool) (*table.Table, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	chunk, err := r.Next(rows)
	if isFirst && errors.Is(err, io.EOF) {
		return r.ReadAll()
	}
	return chunk, err
}

// PredictRow is the fastest way to predict one row, and allocates nothing.
//
// Following the order of Inputs, numbers holds the numeric and date columns (NaN
// is missing) and labels the categorical ones. Following the order of Outputs,
// out receives a number's value, or a probability for each class.
func (m *Model) PredictRow(numbers []float64, labels []string, out []float64) error {
	return m.engine.Row(numbers, labels, out)
}

// PredictRows is the fastest way to predict many rows, and allocates nothing.
// Its arguments hold those of PredictRow, row after row. It uses one core.
func (m *Model) PredictRows(numbers []float64, labels []string, out []float64) error {
	return m.engine.Rows(numbers, labels, out)
}
