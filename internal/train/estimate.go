package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
	"gonum.org/v1/gonum/stat"
)

// A heldOut is one fold's test rows, and a committee that did not train on them.
type heldOut struct {
	rows     []int32
	networks []network.Network
}

// validate gathers the networks that the estimate is made from.
//
// The winner's own folds flatter it, since it won on them. So the choice is
// made again without each fold in turn, and where that changes it, the fold is
// predicted by the network that would then have won.
func (s *session) validate(ctx context.Context, c *choice) ([]heldOut, error) {
	winner := c.winner
	if len(winner.results) == 0 { // a criterion chose it, with no folds
		if err := c.absorb(ctx, s.crossValidate(ctx, []*candidate{winner}, s.folds)); err != nil {
			return nil, err
		}
		if len(winner.results) == 0 {
			return nil, errors.Join(fmt.Errorf("%s: no network could be scored in time", s.name), context.Cause(ctx))
		}
	}
	places, usual := make([]rehearsal, len(winner.results)), s.chooseWithout(c, -1)
	for fold := range places {
		places[fold] = rehearsal{fold, winner, winner.results[fold]}
		if other := s.chooseWithout(c, fold); other != usual {
			places[fold] = rehearsal{fold, other, other.results[fold]}
		}
	}
	if s.wideFold > 0 {
		places = places[:1]
		places[0].fold = s.wideFold
	}
	folds, err := s.rehearse(ctx, places)
	return folds, c.absorb(ctx, err)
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

// outOfFold predicts each fold's test rows, and returns those rows and their outputs.
func (s *session) outOfFold(folds []heldOut) (rows []int32, outputs []float32) {
	for _, fold := range folds {
		mean := make([]float32, len(fold.rows)*fold.networks[0].Outputs())
		one := make([]float32, len(mean))
		for i := range fold.networks {
			network.NewPredictor(&fold.networks[i]).Select(s.data.Data.X, fold.rows, one)
			for j, output := range one {
				mean[j] += output / float32(len(fold.networks))
			}
		}
		rows, outputs = append(rows, fold.rows...), append(outputs, mean...)
	}
	return rows, outputs
}

// trainingDoubt widens the estimate's interval. Folds share training rows, and the
// saved network is none of theirs, so the plain 95% interval covers less than 90%
// in simulation.
const trainingDoubt = 0.25

// estimate scores each target out of fold, and sets the numeric ones' margins.
func (s *session) estimate(folds []heldOut) []metrics.Scores {
	data := s.data.Data
	rows, outputs := s.outOfFold(folds)
	var weights []float64
	if data.Weights != nil {
		for _, row := range rows {
			weights = append(weights, float64(data.Weights[row]))
		}
	}
	clusters := s.clusters(rows)
	var scores []metrics.Scores
	for head, outcome := range model.Decide(s.targets, outputs) {
		target := &s.targets[head]
		outcome.Weights, outcome.Clusters, outcome.Truth = weights, clusters, make([]float64, len(rows))
		outcome.Doubt = trainingDoubt
		for i, row := range rows {
			truth := data.Y[int(row)*len(s.targets)+head]
			if outcome.Truth[i] = float64(truth); target.Classes == nil {
				outcome.Truth[i] = target.Value(truth)
			}
		}
		if target.Classes == nil {
			target.Margins = margins(outcome)
		}
		scores = append(scores, metrics.Score(outcome))
	}
	return scores
}

// timeBlocks is how many stretches of a time series count as independent.
const timeBlocks = 20

// clusters says which of the validated rows tell the same story: neighbours in
// time, rows of one group, or one row tested several times.
func (s *session) clusters(rows []int32) []int32 {
	layout, clusters := s.analysis.Layout, make([]int32, len(rows))
	switch {
	case layout.Times != nil:
		var times []float64
		for _, row := range rows {
			times = append(times, layout.Times[row])
		}
		slices.Sort(times)
		for i, row := range rows {
			earlier, _ := slices.BinarySearch(times, layout.Times[row])
			clusters[i] = int32(earlier * timeBlocks / len(rows))
		}
		if slices.Max(clusters) >= timeBlocks*3/4 {
			return clusters
		}
		fallthrough // a few periods of many rows each say nothing as blocks
	default:
		numbers := map[int32]int32{}
		for i, row := range rows {
			if layout.Groups != nil {
				row = layout.Groups[row]
			}
			if _, seen := numbers[row]; !seen {
				numbers[row] = int32(len(numbers))
			}
			clusters[i] = numbers[row]
		}
		return clusters
	}
}

// margins are conformal: with n out-of-fold errors, a new row's is within the
// ⌈c(n+1)⌉-th smallest with probability c. Rows count by their weights.
func margins(o *metrics.Outcome) []model.Margin {
	errors, weights := make([]float64, len(o.Truth)), make([]float64, len(o.Truth))
	var total float64
	for i, truth := range o.Truth {
		if errors[i], weights[i] = math.Abs(o.Answers[i]-truth), 1; o.Weights != nil {
			weights[i] = o.Weights[i]
		}
		total += weights[i]
	}
	stat.SortWeighted(errors, weights)
	var margins []model.Margin
	n := float64(len(errors))
	for permille, covered, i := 50, weights[0], 0; permille < 1000; permille += marginStep(permille) {
		coverage := float64(permille) / 1000
		needed := total * coverage * (n + 1) / n * (1 - 1e-12)
		for covered < needed && i+1 < len(errors) {
			i++
			covered += weights[i]
		}
		if covered >= needed {
			margins = append(margins, model.Margin{Coverage: coverage, Error: errors[i]})
		}
	}
	return margins
}

// marginStep spaces the stored coverages, in thousandths, more closely where people use them.
func marginStep(permille int) int {
	switch {
	case permille < 500:
		return 50
	case permille < 990:
		return 10
	}
	return 1
}
