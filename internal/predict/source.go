package predict

import (
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/table"
)

// Read finds the model's columns in t, and reads their cells. Answering them cannot then fail.
func (e *Engine) Read(t *table.Table) (*feature.Source, error) {
	if err := e.checkKeys(t, e.Transform); err != nil {
		return nil, err
	}
	return e.encoder.Read(t)
}

// checkKeys refuses JSON in which only some rows spell a key rightly. Alone, each
// of the others would be read by its own spelling, or refused; here it would count as blank.
func (e *Engine) checkKeys(t *table.Table, inputs feature.Transform) error {
	for _, pair := range t.RivalKeys() {
		for i, key := range pair {
			other := pair[1-i]
			isInput := slices.ContainsFunc(inputs, func(f feature.Feature) bool { return strings.EqualFold(f.Column, key.Name) })
			isColumn := slices.ContainsFunc(e.Summary.Columns, func(c feature.Column) bool { return c.Name == other.Name })
			if isInput && !isColumn {
				return other.ErrorFor(key.Name)
			}
		}
	}
	return nil
}

// Answer gives each target's answers and probabilities for so many rows that have been read.
func (e *Engine) Answer(source *feature.Source, rows int) []*metrics.Outcome {
	return e.decide(source, rows, e.program.Answers, byRow, nil).outcomes
}

// AnswerCells is Answer for a column of cells for each feature.
func (e *Engine) AnswerCells(cells []feature.Cells, rows int) []*metrics.Outcome {
	return e.Answer(e.encoder.Source(cells), rows)
}

// Watched returns a job that also shows watch the cells and outcomes of each table that it predicts.
func (j *Job) Watched(watch func(*feature.Source, []*metrics.Outcome)) *Job {
	watched := *j
	watched.watch = watch
	return &watched
}
