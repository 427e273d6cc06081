package train

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

const (
	// checkRows is how many rows the networks are compared on.
	checkRows = 20_000
	// unlucky is how many times the loss of the folds' median network marks a refit as a poor one.
	unlucky = 1.15
)

// refit trains the winner on every row, once for each member of the committee.
// The default recipe carries on from the best of the winner's folds, and the
// papers start afresh. A member that there was no time for has no weights.
func (s *session) refit(ctx context.Context, winner *candidate) ([]network.Network, error) {
	var starts [][]float32
	if s.Method.Preset == presetAuto {
		var fitted []network.Network
		for _, result := range winner.results {
			fitted = append(fitted, s.network(winner, result))
		}
		for _, start := range s.rank(fitted) {
			starts = append(starts, start.Weights)
		}
	}
	specs := make([]fit.Spec, s.Method.Committee)
	for member := range specs {
		specs[member] = s.refitSpec(winner, s.refitFold(), member, starts)
	}
	results, err := s.runFits(ctx, specs)
	networks := make([]network.Network, len(results))
	for member, result := range results {
		networks[member] = s.network(winner, result)
	}
	return networks, err
}

// checkRefit replaces a refit that is missing, or clearly worse than the networks
// that the estimate was made from, with one of those.
func (s *session) checkRefit(networks []network.Network, winner *candidate, folds []heldOut) {
	var validated []network.Network
	for _, fold := range folds {
		if slices.Equal(fold.networks[0].Hidden, winner.hidden) {
			validated = append(validated, fold.networks...)
		}
	}
	if validated == nil {
		validated = append(validated, s.network(winner, winner.results[0]))
	}
	reserves := s.rank(validated)
	for member, net := range networks {
		if net.Weights == nil {
			s.warn("There was no time to refit on all the rows, so the network saved is one that the search trained on part of them.")
		} else if s.rank(networks[member : member+1])[0].loss <= unlucky*reserves[len(reserves)/2].loss {
			continue
		}
		networks[member].Weights = slices.Clone(reserves[member%len(reserves)].Weights)
	}
}

// A contender is a trained network and its loss on the table.
type contender struct {
	network.Network
	loss float64
}

// rank orders networks by their loss on the whole table, or on rows spread evenly through a large one.
func (s *session) rank(networks []network.Network) []contender {
	rows := resample.Spread(s.data.Folds[s.refitFold()].Train, checkRows)
	ranked := make([]contender, len(networks))
	var measuring sync.WaitGroup
	for i, net := range networks {
		measuring.Go(func() { ranked[i] = contender{net, fit.Mean(fit.Measure(&net, s.data.Data, rows)).Squared} })
	}
	measuring.Wait()
	slices.SortStableFunc(ranked, func(a, b contender) int { return cmp.Compare(a.loss, b.loss) })
	return ranked
}

// refitSpec trains one member of the committee on a fold. The default recipe
// carries on from a start, while there are some, and can afford to take twice as long.
func (s *session) refitSpec(c *candidate, fold, member int, starts [][]float32) fit.Spec {
	spec := fit.Spec{Fold: fold, Hidden: c.hidden, Recipe: s.recipe(c.hidden, len(s.data.Folds[fold].Train)), Seed: s.Seed, Attempt: member}
	if s.Method.Preset == presetAuto {
		spec.Recipe = regularisedLike(spec.Recipe, c.recipe)
		spec.Recipe.Steps, spec.Recipe.Sharpness = 2*spec.Recipe.Steps, c.recipe.Sharpness
		if member < len(starts) {
			spec.Recipe.Rate /= 2
			spec.Start = &fit.Start{Hidden: c.hidden, Weights: starts[member]}
		}
	}
	return spec
}

func (c *choice) cutShort() bool {
	return c.stopped == model.TimeLimit || c.stopped == model.Interrupted
}

// absorb records an error that is only a deadline or an interruption, and returns any other.
func (c *choice) absorb(ctx context.Context, err error) error {
	if cut, ok := errors.AsType[cutShort](context.Cause(ctx)); ok && err != nil {
		c.stopped, err = string(cut), nil
	}
	return err
}
