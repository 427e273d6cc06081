// Package train turns a table into a model: it encodes the rows, searches for
// an architecture, estimates its error and refits it on all the rows.
package train

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mostnet/mostnet/internal/diagnose"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/table"
)

// A session is one training run.
type session struct {
	Settings
	name      string // the table's, for messages
	analysis  *infer.Analysis
	transform feature.Transform
	targets   []objective.Target

	// data's folds are those of the validation, then any wide one, and last the refit's.
	data  *fit.Dataset
	folds int // how many are the validation's
	// wideFold, unless 0, tests the same rows as fold 0 but trains on the whole of
	// the rest. A sample's folds would understate what all the rows can teach.
	wideFold   int
	searchRows int // rows that the validation uses

	// What a preset settles.
	activation network.Activation
	lossesOnly bool // the folds' weights will not be needed
	racing     bool // hopeless candidates are dropped early
	recipe     func(hidden []int, rows int) fit.Recipe
	tune       func(ctx context.Context, hidden []int) error // if set, readies recipe for those layers
	training   string                                        // the recipe, in words
	loss       loss

	// The default recipe's and search's own state.
	tuned          map[int]fit.Recipe // the best penalty found, by depth
	constantLoss   float64            // of always giving the average answer
	constantLosses []float64          // the same, by fold
	incumbent      *candidate
	trimming       bool
	leapt          bool

	scored          []*candidate
	stage           Stage
	counting        *sync.Mutex // guards fits and progress, while several batches run
	fits            int
	best            *model.Candidate // for progress
	notes, warnings []string
}

// Train searches for a network and refits it. The settings have been resolved.
func Train(ctx context.Context, t *table.Table, settings Settings) (*model.Model, error) {
	searching, refitting, release := settings.phases(ctx)
	defer release()
	hash := sync.OnceValue(t.Hash)
	go hash() // while the columns are read, which leaves a core idle
	if settings.Holdout != nil && settings.Holdout.Hash() == hash() {
		return nil, fmt.Errorf("%s: the holdout is the training table itself; --holdout needs rows that are not fitted", settings.Holdout.Name)
	}
	s, err := begin(t, settings)
	if err != nil {
		return nil, err
	}
	choice, err := s.choose(searching)
	if err != nil {
		return nil, err
	}
	m, err := s.finish(refitting, choice)
	if err != nil {
		return nil, err
	}
	m.Summary.TableHash = hash()
	return m, nil
}

