package crossval

import (
	"cmp"
	"context"
	"slices"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/parallel"
	"github.com/mostnet/mostnet/internal/resample"
)

const (
	// checkRows is how many rows the networks are compared on.
	checkRows = 20_000
	// unlucky is how many times the loss of the folds' median network marks a refit as a poor one.
	unlucky = 1.15
	// ampleRows is how many rows a parameter needs for more to make little difference.
	// The loss exceeds its limit by a share of about parameters/rows.
	ampleRows = 50
)

// A Final is the committee to save, and the held-out ones that its estimate is made from.
type Final struct {
	Committee
	HeldOut  []HeldOut
	Warnings []string
}

// A RefitJob describes a candidate's last fit on a fold. It may carry on from start, unless that is nil.
type RefitJob func(c *Candidate, fold int, start []float32) Job

// A refit is a candidate's fit on the rows of one fold.
type refit struct {
	*Candidate
	fold   int
	result fit.Result
}

// Refit trains the winner on every row. It does the same for each fold's stand-in,
// so that the estimate describes the saved model. Where there is no time, the
// search's own fits take their place.
func (p *Problem) Refit(ctx context.Context, winner *Candidate, standIns []*Candidate, describe RefitJob) (*Final, error) {
	if p.WideFold > 0 {
		standIns = standIns[:1]
	}
	refits := []refit{{Candidate: winner, fold: p.RefitFold()}}
	jobs, places := []Job{describe(winner, p.RefitFold(), p.rank(winner, winner.Results)[0].Weights)}, []int{0}
	for i, c := range standIns {
		refits = append(refits, refit{c, cmp.Or(p.WideFold, i), c.Results[i]})
		// From a random start, this would only repeat the search's fit, unless that one was short of rows.
		isShortOfRows := p.WideFold > 0 && p.SearchRows < ampleRows*p.Parameters(c)
		if job := describe(c, refits[1+i].fold, c.Results[i].Weights); (job.Start != nil || isShortOfRows) && ablation.On("refit-folds") {
			jobs, places = append(jobs, job), append(places, 1+i)
		}
	}
	results, err := p.Run(ctx, jobs)
	for i, result := range results {
		if result.Weights != nil {
			refits[places[i]].result = result
		}
	}
	final := &Final{}
	if refits[0].result.Weights == nil {
		final.Warnings = []string{"There was no time to refit on all the rows, so the network saved is one that the search trained on part of them."}
	}
	refits[0].result = p.unlessUnlucky(refits[0], refits[1:])

	committees := parallel.Map(refits, func(r refit) Committee { return p.Store(r.Candidate, r.result) })
	err = cmp.Or(err, p.addMembers(ctx, committees, refits, describe))
	final.Committee = committees[0]
	for i, committee := range committees[1:] {
		fold := p.All[refits[1+i].fold]
		final.HeldOut = append(final.HeldOut, HeldOut{committee, fold.Test, fold.Train})
	}
	return final, err
}

// unlessUnlucky gives the refit's result. If that is missing, or clearly worse than
// the fits that the estimate is made from, it gives the best of those instead.
func (p *Problem) unlessUnlucky(whole refit, folds []refit) fit.Result {
	var validated []fit.Result
	for _, fold := range folds {
		if fold.Candidate == whole.Candidate {
			validated = append(validated, fold.result)
		}
	}
	if validated == nil {
		validated = whole.Results[:1]
	}
	reserves := p.rank(whole.Candidate, validated)
	if whole.result.Weights == nil ||
		ablation.On("check-refit") && p.rank(whole.Candidate, []fit.Result{whole.result})[0].loss > unlucky*reserves[len(reserves)/2].loss {
		return reserves[0].Result
	}
	return whole.result
}

// addMembers makes up each committee. Further members read the columns as the first
// does, and so share its tables. One that there was no time for is a copy of the first.
func (p *Problem) addMembers(ctx context.Context, committees []Committee, refits []refit, describe RefitJob) error {
	var jobs []Job
	for i, r := range refits {
		plain := &Candidate{Architecture: Architecture{Hidden: r.Hidden}, Encoding: committees[i].Encoding, Recipe: r.Recipe}
		plain.Recipe.Prune = 0
		for member := 1; member < p.Committee; member++ {
			job := describe(plain, r.fold, nil)
			job.Attempt = member
			jobs = append(jobs, job)
		}
	}
	results, err := p.Run(ctx, jobs)
	for i, result := range results {
		committee := &committees[i/(p.Committee-1)]
		member := network.Network{Shape: committee.Networks[0].Shape, Weights: result.Weights}
		if member.Weights == nil {
			member.Weights = slices.Clone(committee.Networks[0].Weights)
		}
		committee.Networks = append(committee.Networks, member)
	}
	return err
}

// A contender is a fit and its loss on the table.
type contender struct {
	fit.Result
	loss float64
}

// rank orders a candidate's fits by their loss on the whole table, or on rows spread evenly through a large one.
func (p *Problem) rank(c *Candidate, results []fit.Result) []contender {
	rows := resample.Spread(p.All[p.RefitFold()].Train, checkRows)
	data, places := c.Encoding.Holding(rows)
	ranked := parallel.Map(results, func(result fit.Result) contender {
		return contender{result, fit.Mean(fit.Measure(new(c.Network(result)), data, places)).Squared}
	})
	slices.SortStableFunc(ranked, func(a, b contender) int { return cmp.Compare(a.loss, b.loss) })
	return ranked
}
