package study

import (
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/train"
	"github.com/mostnet/mostnet/stats"
	"github.com/mostnet/mostnet/table"
)

// holdoutRuns is how often each method is trained, with successive seeds, when one file holds the scored rows.
const holdoutRuns = 10

// An arena is a table divided for a comparison.
type arena struct {
	description Table
	table       *table.Table
	scored      *table.Table // table itself, or the holdout
	rounds      []round

	// The columns whose kind is settled on the whole table, so that no fold reads them differently.
	numeric, categorical []string
	weight               string
	variances            map[string]float64 // of the numeric targets
}

// A round names rows of the table to train on, and rows to score. Nil is every row.
type round struct {
	train, test []int32
	seed        uint64
}

func rowsOf(t *table.Table, rows []int32) *table.Table {
	if rows == nil {
		return t
	}
	return t.Select(rows)
}

func newArena(t *table.Table, given train.Settings, outer resample.Plan) (*arena, error) {
	settings, err := given.Resolve()
	if err != nil {
		return nil, err
	}
	analysis, err := infer.Analyse(t, settings.Columns)
	if err != nil {
		return nil, err
	}
	if analysis.Kept != nil {
		t = t.Select(analysis.Kept)
	}
	a := &arena{
		description: Table{Task: train.Task(analysis.Targets), Rows: analysis.Rows, Notes: analysis.Notes, Warnings: analysis.Warnings},
		table:       t, scored: t, weight: settings.Columns.Weight, variances: map[string]float64{},
	}
	if err := a.settleColumns(analysis, settings.Columns); err != nil {
		return nil, err
	}
	if settings.Holdout != nil {
		a.scored = settings.Holdout
		for run := range uint64(holdoutRuns) {
			a.rounds = append(a.rounds, round{seed: settings.Seed + run})
		}
		return a, nil
	}
	folds, err := resample.Split(analysis.Layout, outer, settings.Seed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	for _, fold := range folds {
		a.rounds = append(a.rounds, round{fold.Train, fold.Test, settings.Seed})
	}
	return a, nil
}

func (a *arena) settleColumns(analysis *infer.Analysis, given infer.Options) error {
	for _, column := range analysis.Columns {
		kept := slices.ContainsFunc(given.Keep, func(name string) bool {
			named, _ := a.table.Column(name)
			return named != nil && named.Name == column.Name
		})
		if column.Role == feature.Categorical && !kept {
			a.categorical = append(a.categorical, column.Name)
		}
	}
	for _, target := range analysis.Targets {
		if len(target.Classes) > 0 {
			a.categorical = append(a.categorical, target.Name)
			continue
		}
		values, err := feature.Truth(&target, a.table)
		if err != nil {
			return err
		}
		rows := float64(len(values))
		a.numeric, a.variances[target.Name] = append(a.numeric, target.Name), stats.Variance(values)*(rows-1)/rows
	}
	return nil
}

// errorOf scores a learner on a round's test rows, as the mean over its targets.
func (a *arena) errorOf(learner train.Learner, r round) (float64, error) {
	test := rowsOf(a.scored, r.test)
	x := make([]float32, test.Rows()*learner.Transform.Width())
	if _, err := feature.NewEncoder(learner.Transform).Table(test, x); err != nil {
		return 0, err
	}
	weights, err := a.weightsOf(test)
	if err != nil {
		return 0, err
	}
	var errors []float64
	for i, outcome := range predict.Decide(learner.Targets, learner.Outputs(x)) {
		truth, err := feature.Truth(&learner.Targets[i], test)
		if err != nil {
			return 0, err
		}
		var sum, total float64
		for row, want := range truth {
			if math.IsNaN(want) || !(weights[row] > 0) {
				continue
			}
			miss := outcome.Answers[row] - want
			if total += weights[row]; len(outcome.Classes) == 0 {
				sum += weights[row] * miss * miss / a.variances[outcome.Target]
			} else if miss != 0 {
				sum += weights[row]
			}
		}
		if total == 0 {
			return 0, fmt.Errorf("%s: no row has a value for %q to score against", test.Name, outcome.Target)
		}
		errors = append(errors, sum/total)
	}
	return stats.Mean(errors), nil
}

func (a *arena) weightsOf(test *table.Table) ([]float64, error) {
	if a.weight == "" {
		return slices.Repeat([]float64{1}, test.Rows()), nil
	}
	column, err := test.Column(a.weight)
	if err != nil {
		return nil, err
	}
	return column.Numbers()
}
