package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/goal"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/search"
)

// LimitsError reports whether the goal limits any error.
func (g Goal) LimitsError() bool {
	return slices.Max(slices.Concat(g.Tolerances, g.MaxErrors, []float64{g.Tolerance, g.MaxError})) > 0
}

func checkLimits(option string, all float64, each []float64) error {
	for _, limit := range append([]float64{all}, each...) {
		if !(limit >= 0) || math.IsInf(limit, 0) {
			return fmt.Errorf("%s must be a positive number, not %v", option, limit)
		}
	}
	if all > 0 && each != nil {
		return fmt.Errorf("%s is for every target, and cannot be given with a limit for each", option)
	}
	return nil
}

// limits gives each target its own; nil when there are none.
func (g Goal) limits(targets []objective.Target) (goal.Goal, error) {
	if !g.LimitsError() {
		return nil, nil
	}
	spread := func(option string, all float64, each []float64) ([]float64, error) {
		if each == nil {
			return slices.Repeat([]float64{all}, len(targets)), nil
		}
		if len(each) != len(targets) {
			return nil, fmt.Errorf("%s has %d values for %s; give one, or one for each target", option, len(each), words.Counted(len(targets), "target"))
		}
		return each, nil
	}
	tolerances, err := spread("Goal.Tolerance", g.Tolerance, g.Tolerances)
	maxErrors, other := spread("Goal.MaxError", g.MaxError, g.MaxErrors)
	if err := cmp.Or(err, other); err != nil {
		return nil, err
	}
	limits := make(goal.Goal, len(targets))
	for i, target := range targets {
		limits[i] = model.Limits{Target: target.Name, Tolerance: tolerances[i]}
		switch {
		case target.Classes == nil:
			limits[i].MaxError = maxErrors[i]
		case maxErrors[i] > 0 && (g.MaxErrors != nil || objective.Task(targets) == objective.Classification):
			return nil, fmt.Errorf("%q holds classes, and Goal.MaxError is for numbers; Goal.Tolerance limits the fraction wrong", target.Name)
		}
	}
	return limits, nil
}

// meetGoal goes through the networks of the ordinary search and of any precise
// one, and refits the smallest that meets the goal. Final is nil if it was cut short before any could be.
func (p *Plan) meetGoal(searching, refitting context.Context, found *finding, watch func(tried, best *crossval.Candidate)) (*crossval.Final, error) {
	var space *search.Space // in which to fill the gaps; a precise ladder does that better
	if p.Method.Hidden == nil && found.precise == nil {
		space = new(p.space(search.Strategy(p.Method.Strategy)))
		space.MaxLayers, space.MaxUnits = cmp.Or(space.MaxLayers, len(found.Best.Hidden)), cmp.Or(p.Method.MaxUnits, network.MaxUnits)
	}
	picker := goal.Picker{Problem: p.Problem, Goal: p.goal, Families: []goal.Family{goal.NewOrdinary(p.Problem, found.preset, found.Choice, space)}}
	if found.precise != nil {
		picker.Families = append(picker.Families, found.precise.Ladder())
	}
	step := search.Step{From: slices.Index(found.Scored, found.Best)}
	picker.Tried = func(c *crossval.Candidate) {
		if !slices.Contains(found.Scored, c) {
			step.Candidates, found.Scored = append(step.Candidates, len(found.Scored)), append(found.Scored, c)
			watch(c, found.Best)
		}
	}
	best, final, err := picker.Pick(searching, refitting)
	if best != nil {
		step.Best = slices.Index(found.Scored, best)
		found.Steps, found.Best = append(found.Steps, step), best
		watch(nil, best)
	}
	return final, err
}

// reportGoal adds to a summary how the saved model stands to the goal.
func (p *Plan) reportGoal(summary *model.Summary, final *crossval.Final) {
	if p.goal == nil {
		if p.Earlier != nil && p.Earlier.Summary.TargetLimits() != nil {
			summary.Warnings = append(summary.Warnings, "The earlier model had a Goal.Tolerance or Goal.MaxError, which Columns.Like does not repeat.")
		}
		return
	}
	measured := p.goal.Measure(final.HeldOut)
	summary.Goal, summary.GoalMet = measured, new(measured.Miss() <= 1)
	switch tried := len(summary.Visited); {
	case p.Method.Hidden != nil || tried == 1:
	case *summary.GoalMet:
		summary.Why = fmt.Sprintf("It is the smallest of the %d networks tried that meets the goal on held-out rows.", tried)
	default:
		summary.Why = fmt.Sprintf("None of the %d networks tried meets the goal, and this one comes closest.", tried)
	}
	for _, limits := range measured {
		if missed := limits.Missed(); missed != "" {
			summary.Warnings = append(summary.Warnings, fmt.Sprintf("The goal was not met, so this is the closest network tried: %s.", missed))
		}
	}
}
