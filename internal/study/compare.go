package study

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mostnet/mostnet/internal/train"
	"github.com/mostnet/mostnet/stats"
	"github.com/mostnet/mostnet/table"
)

// Compare trains each method on each outer fold's training rows, and scores it
// on the rest. A method is handed a table without the rows that it is scored on.
func Compare(ctx context.Context, tables []*table.Table, contest Contest) (*Comparison, error) {
	entrants, outer, err := contest.resolve()
	if err != nil {
		return nil, err
	}
	result := &Comparison{Outer: cmp.Or(contest.Outer, "10-fold")}
	if contest.Settings.Holdout != nil {
		if result.Outer = "holdout file"; len(tables) > 1 {
			return nil, refuse("--holdout belongs to one table, but there are %d", len(tables))
		}
	}
	e, err := newExperiment(tables, contest.Settings.Run, contest.Progress)
	if err != nil {
		return nil, err
	}
	// A fault in the last table should not wait for the others' fits.
	arenas := make([]*arena, len(tables))
	for i, t := range tables {
		if arenas[i], err = newArena(t, contest.Settings, outer); err != nil {
			return nil, err
		}
	}
	result.Ending, err = e.each(ctx, func(ctx context.Context, i int) (bool, error) {
		compared, err := arenas[i].compare(ctx, e, entrants)
		if compared.Name, compared.Complete = e.names[i], err == nil; len(compared.Methods) > 0 {
			result.Datasets = append(result.Datasets, compared)
		}
		return len(compared.Methods) > 0, err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// compare runs the entrants in turn. With an error it returns those that finished.
func (a *arena) compare(ctx context.Context, e *experiment, entrants []entrant) (compared Compared, err error) {
	compared.Table = a.description
	ledgers := map[string][]*ledger{} // by preset, since that settles how a fold's rows are encoded and split
	var names []string
	var losses [][]float64
	for _, entrant := range entrants {
		e.doing("%s", entrant.name)
		preset := entrant.settings.Method.Preset + string(entrant.rival)
		for len(ledgers[preset]) < len(a.rounds) {
			ledgers[preset] = append(ledgers[preset], newLedger(e))
		}
		var method Method
		if method, err = a.play(ctx, entrant, ledgers[preset]); err != nil {
			break
		}
		compared.Methods, names, losses = append(compared.Methods, method), append(names, method.Name), append(losses, method.Errors)
	}
	compared.Groups = groups(names, losses, entrants[0].settings.Method.Rule().Alpha)
	return compared, err
}

// cellsAtOnce bounds the copies of a table that are being trained on at one time.
const cellsAtOnce = 20_000_000

// play runs one entrant on every round. Rounds run side by side, as some methods make only one fit in each.
func (a *arena) play(ctx context.Context, entrant entrant, ledgers []*ledger) (Method, error) {
	rounds := len(a.rounds)
	errors, units, parameters, seconds := make([]float64, rounds), make([]float64, rounds), make([]float64, rounds), make([]float64, rounds)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(2, cellsAtOnce/(a.table.Rows()*len(a.table.Columns))))
	for i, round := range a.rounds {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			settings := entrant.settings
			settings.Run, settings.Seed = train.Run{Runner: ledgers[i]}, round.seed
			settings.Columns.Numeric = slices.Concat(settings.Columns.Numeric, a.numeric)
			settings.Columns.Categorical = slices.Concat(settings.Columns.Categorical, a.categorical)
			learner, err := entrant.learn(ctx, rowsOf(a.table, round.train), settings)
			if err == nil {
				errors[i], err = a.errorOf(learner, round)
			}
			if err != nil {
				return fmt.Errorf("%s, outer fold %d: %w", entrant.name, i+1, err)
			}
			units[i], parameters[i], seconds[i] = float64(learner.Units), float64(learner.Parameters), ledgers[i].settle().Seconds()
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Method{}, err
	}
	return Method{
		Name: entrant.name, Error: stats.Mean(errors), Deviation: math.Sqrt(stats.Variance(errors)), Errors: errors,
		Units: stats.Mean(units), Parameters: stats.Mean(parameters), CPUSeconds: stats.Mean(seconds) * float64(rounds),
	}, nil
}

func (e entrant) learn(ctx context.Context, t *table.Table, settings train.Settings) (train.Learner, error) {
	if e.rival == "" {
		return train.Learn(ctx, t, settings)
	}
	lab, err := train.NewLab(t, settings)
	if err != nil {
		return train.Learner{}, err
	}
	return lab.Grow(ctx, e.rival)
}
