package crossval

import (
	"slices"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/stats"
)

// nearTie is the most that a candidate's loss may be, as a multiple of the
// winner's, for luck to have decided between them.
const nearTie = 1.15

// StandIns picks, for each of the winner's folds, the candidate that predicts it.
// This corrects the estimate for selection.
//
// The winner's own folds flatter it, since it won on them. So the choice is made
// again without each fold in turn, and where a near tie then goes the other way,
// the other network predicts that fold. A far worse one can win only because a
// test on fewer folds is weaker, which says nothing about the winner.
func (p *Problem) StandIns(preset Preset, choice *Choice) []*Candidate {
	winner := choice.Best
	own := slices.Repeat([]*Candidate{winner}, len(winner.Results))
	if p.Folds < 3 || p.Criterion != "" || len(winner.Losses) < p.Folds || !ablation.On("selection-correction") {
		return own
	}
	corrected, usual, flattery := slices.Clone(own), p.chooseWithout(preset, choice, AllFolds), 0.0
	for fold := range own {
		other := p.chooseWithout(preset, choice, fold)
		if other != nil && other != usual && stats.Mean(Without(other.Losses, fold)) <= nearTie*stats.Mean(Without(winner.Losses, fold)) {
			corrected[fold] = other
			flattery += other.Losses[fold] - winner.Losses[fold]
		}
	}
	if flattery < 0 {
		return own // better networks than the one saved must not speak for it
	}
	return corrected
}

// chooseWithout runs MultiTest on the fully validated candidates, leaving out one fold. It is nil if the test fails.
func (p *Problem) chooseWithout(preset Preset, choice *Choice, fold int) *Candidate {
	rivals := slices.DeleteFunc(slices.Clone(choice.Scored), func(c *Candidate) bool { return len(c.Losses) != p.Folds })
	slices.SortFunc(rivals, func(a, b *Candidate) int { return choice.Settings.Complexity(a.Architecture, b.Architecture) })
	rule := p.Rule
	if rule.Test.CheckFolds(p.Folds-1) != nil {
		rule.Test = stats.PairedT // the 5×2 tests cannot spare a fold
	}
	ranking, err := rule.RankBy(len(rivals), func(simpler, challenger int) (float64, error) {
		evidence, err := p.judge(preset, rule, rivals[simpler], rivals[challenger], fold)
		return evidence.Decisive, err
	})
	if err != nil {
		return nil
	}
	return rivals[ranking.Order[0]]
}
