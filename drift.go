package mostnet

import (
	"context"
	"fmt"

	"github.com/mostnet/mostnet/internal/drift"
	"github.com/mostnet/mostnet/internal/mirror"
	"github.com/mostnet/mostnet/table"
)

// Drift says whether the rows of t, and the model's answers to them, have moved
// away from those of training, and how much each column's change moves the
// answers. It needs no labels.
func (m *Model) Drift(t *table.Table) (*Drift, error) {
	stream := drift.NewMonitor(m.engine).NewStream()
	chunk, err := stream.Read(t)
	if err != nil {
		return nil, err
	}
	stream.Add(chunk)
	return driftResult(stream, t.Name)
}

// DriftStream is Drift for input of any length, in constant memory and on several cores.
func (m *Model) DriftStream(ctx context.Context, r *table.Reader) (*Drift, error) {
	stream, name := drift.NewMonitor(m.engine).NewStream(), ""
	err := m.eachChunk(ctx, r, func(t *table.Table) (func() error, error) {
		chunk, err := stream.Read(t)
		return func() error {
			name = t.Name
			stream.Add(chunk)
			return nil
		}, err
	})
	if err != nil {
		return nil, err
	}
	return driftResult(stream, name)
}

func driftResult(stream *drift.Stream, file string) (*Drift, error) {
	if stream.Rows() == 0 {
		return nil, fmt.Errorf("%s: there are no rows to compare with training", file)
	}
	return mirror.To[*Drift](stream.Result()), nil
}
