package train

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
)

func (g Goal) checkThreshold() error {
	switch {
	case !(g.Threshold >= 0 && g.Threshold < 1):
		return fmt.Errorf("Goal.Threshold must be between 0 and 1, not %v", g.Threshold)
	case !(g.MinRecall >= 0 && g.MinRecall < 1):
		return fmt.Errorf("Goal.MinRecall must be between 0 and 1, such as 0.8, not %v", g.MinRecall)
	case !(g.MinPrecision >= 0 && g.MinPrecision < 1):
		return fmt.Errorf("Goal.MinPrecision must be between 0 and 1, such as 0.8, not %v", g.MinPrecision)
	case g.Threshold > 0 && g.picksThreshold():
		return errors.New("Goal.MinRecall and Goal.MinPrecision pick the threshold, so Goal.Threshold cannot be given with them")
	}
	return nil
}

func (g Goal) picksThreshold() bool { return g.MinRecall > 0 || g.MinPrecision > 0 }

// thresholdGoal is the recall and precision that were asked for. A retrained model's probabilities
// differ from the earlier one's, so it takes over that model's goal, and not only its threshold.
func (s Settings) thresholdGoal() Goal {
	if s.Earlier == nil || s.Goal.picksThreshold() || s.Goal.Threshold > 0 {
		return s.Goal
	}
	for _, scores := range s.Earlier.Summary.Estimate {
		if scores.Classes != nil && s.Goal.Positive != "" && findClass([]string{scores.Positive}, s.Goal.Positive) < 0 {
			return s.Goal
		}
	}
	return Goal{MinRecall: s.Earlier.Summary.Method.MinRecall, MinPrecision: s.Earlier.Summary.Method.MinPrecision}
}

// pickThresholds sets each two-class target's threshold from its out-of-fold probabilities, if there is a goal for it.
func (p *Plan) pickThresholds(final *crossval.Final) {
	goal := p.thresholdGoal()
	if !goal.picksThreshold() {
		return
	}
	targets := slices.Clone(final.Targets)
	_, outcomes := crossval.Outcomes(final.HeldOut)
	for head, outcome := range outcomes {
		if len(outcome.Classes) != 2 {
			continue
		}
		if threshold, ok := outcome.PickThreshold(goal.MinRecall, goal.MinPrecision); ok {
			targets[head].Threshold = threshold
		}
	}
	retarget := func(c *crossval.Committee) {
		c.Encoding = new(*c.Encoding)
		c.Targets = targets
	}
	retarget(&final.Committee)
	for fold := range final.HeldOut {
		retarget(&final.HeldOut[fold].Committee)
	}
}

func (p *Plan) describeThresholds(summary *model.Summary) {
	for _, scores := range summary.Estimate {
		if scores.Classes != nil && scores.Positive != "" {
			p.describeThreshold(summary, scores)
		}
	}
}

// describeThreshold says what a two-class target's threshold does, where that is not what one would expect.
func (p *Plan) describeThreshold(summary *model.Summary, scores metrics.Scores) {
	goal := p.thresholdGoal()
	own := slices.IndexFunc(scores.Thresholds, func(d metrics.Decision) bool { return d.Chosen })
	if own < 0 {
		if goal.picksThreshold() {
			summary.Warnings = append(summary.Warnings, fmt.Sprintf("No threshold could be picked for %q, since the held-out rows are all of one class.", scores.Target))
		}
		return
	}
	const remedy = "Rank the rows by predicting with PredictOptions.Probabilities, or catch more of it with a lower Goal.Threshold, or with Goal.MinRecall 0.8, say."
	switch d := scores.Thresholds[own]; {
	case goal.picksThreshold():
		reportThresholdGoal(summary, goal, scores.Positive, d)
	case d.Flagged == 0:
		summary.Notes = append(summary.Notes, fmt.Sprintf("The threshold of %v flags nobody: no held-out row is that likely to be %q. %s", d.Threshold, scores.Positive, remedy))
	case p.Goal.Threshold == 0 && d.Recall < 0.5 && scores.HasRareClass() && beatsConstant(scores):
		summary.Notes = append(summary.Notes, fmt.Sprintf("%q is rare, so it is seldom the answer. %s", scores.Positive, remedy))
	}
}

func reportThresholdGoal(summary *model.Summary, goal Goal, class string, d metrics.Decision) {
	const rounding = 1e-9
	summary.Method.MinRecall, summary.Method.MinPrecision = goal.MinRecall, goal.MinPrecision
	asked := fmt.Sprintf("Goal.MinRecall %v and Goal.MinPrecision %v", goal.MinRecall, goal.MinPrecision)
	if goal.MinPrecision == 0 {
		asked = fmt.Sprintf("Goal.MinRecall %v", goal.MinRecall)
	} else if goal.MinRecall == 0 {
		asked = fmt.Sprintf("Goal.MinPrecision %v", goal.MinPrecision)
	}
	outcome := fmt.Sprintf("flags %s of the held-out rows as %q, with a recall of %s and a precision of %s",
		words.Percent(d.Flagged), class, words.Percent(d.Recall), words.Percent(d.Precision))
	met := d.Recall >= goal.MinRecall-rounding && d.Precision >= goal.MinPrecision-rounding
	if met {
		summary.Notes = append(summary.Notes, fmt.Sprintf("The threshold of %v was picked for %s. It %s.", d.Threshold, asked, outcome))
	} else {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("No threshold meets %s. The model has the nearest, %v, which %s.", asked, d.Threshold, outcome))
	}
	summary.GoalMet = new(met && (summary.GoalMet == nil || *summary.GoalMet))
}
