package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/train"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
	"github.com/mostnet/mostnet/table"
)

// Run scores every architecture on each table, and replays each strategy on those scores.
func Run(ctx context.Context, tables []*table.Table, plan Plan) (*Study, error) {
	d, err := plan.resolve()
	if err != nil {
		return nil, err
	}
	e, err := newExperiment(tables, plan.Settings.Run, plan.Progress)
	if err != nil {
		return nil, err
	}
	// A fault in the last table should not wait for the others' fits.
	surveys := make([]*survey, len(tables))
	for i, t := range tables {
		if surveys[i], err = newSurvey(e, t, d.main); err != nil {
			return nil, err
		}
	}
	result := &Study{Preset: d.main.Method.Preset}
	result.Ending, err = e.each(ctx, func(ctx context.Context, i int) (bool, error) {
		searched, err := d.search(ctx, tables[i], surveys[i])
		surveys[i] = nil
		if searched != nil {
			searched.Name, searched.Complete = e.names[i], err == nil
			result.Datasets = append(result.Datasets, *searched)
		}
		return searched != nil, err
	})
	if err != nil {
		return nil, err
	}
	result.summarise()
	return result, nil
}

// search studies one table. With an error it returns whatever was finished.
func (d design) search(ctx context.Context, t *table.Table, main *survey) (*Searched, error) {
	scoring := main.score(ctx)
	if len(main.losses) < min(2, len(main.states)) {
		return nil, scoring
	}
	searched, err := main.describe(ctx, d.strategies)
	if err != nil || scoring != nil {
		return searched, errors.Join(err, scoring)
	}
	// Fits depend on the resampling alone, so all its tests, confidences and corrections share them.
	surveys := map[string]*survey{searched.Resampling: main}
	for _, settings := range d.sweep {
		s := surveys[settings.Method.Resampling]
		if s == nil {
			if s, err = newSurvey(main.experiment, t, settings); err != nil {
				return searched, err
			}
			if err := s.score(ctx); err != nil {
				return searched, err
			}
			surveys[settings.Method.Resampling] = s
		}
		if ctx.Err() != nil {
			return searched, context.Cause(ctx)
		}
		outcome, _, err := s.judge(ctx, settings.Method, d.strategies)
		if err != nil {
			return searched, err
		}
		searched.Sweep = append(searched.Sweep, outcome)
	}
	return searched, nil
}

// A survey is the losses of a table's architectures under one resampling.
type survey struct {
	*experiment
	plan       *train.Plan
	plain      *crossval.Encoding
	complexity func(a, b []int) int
	states     [][]int     // simplest first
	losses     [][]float64 // of the first states, or of all once it is finished

	loss, training string // in words

	tested  stats.Test // the test that gave pValues
	pValues []float64
}

func newSurvey(e *experiment, t *table.Table, settings train.Settings) (*survey, error) {
	s := &survey{experiment: e}
	settings.Run = train.Run{Runner: s}
	plan, plain, err := train.Prepare(t, settings)
	if err != nil {
		return nil, err
	}
	forward, err := plan.Strategy(search.MultiForward)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	states := slices.DeleteFunc(architectures(settings.Method.MaxUnits, settings.Method.MaxLayers), func(hidden []int) bool {
		return !plan.Allows(hidden)
	})
	slices.SortFunc(states, forward.Complexity)
	s.plan, s.plain, s.complexity, s.states = plan, plain, forward.Complexity, states
	return s, nil
}

// Run implements fit.Runner. Weights are asked for only where losses are measured from them.
func (s *survey) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	specs = slices.Clone(specs)
	for i, spec := range specs {
		specs[i].LossesOnly = s.plan.Problem.Folds > 1 && spec.Fold != s.plan.Problem.RefitFold()
	}
	return s.experiment.Run(ctx, data, specs, done)
}

// score works from the simplest architecture up, so that what is finished is
// always a smaller study. Batches double, to keep many workers busy.
func (s *survey) score(ctx context.Context) error {
	const firstBatch, largestBatch = 6, 256
	preset, err := s.plan.Preset(ctx, s.plain)
	if err != nil {
		return err
	}
	var sofar crossval.History
	for done := 0; done < len(s.states); done = len(s.losses) {
		end := min(done+min(max(done, firstBatch), largestBatch), len(s.states))
		s.doing("architectures %d to %d of %d", done+1, end, len(s.states))
		candidates, err := s.plan.Problem.Score(ctx, preset, sofar, crossval.Architectures(s.states[done:end]))
		for _, c := range candidates {
			if c.Losses == nil {
				break
			}
			c.Results, c.Whole = nil, nil
			s.losses, sofar.Scored = append(s.losses, c.Losses), append(sofar.Scored, c)
		}
		s.loss, s.training = preset.Describe(sofar)
		if err != nil {
			return err
		}
	}
	return nil
}

