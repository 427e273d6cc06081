package train

import (
	"context"
	"fmt"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/table"
)

// A Lab is a table encoded and split just as Train would, for experiments that
// choose their own fits.
type Lab struct{ s *session }

// NewLab refuses whatever Train would refuse before its first fit. The settings have been resolved.
func NewLab(t *table.Table, settings Settings) (*Lab, error) {
	s, err := begin(t, settings)
	return &Lab{s}, err
}

// Facts describes a Lab's table and how it is used.
type Facts struct {
	Task            string
	Rows, Inputs    int
	Method          Method // with every default filled in
	Loss, Training  string // in words; known once something has been scored
	Notes, Warnings []string
}

// Facts describes the table and how it is used.
func (l *Lab) Facts() Facts {
	s, a := l.s, l.s.analysis
	method := s.Method
	if method.Resampling == "" {
		method.Resampling = fmt.Sprintf("%d-fold", s.folds)
	}
	return Facts{
		Task: Task(a.Targets), Rows: a.Rows, Inputs: s.data.Data.Inputs, Method: method,
		Loss: s.loss.name, Training: s.training, Notes: a.Notes, Warnings: a.Warnings,
	}
}

// Parameters counts an architecture's weights and biases.
func (l *Lab) Parameters(hidden []int) int { return l.s.parameters(hidden) }

// Search gives a strategy's settings, as Train would make them but with the plain test of their Rule.
func (l *Lab) Search(strategy search.Strategy) (search.Settings[[]int], error) {
	s := *l.s
	s.Method.Strategy = string(strategy)
	settings, err := s.strategy()
	settings.Test = nil
	return settings, err
}

// Score gives the losses that Train would compare, and keeps no weights. After
// an error, the architectures that were not finished have none.
func (l *Lab) Score(ctx context.Context, states [][]int) ([][]float64, error) {
	s := l.s
	if s.recipe == nil {
		if _, err := s.plan(ctx); err != nil {
			return nil, err
		}
	}
	s.lossesOnly = s.folds > 1 && s.Goal.Tolerance == 0 && !s.racing
	losses, err := s.Score(ctx, states)
	if len(losses) > 0 && s.Method.Criterion == "" && len(s.scored[0].results) < s.folds {
		losses[0] = nil // Train would make do with the folds that its first candidate has
	}
	s.scored = nil
	return losses, err
}

// A Learner is a trained network of any kind, with all that it needs to answer.
type Learner struct {
	Units, Parameters int
	Transform         feature.Transform
	Targets           []objective.Target
	// Outputs gives the network's outputs for rows of inputs.
	Outputs func(x []float32) []float32
}

// Learn trains a single network as Train does.
func Learn(ctx context.Context, t *table.Table, settings Settings) (Learner, error) {
	m, err := Train(ctx, t, settings)
	if err != nil {
		return Learner{}, err
	}
	return Learner{
		Units: search.Units(m.Summary.Hidden), Parameters: m.Summary.Parameters, Transform: m.Transform, Targets: m.Targets,
		Outputs: func(x []float32) []float32 { return outputsOf(&m.Networks[0], x) },
	}, nil
}

// rivalRate is DNC's first rate for a row: the middle of the papers' grid.
const rivalRate = 0.01

// Grow trains a network on every row by fit.DNC or fit.Cascade.
func (l *Lab) Grow(ctx context.Context, method fit.Method) (Learner, error) {
	s, recipe := l.s, fit.Recipe{Method: method, Activation: network.Sigmoid, Rate: rivalRate}
	results, err := s.runFits(ctx, []fit.Spec{{Fold: s.refitFold(), Recipe: recipe, Seed: s.Seed}})
	if err != nil {
		return Learner{}, fmt.Errorf("%s: %w", s.name, err)
	}
	grown := results[0]
	learner := Learner{Units: search.Units(grown.Hidden), Parameters: grown.Parameters, Transform: s.transform, Targets: s.targets}
	learner.Outputs = func(x []float32) []float32 {
		data := network.Data{Rows: len(x) / s.data.Data.Inputs, Inputs: s.data.Data.Inputs, Heads: s.data.Data.Heads, X: x}
		data.Y = make([]float32, data.Rows*len(data.Heads))
		net, flat := fit.Grown(recipe, grown, &data, resample.AllRows(data.Rows))
		return outputsOf(net, flat.X)
	}
	return learner, nil
}

func outputsOf(net *network.Network, x []float32) []float32 {
	outputs := make([]float32, len(x)/net.Inputs*net.Outputs())
	network.NewPredictor(net).Rows(x, outputs)
	return outputs
}
