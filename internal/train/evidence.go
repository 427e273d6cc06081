package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/search"
)

func describe(p *crossval.Problem, c *crossval.Candidate) model.Candidate {
	var reading []string
	for _, part := range []struct {
		applies bool
		word    string
	}{
		{c.Columns != crossval.Straight, "curves"}, {c.Columns == crossval.Recoded, "codes"},
		{c.Pruning == 1, "pruned"}, {c.Pruning > 1, fmt.Sprintf("pruned ×%d", c.Pruning)}, {c.Taught, "taught"}, {isPrecise(c), "second-order"},
	} {
		if part.applies {
			reading = append(reading, part.word)
		}
	}
	return model.Candidate{
		Hidden: c.Hidden, Variant: strings.Join(reading, ", "), Parameters: p.Parameters(c), Losses: c.Losses, Error: c.Error(0), Dropped: c.Dropped,
	}
}

// gain is the share of a candidate's loss that another saves, on the folds that both have.
func gain(from, to *crossval.Candidate) float64 { return model.Gain(from.Losses, to.Losses) }

// describeStep keeps a step's real tests. Where all visited candidates compete,
// most repeat, so it keeps those of the step's winner and the first defeat of each
// candidate, which it marks as explained.
func (p *Plan) describeStep(c finding, step search.Step, explained map[int]bool) model.Step {
	described := model.Step{From: step.From, Tried: append([]int{}, step.Candidates...), To: step.Best, Tests: []model.Comparison{}}
	own := make([]float64, len(step.Tests))
	for i, test := range step.Tests {
		own[i] = c.Evidence[[2]*crossval.Candidate{c.Scored[test.Favoured], c.Scored[test.Challenger]}].P
	}
	adjusted := p.Problem.Rule.Correction.Adjust(own)
	for i, test := range step.Tests {
		pair, simpler, larger := []int{test.Favoured, test.Challenger}, c.Scored[test.Favoured], c.Scored[test.Challenger]
		_, settled := p.Problem.Verdict(simpler, larger)
		fresh := slices.Contains(step.Candidates, pair[0]) || slices.Contains(step.Candidates, pair[1]) || step.From != step.Best
		decisive := fresh && slices.Contains(pair, step.Best)
		if test.Reject && !settled && !explained[test.Favoured] {
			decisive, explained[test.Favoured] = true, true
		}
		if settled || !decisive && c.Settings.Beam == search.AllVisited {
			continue
		}
		evidence := c.Evidence[[2]*crossval.Candidate{simpler, larger}]
		comparison := model.Comparison{
			Simpler: pair[0], Complex: pair[1], P: evidence.P, Adjusted: test.Adjusted, Reject: test.Reject,
			Gain: gain(simpler, larger), Required: evidence.Required, Outcome: model.NoClearGain,
		}
		if evidence.Decisive != evidence.P {
			comparison.Adjusted = adjusted[i]
		}
		switch {
		case test.Reject:
			comparison.Outcome = model.Better
		case !p.Problem.Rule.Significant(comparison.Adjusted):
		case comparison.Gain <= evidence.Required:
			comparison.Outcome = model.TooSmallAGain
		default:
			comparison.Outcome = model.NoBetterThanConstant
		}
		described.Tests = append(described.Tests, comparison)
	}
	return described
}

func (p *Plan) why(c finding) string {
	var simpler, larger []*crossval.Candidate
	for _, tried := range c.Scored {
		switch order := c.Settings.Complexity(tried.Architecture, c.Best.Architecture); {
		case tried == c.Best:
		case order < 0:
			simpler = append(simpler, tried)
		default:
			larger = append(larger, tried)
		}
	}
	tried := len(c.Scored)
	switch {
	case p.Method.Hidden != nil:
		return "These layers were asked for, so there was no search."
	case tried == 1:
		return "It was the only network tried."
	case c.Stopped == search.Interrupted:
		return fmt.Sprintf("It led the %d networks tried when the search was stopped.", tried)
	case p.Method.Criterion != "":
		return fmt.Sprintf("Of the %d networks tried, no neighbour had a lower %s.", tried, strings.ToUpper(p.Method.Criterion))
	case p.Method.Strategy != "":
		return fmt.Sprintf("The %s search tried %d networks and ended here.", p.Method.Strategy, tried)
	}
	beaten := "every simpler one was clearly beaten"
	if slices.ContainsFunc(simpler, func(c *crossval.Candidate) bool { return c.Dropped }) {
		beaten += " or fell far behind"
	}
	passedOver := p.passedOver(c, larger)
	switch {
	case simpler == nil && passedOver == "":
		return fmt.Sprintf("It is the simplest of the %d networks tried, and no larger one was clearly better.", tried)
	case simpler == nil:
		return fmt.Sprintf("It is the simplest of the %d networks tried. %s", tried, passedOver)
	case larger == nil:
		return fmt.Sprintf("It is the largest of the %d networks tried, and %s.", tried, beaten)
	case passedOver == "":
		return fmt.Sprintf("Of the %d networks tried, %s, and no larger one was clearly better.", tried, beaten)
	}
	return fmt.Sprintf("Of the %d networks tried, %s. %s", tried, beaten, passedOver)
}

// passedOver describes the best of the larger candidates that the test found better than the winner; "" if there is none.
func (p *Plan) passedOver(c finding, larger []*crossval.Candidate) string {
	var best *crossval.Candidate
	var bestEvidence crossval.Evidence
	for _, rival := range larger {
		evidence, judged := c.Evidence[[2]*crossval.Candidate{c.Best, rival}]
		if !judged || rival.Dropped {
			folds := min(len(c.Best.Losses), len(rival.Losses))
			result, err := p.Problem.Rule.Compare(c.Best.Losses[:folds], rival.Losses[:folds])
			if err != nil {
				continue // too few folds to show anything
			}
			evidence = crossval.Evidence{P: result.P, Decisive: 1}
		}
		// With a correction, the test itself may have refused a small p.
		overruled := p.Problem.Rule.Significant(evidence.P) && !p.Problem.Rule.Significant(evidence.Decisive)
		if overruled && gain(c.Best, rival) > 0 && (best == nil || gain(c.Best, rival) > gain(c.Best, best)) {
			best, bestEvidence = rival, evidence
		}
	}
	if best == nil {
		return ""
	}
	saved := gain(c.Best, best)
	text := fmt.Sprintf("A larger one (%s, %s) had a loss %.2g%% lower", describe(p.Problem, best).Name(), words.Counted(p.Problem.Parameters(best), "parameter"), 100*saved)
	switch {
	case best.Dropped:
		text += fmt.Sprintf(" on its first %d folds, too little for its size", len(best.Losses))
	case saved <= bestEvidence.Required:
		text += fmt.Sprintf(", short of the %.2g%% that its size requires", 100*bestEvidence.Required)
	case bestEvidence.Required == 0 && bestEvidence.Decisive == 1:
		text += ", but lost to another"
	default:
		return text + ", but was not clearly better than a constant answer."
	}
	if p.Method.AnyGain {
		return text + "."
	}
	return text + "; Method.AnyGain takes any gain that the test confirms."
}
