// Package mostnet turns a table into the smallest neural network that no larger
// one clearly beats, with an honest estimate of its error.
//
// [Train] searches for the network's size by MOST (Aran, Yıldız and Alpaydın): it
// adds and removes units and layers, cross-validates each candidate, and accepts
// a larger one only when a statistical test says that it is better. The
// resulting [Model] takes raw cells, is one JSON file, and is safe for use by
// many goroutines. Package table reads files and builds tables from Go values.
package mostnet

import (
	"context"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/mirror"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/train"
	"github.com/mostnet/mostnet/table"
)

// Train searches for a network that predicts t's target columns from the rest,
// and refits the winner on all rows. The model depends only on the table's
// cells and the options, never on the number of threads.
func Train(ctx context.Context, t *table.Table, options Options) (*Model, error) {
	settings, err := options.resolve(ctx)
	if err != nil {
		return nil, err
	}
	trained, err := train.Train(ctx, t, settings)
	if err != nil {
		return nil, public(err)
	}
	data, err := trained.Marshal()
	if err != nil {
		return nil, err
	}
	// Going through the file means that a model which would not open is never handed out.
	loaded, err := Load(data)
	if err == nil {
		loaded.engine.OutOfFold = trained.OutOfFold
	}
	return loaded, err
}

// OutOfFold gives the held-out answers that the estimate was made from: the columns
// "row" (from 1), "fold", "TARGET_actual", and those of Predict with probabilities.
// It is nil unless m comes straight from Train with Options.OutOfFold.
func (m *Model) OutOfFold() *table.Table { return m.engine.OutOfFold }

// An Inspection says how Train would read and use a table.
type Inspection struct {
	Rows         int      `json:"rows"`
	DistinctRows int      `json:"distinct_rows"`
	Task         string   `json:"task,omitempty"` // empty without a target
	Scheme       string   `json:"scheme"`         // of the folds: random, grouped or ordered
	Inputs       int      `json:"inputs"`
	Columns      []Column `json:"columns"`
	Notes        []string `json:"notes"`
	Warnings     []string `json:"warnings"`
}

// Inspect gives each column's role and the reason for it, without training.
// Options.Targets may be empty.
func Inspect(t *table.Table, options Options) (*Inspection, error) {
	settings, err := train.Settings{Columns: options.columns(), Method: mirror.To[train.Method](options.Method)}.Resolve()
	if err != nil {
		return nil, public(err)
	}
	a, err := infer.Analyse(t, settings.Columns)
	if err != nil {
		return nil, err
	}
	return &Inspection{
		Rows: a.Rows, DistinctRows: a.DistinctRows, Task: objective.Task(a.Targets), Scheme: a.Scheme, Inputs: a.Transform(feature.Standard).Width(),
		Columns: mirror.To[[]Column](a.Columns), Notes: append([]string{}, a.Notes...), Warnings: append([]string{}, a.Warnings...),
	}, nil
}
