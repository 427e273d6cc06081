package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// A heldOut is one fold's test rows, and a committee that did not train on them.
type heldOut struct {
	rows     []int32
	networks []network.Network
}

// ensureFolds cross-validates a winner that a criterion chose with no folds. It
// comes before the refit, since a model cannot be saved without a score.
func (s *session) ensureFolds(ctx context.Context, c *choice) error {
	if len(c.winner.results) > 0 {
		return nil
	}
	folds := s.folds
	if c.cutShort() {
		folds = min(folds, 2)
	}
	err := c.absorb(ctx, s.crossValidate(ctx, []*candidate{c.winner}, folds))
	if err == nil && len(c.winner.results) == 0 {
		return fmt.Errorf("%s: %w before any network was scored", s.name, context.Cause(ctx))
	}
	return err
}

// validate gathers the networks that the estimate is made from.
func (s *session) validate(ctx context.Context, c *choice) ([]heldOut, error) {
	places := s.standIns(c)
	if s.wideFold > 0 {
		places = places[:1]
		places[0].fold = s.wideFold
	}
	return s.rehearse(ctx, places)
}

// A rehearsal is a fold, and the candidate and fit that stand in for the winner there.
type rehearsal struct {
	fold      int
	candidate *candidate
	result    fit.Result
}

// rehearse does in each fold what the refit does on all rows, so that the
// estimate describes the saved model: it trains on for longer, and makes up the
// committee. Where there is no time, the search's own fit stays.
func (s *session) rehearse(ctx context.Context, places []rehearsal) ([]heldOut, error) {
	var specs []fit.Spec
	var owners []int
	folds := make([]heldOut, len(places))
	for i, place := range places {
		net := s.network(place.candidate, place.result)
		net.Weights = slices.Clone(net.Weights)
		folds[i] = heldOut{rows: s.data.Folds[place.fold].Test, networks: []network.Network{net}}
		for member := range s.Method.Committee {
			if member > 0 || s.Method.Preset == presetAuto {
				specs, owners = append(specs, s.refitSpec(place.candidate, place.fold, member, [][]float32{net.Weights})), append(owners, i)
			}
		}
	}
	results, err := s.runFits(ctx, specs)
	for i, result := range results {
		switch fold := &folds[owners[i]]; {
		case result.Weights == nil:
		case specs[i].Attempt == 0:
			fold.networks[0].Weights = result.Weights
		default:
			fold.networks = append(fold.networks, network.Network{Shape: fold.networks[0].Shape, Weights: result.Weights})
		}
	}
	return folds, err
}

// nearTie is the most that a candidate's loss may be, as a multiple of the
// winner's, for luck to have decided between them.
const nearTie = 1.15

// standIns picks the network that predicts each fold.
//
// The winner's own folds flatter it, since it won on them. So the choice is made
// again without each fold in turn, and where a near tie then goes the other way,
// the other network predicts that fold. A far worse one can win only because a
// test on fewer folds is weaker, which says nothing about the winner.
func (s *session) standIns(c *choice) []rehearsal {
	winner := c.winner
	own := make([]rehearsal, len(winner.results))
	for fold, result := range winner.results {
		own[fold] = rehearsal{fold, winner, result}
	}
	corrected, usual, flattery := slices.Clone(own), s.chooseWithout(c, -1), 0.0
	for fold := range own {
		other := s.chooseWithout(c, fold)
		if other == nil || other == usual || len(winner.losses) != len(other.losses) {
			continue
		}
		if stats.Mean(without(other.losses, fold)) <= nearTie*stats.Mean(without(winner.losses, fold)) {
			corrected[fold] = rehearsal{fold, other, other.results[fold]}
			flattery += other.losses[fold] - winner.losses[fold]
		}
	}
	if flattery < 0 {
		return own // better networks than the one saved must not speak for it
	}
	return corrected
}

// chooseWithout runs MultiTest on the fully validated candidates, leaving out
// one fold, or none for -1. It is nil when there is nothing to choose.
func (s *session) chooseWithout(c *choice, fold int) *candidate {
	if s.folds < 3 || s.Method.Criterion != "" {
		return nil
	}
	var rivals []search.Visit[[]int]
	for _, visit := range c.Visited {
		if len(visit.Losses) == s.folds {
			visit.Losses = without(visit.Losses, fold)
			rivals = append(rivals, visit)
		}
	}
	if len(rivals) < 2 {
		return nil
	}
	slices.SortFunc(rivals, func(a, b search.Visit[[]int]) int { return c.settings.Complexity(a.State, b.State) })
	rule := c.settings.Rule
	if rule.Test.CheckFolds(s.folds-1) != nil {
		rule.Test = stats.PairedT // the 5×2 tests cannot spare a fold
	}
	var pValues []float64
	test := s.test(rule, fold)
	for i, simpler := range rivals {
		for _, challenger := range rivals[i+1:] {
			p, err := test(simpler, challenger)
			if err != nil {
				return nil
			}
			pValues = append(pValues, p)
		}
	}
	ranking, err := rule.RankPairs(len(rivals), pValues)
	if err != nil {
		return nil
	}
	return s.candidate(rivals[ranking.Order[0]].State)
}
