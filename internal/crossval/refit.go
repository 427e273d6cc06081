package crossval

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

const (
	// checkRows is how many rows the networks are compared on.
	checkRows = 20_000
	// unlucky is how many times the loss of the folds' median network marks a refit as a poor one.
	unlucky = 1.15
)

// A Final is the committee to save, and the held-out ones that its estimate is made from.
type Final struct {
	Committee
	HeldOut  []HeldOut
	Warnings []string
}

// A RefitJob describes a candidate's last fit on a fold. It may carry on from start, unless that is nil.
type RefitJob func(c *Candidate, fold int, start []float32) Job

// Refit trains the winner on every row, once for each member of the committee. It
// does the same for each fold's stand-in, so that the estimate describes the
// saved model. Where there is no time, the search's own fits take their place.
func (p *Problem) Refit(ctx context.Context, winner *Candidate, standIns []*Candidate, describe RefitJob) (*Final, error) {
	final := &Final{Committee: Committee{Encoding: winner.Encoding}}
	var both errgroup.Group
	both.Go(func() (err error) { final.Networks, err = p.refitAllRows(ctx, winner, describe); return err })
	both.Go(func() (err error) { final.HeldOut, err = p.refitFolds(ctx, standIns, describe); return err })
	err := both.Wait()
	if slices.ContainsFunc(final.Networks, func(net network.Network) bool { return net.Weights == nil }) {
		final.Warnings = []string{"There was no time to refit on all the rows, so the network saved is one that the search trained on part of them."}
	}
	var validated []network.Network
	for i, fold := range final.HeldOut {
		if standIns[i] == winner {
			validated = append(validated, fold.Networks...)
		}
	}
	if validated == nil {
		validated = append(validated, winner.Network(winner.Results[0]))
	}
	p.replaceUnlucky(final.Committee, validated)
	return final, err
}

// refitAllRows offers the winner's folds as starts, the best first. A member that there was no time for has no weights.
func (p *Problem) refitAllRows(ctx context.Context, winner *Candidate, describe RefitJob) ([]network.Network, error) {
	var fitted []network.Network
	for _, result := range winner.Results {
		fitted = append(fitted, winner.Network(result))
	}
	starts := append(p.rank(winner.Encoding, fitted), make([]contender, p.Committee)...)
	jobs := make([]Job, p.Committee)
	for member := range jobs {
		jobs[member] = describe(winner, p.RefitFold(), starts[member].Weights)
		jobs[member].Attempt = member
	}
	results, err := p.Run(ctx, jobs)
	networks := make([]network.Network, len(results))
	for member, result := range results {
		networks[member] = winner.Network(result)
	}
	return networks, err
}

func (p *Problem) refitFolds(ctx context.Context, standIns []*Candidate, describe RefitJob) ([]HeldOut, error) {
	if p.WideFold > 0 {
		standIns = standIns[:1]
	}
	var jobs []Job
	var owners []int
	folds := make([]HeldOut, len(standIns))
	for i, c := range standIns {
		fold, net := cmp.Or(p.WideFold, i), c.Network(c.Results[i])
		net.Weights = slices.Clone(net.Weights)
		folds[i] = HeldOut{Committee{c.Encoding, []network.Network{net}}, p.All[fold].Test}
		// From a random start, the first member would only repeat the search's fit.
		if job := describe(c, fold, net.Weights); job.Start != nil && ablation.On("refit-folds") {
			jobs, owners = append(jobs, job), append(owners, i)
		}
		for member := 1; member < p.Committee; member++ {
			job := describe(c, fold, nil)
			job.Attempt = member
			jobs, owners = append(jobs, job), append(owners, i)
		}
	}
	results, err := p.Run(ctx, jobs)
	for i, result := range results {
		switch fold := &folds[owners[i]]; {
		case result.Weights == nil:
		case jobs[i].Attempt == 0:
			fold.Networks[0].Weights = result.Weights
		default:
			fold.Networks = append(fold.Networks, standIns[owners[i]].Network(result))
		}
	}
	return folds, err
}

// replaceUnlucky replaces a refit that is missing, or clearly worse than the
// networks that the estimate was made from, with one of those.
func (p *Problem) replaceUnlucky(refit Committee, validated []network.Network) {
	reserves := p.rank(refit.Encoding, validated)
	limit := unlucky * reserves[len(reserves)/2].loss
	for member, net := range refit.Networks {
		if net.Weights == nil || ablation.On("check-refit") && p.rank(refit.Encoding, []network.Network{net})[0].loss > limit {
			refit.Networks[member].Weights = slices.Clone(reserves[member%len(reserves)].Weights)
		}
	}
}

// A contender is a trained network and its loss on the table.
type contender struct {
	network.Network
	loss float64
}

// rank orders networks by their loss on the whole table, or on rows spread evenly through a large one.
func (p *Problem) rank(e *Encoding, networks []network.Network) []contender {
	rows := resample.Spread(p.All[p.RefitFold()].Train, checkRows)
	ranked := make([]contender, len(networks))
	var measuring sync.WaitGroup
	for i, net := range networks {
		measuring.Go(func() { ranked[i] = contender{net, fit.Mean(fit.Measure(&net, e.Data, rows)).Squared} })
	}
	measuring.Wait()
	slices.SortStableFunc(ranked, func(a, b contender) int { return cmp.Compare(a.loss, b.loss) })
	return ranked
}
