package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/search"
)

// fewRows is the size below which a test can hardly tell networks apart.
const fewRows = 50

func describe(p *crossval.Problem, c *crossval.Candidate) model.Candidate {
	return model.Candidate{Hidden: c.Hidden, Parameters: p.Parameters(c), Losses: c.Losses, Error: c.Error(0)}
}

func (p *Plan) summarise(c finding, final *crossval.Final, estimate []metrics.Scores) model.Summary {
	a, method := p.Problem.Analysis, p.Method
	loss, training := c.describe()
	summary := model.Summary{
		Task: objective.Task(a.Targets), Rows: a.Rows, DistinctRows: a.DistinctRows, Inputs: final.Data.Inputs,
		Hidden: c.Best.Hidden, Committee: len(final.Networks), Parameters: final.Parameters(),
		Why: p.why(c), Estimate: estimate, Columns: a.Columns, Stopped: string(c.Stopped), Steps: []model.Step{},
		Validation: model.Validation{
			Scheme: a.Scheme, Folds: len(c.Best.Results), Rows: p.Problem.SearchRows, OrderBy: a.OrderColumn,
			Resampling: cmp.Or(method.Resampling, fmt.Sprintf("%d-fold", p.Problem.Folds)),
		},
		Method: model.Method{
			Preset: method.Preset, Effort: p.Effort, Strategy: cmp.Or(method.Strategy, presetAuto), Loss: cmp.Or(method.Criterion, loss),
			Test: method.Test, Confidence: method.Confidence, Correction: method.Correction, Criterion: method.Criterion,
			Training: training, Seed: p.Seed, MaxParameters: p.Goal.MaxParameters, Tolerance: p.Goal.Tolerance,
		},
		Notes:    append(append([]string{}, a.Notes...), p.notes...),
		Warnings: append(append([]string{}, a.Warnings...), final.Warnings...),
	}
	if c.cut != "" {
		summary.Stopped = string(c.cut)
	} else if method.Hidden != nil {
		summary.Stopped = model.Fixed
	}
	p.addCaveats(&summary, c)
	for _, tried := range c.Scored {
		summary.Visited = append(summary.Visited, describe(p.Problem, tried))
	}
	p.reportGoal(&summary, final)
	p.describeThresholds(&summary)
	explained := map[int]bool{}
	for _, step := range c.Steps {
		summary.Steps = append(summary.Steps, p.describeStep(c, step, explained))
	}
	return summary
}

// describeStep keeps a step's real tests. Where all visited candidates compete,
// most repeat, so it keeps those of the step's winner and the first defeat of each
// candidate, which it marks as explained.
func (p *Plan) describeStep(c finding, step search.Step, explained map[int]bool) model.Step {
	described := model.Step{From: step.From, Tried: append([]int{}, step.Candidates...), To: step.Best, Tests: []model.Comparison{}}
	for _, test := range step.Tests {
		pair := []int{test.Favoured, test.Challenger}
		_, settled := p.Problem.Verdict(c.Scored[pair[0]], c.Scored[pair[1]])
		fresh := slices.Contains(step.Candidates, pair[0]) || slices.Contains(step.Candidates, pair[1]) || step.From != step.Best
		decisive := fresh && slices.Contains(pair, step.Best)
		if test.Reject && !settled && !explained[test.Favoured] {
			decisive, explained[test.Favoured] = true, true
		}
		if !settled && (decisive || c.Settings.Beam != search.AllVisited) {
			described.Tests = append(described.Tests, model.Comparison{
				Simpler: test.Favoured, Complex: test.Challenger, P: test.P, Adjusted: test.Adjusted, Reject: test.Reject,
			})
		}
	}
	return described
}

func (p *Plan) why(c finding) string {
	var simpler, larger int
	for _, tried := range c.Scored {
		switch order := c.Settings.Complexity(tried.Architecture, c.Best.Architecture); {
		case order < 0:
			simpler++
		case order > 0:
			larger++
		}
	}
	tried := len(c.Scored)
	switch {
	case p.Method.Hidden != nil:
		return "These layers were asked for, so there was no search."
	case tried == 1:
		return "It was the only network tried."
	case p.Method.Criterion != "":
		return fmt.Sprintf("Of the %d networks tried, no neighbour had a lower %s.", tried, strings.ToUpper(p.Method.Criterion))
	case p.Method.Strategy != "":
		return fmt.Sprintf("The %s search tried %d networks and ended here.", p.Method.Strategy, tried)
	case simpler == 0:
		return fmt.Sprintf("It is the simplest of the %d networks tried, and no larger one was clearly better.", tried)
	case larger == 0:
		return fmt.Sprintf("It is the largest of the %d networks tried, and every simpler one was clearly beaten.", tried)
	}
	return fmt.Sprintf("Of the %d networks tried, every simpler one was clearly beaten, and no larger one was clearly better.", tried)
}

// addCaveats says whatever should temper trust in the result.
func (p *Plan) addCaveats(summary *model.Summary, c finding) {
	warn := func(format string, arguments ...any) {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf(format, arguments...))
	}
	if c.cut != "" {
		warn("Stopped early because %s; this is the best network so far.", c.cut.Error())
	}
	if rows := p.Problem.Analysis.Rows; rows < fewRows {
		warn("%d rows are too few to compare networks: only a very large difference would show, and the score is rough.", rows)
	}
	if p.Problem.SearchRows < summary.Rows {
		summary.Notes = append(summary.Notes, fmt.Sprintf("The search used a sample of %d of the %d rows; the refit takes them all.", p.Problem.SearchRows, summary.Rows))
	}
	if p.Earlier != nil {
		was := p.Earlier.Summary.Method
		if was.MaxParameters > 0 && p.Goal.MaxParameters == 0 {
			warn("The earlier model had Goal.MaxParameters %d, which Columns.Like does not repeat.", was.MaxParameters)
		}
	}
	for _, scores := range summary.Estimate {
		if !beatsConstant(scores) {
			warn("The model predicts %q no better than a constant answer does; the columns may hold nothing about it.", scores.Target)
		}
	}
}

// beatsConstant allows for rare classes, where a useful model ranks the rows well but is no more accurate.
func beatsConstant(scores metrics.Scores) bool {
	if n, luck := scores.Numbers, 2/float64(scores.Rows); n != nil {
		return n.R2 > luck || n.Deviance < (1-luck)*n.BaselineDeviance || n.PinballLoss < (1-luck)*n.BaselinePinballLoss
	}
	rarest := slices.MinFunc(scores.Recall, func(a, b metrics.ClassRecall) int { return a.Rows - b.Rows }).Rows
	// With no signal, AUC has a variance of about (1/positives + 1/negatives)/12.
	chance := 0.5 + 3*math.Sqrt((1/float64(rarest)+1/float64(max(scores.Rows-rarest, 1)))/12)
	return scores.Low > scores.Baseline || (scores.AUC != nil && *scores.AUC > min(chance, 0.8))
}