// find is a state's place among those scored, or -1.
func (s *survey) find(state []int) int {
	if place, found := slices.BinarySearchFunc(s.states[:len(s.losses)], state, s.complexity); found {
		return place
	}
	return -1
}

// Score implements search.Scorer from the losses already known.
func (s *survey) Score(_ context.Context, states [][]int) ([][]float64, error) {
	losses := make([][]float64, len(states))
	for i, state := range states {
		losses[i] = s.losses[s.find(state)]
	}
	return losses, nil
}

// judge orders the architectures under a method's rule, and sees where each strategy ends.
func (s *survey) judge(ctx context.Context, method train.Method, strategies []search.Strategy) (Outcome, stats.Ranking, error) {
	rule := method.Rule()
	rule.TestTrainRatio = s.plan.Problem.Rule.TestTrainRatio
	ranking, err := s.multiTest(rule)
	if err != nil {
		return Outcome{}, ranking, err
	}
	outcome := Outcome{
		Setting: Setting{method.Resampling, method.Test, method.Confidence, method.Correction, method.Criterion},
		Optimal: s.states[ranking.Order[0]],
	}
	var finishes []stats.Finish
	for _, strategy := range strategies {
		result, err := s.replay(ctx, strategy, rule)
		if err != nil {
			return outcome, ranking, err
		}
		winner := result.Winner()
		finish := stats.Finish{Order: ranking.Position(s.find(winner.State)), Visited: len(result.Visited)}
		finishes = append(finishes, finish)
		outcome.Strategies = append(outcome.Strategies, Strategy{
			Name: string(strategy), Hidden: winner.State, Order: finish.Order, Visited: finish.Visited,
			Error: winner.Mean(), Deviation: math.Sqrt(stats.Variance(winner.Losses)),
		})
	}
	for i, rank := range stats.Ranks(finishes) {
		outcome.Strategies[i].Rank = rank
	}
	return outcome, ranking, nil
}

func (s *survey) multiTest(rule stats.Rule) (stats.Ranking, error) {
	if s.tested != rule.Test {
		pValues, err := rule.TestPairs(s.losses)
		if err != nil {
			return stats.Ranking{}, err
		}
		s.tested, s.pValues = rule.Test, pValues
	}
	return rule.RankPairs(len(s.losses), s.pValues)
}

// replay runs a strategy among the architectures that were scored. It needs no
// fits, so it runs even after the deadline.
func (s *survey) replay(ctx context.Context, strategy search.Strategy, rule stats.Rule) (*search.Result[[]int], error) {
	settings, err := s.plan.Strategy(strategy)
	if err != nil {
		return nil, err
	}
	if s.find(settings.Start) < 0 {
		settings.Start = s.states[len(s.losses)-1]
	}
	operators := settings.Operators
	settings.Rule, settings.Operators = rule, func(from []int, sofar *search.Result[[]int]) [][]int {
		return slices.DeleteFunc(operators(from, sofar), func(state []int) bool { return s.find(state) < 0 })
	}
	return search.Run(context.WithoutCancel(ctx), s, settings)
}

func (s *survey) describe(ctx context.Context, strategies []search.Strategy) (*Searched, error) {
	method, analysis := s.plan.Method, s.plan.Problem.Analysis
	method.Resampling = cmp.Or(method.Resampling, fmt.Sprintf("%d-fold", s.plan.Problem.Folds))
	outcome, ranking, err := s.judge(ctx, method, strategies)
	if err != nil {
		return nil, err
	}
	searched := &Searched{
		Table:   Table{Task: objective.Task(analysis.Targets), Rows: analysis.Rows, Notes: analysis.Notes, Warnings: analysis.Warnings},
		Outcome: outcome, Inputs: s.plain.Data.Inputs, Loss: cmp.Or(method.Criterion, s.loss), Training: s.training,
	}
	for i, losses := range s.losses {
		a := Architecture{Hidden: s.states[i], Parameters: s.plan.Parameters(s.states[i]), Order: ranking.Position(i), Error: stats.Mean(losses)}
		if s.plan.Problem.Rule.Test != stats.McNemar { // whose losses are one for each row
			a.Losses = losses
		}
		searched.Architectures = append(searched.Architectures, a)
	}
	var names []string
	var losses [][]float64
	for _, strategy := range outcome.Strategies {
		names, losses = append(names, strategy.Name), append(losses, s.losses[s.find(strategy.Hidden)])
	}
	searched.Groups = groups(names, losses, s.plan.Problem.Rule.Alpha)
	return searched, nil
}
