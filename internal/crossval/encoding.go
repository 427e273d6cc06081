package crossval

import (
	"slices"

	"github.com/mostnet/mostnet/internal/encode"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
)

// Encode gives e's targets and folds with other features, whose tables are yet to be trained.
func (p *Problem) Encode(e *Encoding, t feature.Transform) *Encoding {
	return e.withInputs(t, encode.Training(t, p.Analysis.Cells(t), e.Data.Rows))
}

func (e *Encoding) withInputs(t feature.Transform, data *network.Data) *Encoding {
	data.Heads, data.Y, data.Weights = e.Data.Heads, e.Data.Y, e.Data.Weights
	return &Encoding{Transform: t, Targets: e.Targets, Dataset: &fit.Dataset{Data: data, Folds: e.Folds}}
}

// Store gives one of c's fits as it would be saved: a plain network, and features that hold its tables.
func (p *Problem) Store(c *Candidate, result fit.Result) Committee {
	e, net := c.Encoding, c.Network(result)
	transform, plain := encode.Store(e.Transform, &net, result.Pruned)
	if len(net.Tables) > 0 || plain.Inputs < net.Inputs {
		e = e.withInputs(transform, encode.Stored(transform, p.Analysis.Cells(transform), e.Data.Rows))
	}
	plain.Weights = slices.Clone(plain.Weights)
	return Committee{e, []network.Network{plain}}
}

// Parameters counts what a whole committee has learned.
func (c Committee) Parameters() int {
	return c.Transform.Parameters() + len(c.Networks)*c.Networks[0].Parameters()
}
