package mostnet

import (
	"cmp"

	"github.com/mostnet/mostnet/internal/evaluate"
	"github.com/mostnet/mostnet/internal/mirror"
	"github.com/mostnet/mostnet/table"
)

// EvaluateOptions adds to an evaluation. The zero value gives the scores and their checks.
type EvaluateOptions struct {
	// Against is a second model, for a paired test of which is better. Rows that
	// either model was trained on are refused, as far as the models' files show them.
	Against *Model
	By      string // a column whose subgroups are scored too
}

// Evaluate scores the model on t's labelled rows. With another model to compare
// against, it also tests whether this one is worse or better.
func (m *Model) Evaluate(t *table.Table, against *Model) (*Evaluation, error) {
	return m.EvaluateWith(t, EvaluateOptions{Against: against})
}

// EvaluateWith is Evaluate with further options.
func (m *Model) EvaluateWith(t *table.Table, options EvaluateOptions) (*Evaluation, error) {
	evaluation, err := evaluate.Run(m.engine, t, evaluate.Options{Against: cmp.Or(options.Against, &Model{}).engine, By: options.By})
	return mirror.To[*Evaluation](evaluation), err
}
