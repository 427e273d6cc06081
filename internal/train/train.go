// Package train turns a table into a model: it prepares the rows, searches for
// an architecture, refits it on all the rows and estimates its error.
package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/diagnose"
	"github.com/mostnet/mostnet/internal/evaluate"
	"github.com/mostnet/mostnet/internal/lookahead"
	"github.com/mostnet/mostnet/internal/method/precise"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/parallel"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/table"
)

// Train searches for a network and refits it. The settings have been resolved.
// A run that is cut short gives the best model so far.
func Train(ctx context.Context, t *table.Table, settings Settings) (*model.Model, error) {
	from, err := newSource(t, settings)
	if err != nil {
		return nil, err
	}
	return from.train(ctx, settings)
}

func (s *source) train(ctx context.Context, settings Settings) (*model.Model, error) {
	searching, refitting, release := settings.phases(ctx)
	defer release()
	ahead := lookahead.New(refitting, settings.Run.Runner)
	if ahead != nil {
		settings.Run.Runner = ahead
		defer ahead.Close()
	}
	progress := &progress{runner: settings.Run.Runner, report: settings.Run.Progress}
	settings.Run.Runner = progress

	plan, plain, err := prepare(s.name, s.analysis, settings)
	if err != nil {
		return nil, err
	}
	plan.Problem.Ahead = ahead
	preset := presets[settings.Method.Preset]
	if plan, plain, err = preset.adapt(plan, searching, plain); err != nil {
		return nil, fmt.Errorf("%s: %w before any network was trained", s.name, err)
	}
	found, err := plan.search(searching, plain, progress)
	if err != nil {
		return nil, err
	}
	final, err := plan.conclude(searching, refitting, &found, plain, progress)
	if err != nil {
		return nil, err
	}
	preset.adjust(plan, final)
	plan.pickThresholds(final)
	m := &model.Model{Format: model.Format, Transform: final.Transform, Targets: final.Targets, Networks: forStorage(final.Networks), Typical: typicalInputs(final.Encoding)}
	diagnostics := diagnoseInBackground(*m, final, plan.Problem)
	plan.averageBlanks(m)
	rows, outcomes := heldOutcomes(final, plan.Problem.Analysis)
	var scores []metrics.Scores
	var whenUnseen [][]metrics.Scores
	var reference *model.Reference
	described := *m
	withExposure(&described, plan.Problem.Analysis.Exposure)
	parallel.Do(
		func() { plan.addIntervals(m, plain.Transform, rows, outcomes) },
		func() { whenUnseen = scoreNewIdentifiers(final, plan.Problem.Analysis) },
		func() { scores = estimate(outcomes) },
		func() { reference = describeRows(&described, plan.Problem.Analysis, plain.Transform, final, outcomes) },
	)
	withExposure(m, plan.Problem.Analysis.Exposure)
	if err := plan.checkSize(m); err != nil {
		return nil, err
	}
	m.Summary = plan.summarise(found, final, scores)
	m.Summary.Inputs, m.Summary.Parameters, m.Summary.IntervalParameters = m.Transform.Width(), m.Parameters(), m.IntervalParameters()
	m.Summary.TableHash = s.hash()
	m.Reference = reference
	if err := scoreHoldout(m, settings.Holdout); err != nil {
		return nil, err
	}
	if settings.OutOfFold {
		if m.OutOfFold, err = outOfFoldTable(m, s.rows, plan.Problem.Analysis, final); err != nil {
			return nil, err
		}
	}
	reportNewIdentifiers(&m.Summary, plan.Problem.Analysis.Recurring, whenUnseen)
	m.Diagnostics = <-diagnostics
	recordUses(m)
	plan.warnOfDecisiveColumns(searching, m, s.sample)
	return plan.withoutChosenLink(ctx, s, m), nil
}

// A finding is a search's choice, and the preset that made it.
type finding struct {
	*crossval.Choice
	preset  crossval.Preset
	precise *precise.Search // nil unless the noise is low
	cut     CutShort        // "" unless the run was ended early
}

func (p *Plan) search(ctx context.Context, plain *crossval.Encoding, progress *progress) (finding, error) {
	strategy, err := p.Strategy(search.Strategy(p.Method.Strategy))
	if err != nil {
		return finding{}, fmt.Errorf("%s: %w", p.Problem.Name, err)
	}
	found := finding{Choice: &crossval.Choice{}}
	watch := progress.watch(p.Problem)
	if found.preset, err = p.Preset(ctx, plain); err == nil {
		found.Choice, err = p.Problem.Search(ctx, found.preset, crossval.Strategy(strategy), watch)
	}
	if found.cut, err = absorb(ctx, err); err == nil && found.Best == nil {
		err = fmt.Errorf("%s: %w before any network was trained", p.Problem.Name, context.Cause(ctx))
	}
	return found, err
}

// refit first cross-validates a winner that a criterion chose, since a model cannot be saved without a score.
func (p *Plan) refit(ctx context.Context, found finding) (*crossval.Final, CutShort, error) {
	if len(found.Best.Results) == 0 {
		folds := p.Problem.Folds
		if found.cut != "" {
			folds = min(folds, 2)
		}
		if _, err := absorb(ctx, p.Problem.CrossValidate(ctx, folds, found.Best)); err != nil {
			return nil, "", err
		}
	}
	if len(found.Best.Results) == 0 {
		return nil, "", fmt.Errorf("%s: %w before any network was scored", p.Problem.Name, context.Cause(ctx))
	}
	final, err := found.preset.Refit(ctx, found.Choice)
	cut, err := absorb(ctx, err)
	return final, cut, err
}

// forStorage leaves out the heads' losses, which only training needs.
func forStorage(networks []network.Network) []network.Network {
	networks = slices.Clone(networks)
	heads := slices.Clone(networks[0].Heads)
	for i := range heads {
		heads[i].Loss = network.Loss{}
	}
	for i := range networks {
		networks[i].Heads = heads
	}
	return networks
}

// scoreHoldout adds the scores on a holdout, if there is one, to m's summary.
func scoreHoldout(m *model.Model, holdout *table.Table) error {
	if holdout == nil {
		return nil
	}
	evaluation, err := evaluate.Holdout(predict.NewEngine(m), holdout)
	if err != nil {
		return err
	}
	m.Summary.Holdout = evaluation.Scores
	// They come first, since a holdout that contradicts the estimate is the first thing to know.
	for _, warning := range slices.Backward(evaluation.Warnings) {
		m.Summary.Warnings = slices.Insert(m.Summary.Warnings, 0, "In the holdout: "+warning)
	}
	return nil
}

// diagnoseInBackground makes the report's bins, from the rows that the search used.
func diagnoseInBackground(m model.Model, final *crossval.Final, p *crossval.Problem) <-chan model.Diagnostics {
	cells := p.Analysis.Cells(m.Transform)
	if p.Sample != nil {
		for i := range cells {
			cells[i] = cells[i].Select(p.Sample)
		}
	}
	var folds []diagnose.Fold
	for _, fold := range final.HeldOut {
		folds = append(folds, diagnose.Fold{Network: &fold.Networks[0], Transform: fold.Transform, Data: fold.Searched().Data, Rows: p.Places(fold.Rows)})
	}
	done := make(chan model.Diagnostics, 1)
	go func() { done <- diagnose.Run(&m, final.Searched().Data, cells, folds, p.Seed) }()
	return done
}
