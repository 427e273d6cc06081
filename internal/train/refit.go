package train

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

const (
	// checkRows is how many rows the networks are compared on.
	checkRows = 20_000
	// unlucky is how many times the loss of the search's median network marks a refit as a poor one.
	unlucky = 1.15
)

// A contender is a trained network and its loss on the check rows.
type contender struct {
	network.Network
	loss float64
}

// refit trains the winner on every row, once for each member of the committee.
//
// The default recipe carries on from the best of the winner's folds, and the
// papers start afresh. Either can go wrong, so each refit is compared with the
// folds' networks, and a clearly worse one is replaced by one of them. So is any
// that a deadline or an interruption cuts short.
func (s *session) refit(ctx context.Context, c *choice) ([]network.Network, error) {
	winner, everyRow := c.winner, s.data.Folds[s.refitFold()].Train
	checked := everyRow
	if len(everyRow) > checkRows {
		checked = resample.Sample(s.analysis.Layout, checkRows, s.Seed)
	}
	enter := func(result fit.Result) contender {
		net := s.network(winner, result)
		return contender{net, fit.Mean(fit.Measure(&net, s.data.Data, checked)).Squared}
	}
	var reserves []contender
	for _, result := range winner.measured() {
		reserves = append(reserves, enter(result))
	}
	slices.SortStableFunc(reserves, func(a, b contender) int { return cmp.Compare(a.loss, b.loss) })

	var starts [][]float32
	for _, reserve := range reserves {
		starts = append(starts, reserve.Weights)
	}
	specs := make([]fit.Spec, s.Method.Committee)
	for member := range specs {
		specs[member] = s.refitSpec(winner, s.refitFold(), member, starts)
	}
	results, err := s.runFits(ctx, specs)
	if err := c.absorb(ctx, err); err != nil {
		return nil, err
	}
	networks := make([]network.Network, len(results))
	for member, result := range results {
		networks[member] = reserves[member%len(reserves)].Network
		if result.Weights == nil {
			s.warn("There was no time to refit on all the rows, so the network saved is one that the search trained on most of them.")
		} else if refitted := enter(result); refitted.loss <= unlucky*reserves[len(reserves)/2].loss {
			networks[member] = refitted.Network
		}
		networks[member].Weights = slices.Clone(networks[member].Weights)
	}
	return networks, nil
}

// refitSpec trains one member of the committee on a fold. The default recipe
// carries on from a start, while there are some, and can afford to take twice as long.
func (s *session) refitSpec(c *candidate, fold, member int, starts [][]float32) fit.Spec {
	spec := fit.Spec{Fold: fold, Hidden: c.hidden, Recipe: s.recipe(c.hidden, len(s.data.Folds[fold].Train)), Seed: s.Seed, Attempt: member}
	if s.Method.Preset == presetAuto {
		spec.Recipe.Steps, spec.Recipe.Penalty, spec.Recipe.Sharpness = 2*spec.Recipe.Steps, c.recipe.Penalty, c.recipe.Sharpness
		if member < len(starts) {
			spec.Start = &fit.Start{Hidden: c.hidden, Weights: starts[member]}
		}
	}
	return spec
}

// absorb records an error that is only a deadline or an interruption, and returns any other.
func (c *choice) absorb(ctx context.Context, err error) error {
	if cut, ok := errors.AsType[cutShort](context.Cause(ctx)); ok && err != nil {
		c.stopped = string(cut)
		return nil
	}
	return err
}