// begin reads the columns, and refuses whatever can be refused before any fit.
func begin(t *table.Table, settings Settings) (*session, error) {
	analysis, err := infer.Analyse(t, settings.Columns)
	if err != nil {
		return nil, err
	}
	s := &session{Settings: settings, name: t.Name, analysis: analysis, data: &fit.Dataset{}, counting: &sync.Mutex{}}
	s.transform, s.data.Data = analysis.Encode(feature.Standard)
	if err := s.decideTargets(); err != nil {
		return nil, err
	}
	if err := s.checkHoldout(); err != nil {
		return nil, err
	}
	if err := s.split(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	return s, s.suitTable()
}

// split makes the validation's folds, from a sample if the table is large, and the refit's.
func (s *session) split() error {
	layout := s.analysis.Layout
	var sample []int32
	plan, err := ParseResampling("--resampling", s.Method.Resampling)
	if err != nil {
		return err
	}
	s.searchRows = layout.Rows
	if s.Method.Preset == presetAuto {
		rows, folds := efforts[s.Effort].validation(s.data.Data)
		if s.Method.Resampling == "" {
			plan.Folds = folds
		}
		if rows < layout.Rows {
			sample = resample.Sample(layout, rows, s.Seed)
			layout, s.searchRows = layout.Select(sample), len(sample)
		}
	}
	folds, err := resample.Split(layout, plan, s.Seed)
	if err != nil {
		return err
	}
	if sample != nil {
		for i, fold := range folds {
			folds[i] = resample.Fold{Train: resample.Gather(sample, fold.Train), Test: resample.Gather(sample, fold.Test)}
		}
	}
	everyRow := resample.AllRows(s.data.Data.Rows)
	s.folds = len(folds)
	if sample != nil && layout.Times == nil {
		rest := slices.DeleteFunc(slices.Clone(everyRow), func(row int32) bool {
			_, tested := slices.BinarySearch(folds[0].Test, row)
			return tested
		})
		s.wideFold, folds = len(folds), append(folds, resample.Fold{Train: rest, Test: folds[0].Test})
	}
	s.data.Folds = slices.Concat(folds, []resample.Fold{{Train: everyRow}})
	return nil
}

// A choice is the outcome of the search.
type choice struct {
	*search.Result[[]int]
	settings search.Settings[[]int]
	winner   *candidate
	stopped  string
}

// choose runs the search. One that is cut short gives the best so far.
func (s *session) choose(ctx context.Context) (*choice, error) {
	c := &choice{Result: &search.Result[[]int]{}}
	var err error
	if c.settings, err = s.plan(ctx); err == nil {
		c.settings.OnStep = s.reportStep
		c.Result, err = search.Run(ctx, s, c.settings)
	}
	c.stopped = string(c.Stopped)
	if s.Method.Hidden != nil {
		c.stopped = model.Fixed
	}
	if err := c.absorb(ctx, err); err != nil {
		return nil, err
	}
	if len(c.Visited) == 0 {
		return nil, fmt.Errorf("%s: %w before any network was trained", s.name, context.Cause(ctx))
	}
	c.winner = s.candidate(c.Winner().State)
	return c, nil
}

// finish scores the winner, refits it and writes down the evidence.
func (s *session) finish(ctx context.Context, c *choice) (*model.Model, error) {
	s.stage = Refitting
	s.report(Event{})
	if err := s.ensureFolds(ctx, c); err != nil {
		return nil, err
	}
	if s.Method.Preset == presetAuto && len(c.winner.hidden) > 0 && len(c.winner.results) == s.folds && !c.cutShort() {
		if err := c.absorb(ctx, s.retune(ctx, c.winner)); err != nil {
			return nil, err
		}
	}
	var networks []network.Network
	var validation []heldOut
	var both errgroup.Group
	both.Go(func() (err error) { networks, err = s.refit(ctx, c.winner); return err })
	both.Go(func() (err error) { validation, err = s.validate(ctx, c); return err })
	if err := c.absorb(ctx, both.Wait()); err != nil {
		return nil, err
	}
	s.checkRefit(networks, c.winner, validation)
	if s.Method.Preset == presetAuto {
		s.calibrate(validation, networks)
	}
	m := &model.Model{Format: model.Format, Transform: s.transform, Targets: s.targets, Networks: networks, Typical: typicalInputs(s.data.Data)}
	diagnostics := s.diagnose(*m, validation)
	m.Summary = s.summarise(c, networks, s.estimate(validation))
	if s.Holdout != nil {
		evaluation, err := predict.NewEngine(m).Evaluate(s.Holdout, nil)
		if err != nil {
			return nil, err
		}
		m.Summary.Holdout = evaluation.Scores
		for _, warning := range evaluation.Warnings {
			m.Summary.Warnings = append(m.Summary.Warnings, "In the holdout: "+warning)
		}
	}
	m.Diagnostics = <-diagnostics
	return m, nil
}

// diagnose makes the report's bins in the background.
func (s *session) diagnose(m model.Model, validation []heldOut) <-chan model.Diagnostics {
	m.Targets = slices.Clone(m.Targets) // the estimate is about to set their margins
	var folds []diagnose.Fold
	for _, fold := range validation {
		folds = append(folds, diagnose.Fold{Network: &fold.networks[0], Rows: fold.rows})
	}
	done := make(chan model.Diagnostics, 1)
	go func() { done <- diagnose.Run(&m, s.data.Data, folds, s.Seed) }()
	return done
}
