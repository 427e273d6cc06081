package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/search"
)

// fewRows is the size below which a test can hardly tell networks apart.
const fewRows = 50

func (s *session) warn(format string, arguments ...any) {
	if warning := fmt.Sprintf(format, arguments...); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

func (s *session) describe(c *candidate) model.Candidate {
	return model.Candidate{Hidden: c.hidden, Parameters: s.parameters(c.hidden), Losses: c.losses, Error: s.errorOf(c.measured(), 0)}
}

func (s *session) summarise(c *choice, networks []network.Network, estimate []metrics.Scores) model.Summary {
	a, method := s.analysis, s.Method
	s.addCaveats(c, estimate)
	summary := model.Summary{
		Task: Task(a.Targets), Rows: a.Rows, DistinctRows: a.DistinctRows, Inputs: s.data.Data.Inputs,
		Hidden: c.winner.hidden, Committee: len(networks), Parameters: s.parameters(c.winner.hidden),
		Why: s.why(c), Estimate: estimate, Columns: a.Columns, Stopped: c.stopped, Steps: []model.Step{},
		Validation: model.Validation{
			Scheme: a.Scheme, Folds: len(c.winner.results), Rows: s.searchRows, OrderBy: a.OrderColumn,
			Resampling: cmp.Or(method.Resampling, fmt.Sprintf("%d-fold", s.folds)),
		},
		Method: model.Method{
			Preset: method.Preset, Effort: s.Effort, Strategy: cmp.Or(method.Strategy, presetAuto), Loss: cmp.Or(method.Criterion, s.loss.name),
			Test: method.Test, Confidence: method.Confidence, Correction: method.Correction, Criterion: method.Criterion,
			Training: s.training, Seed: s.Seed, MaxParameters: s.Goal.MaxParameters, Tolerance: s.Goal.Tolerance,
		},
		Notes:    append(append([]string{}, a.Notes...), s.notes...),
		Warnings: append(append([]string{}, a.Warnings...), s.warnings...),
	}
	for _, visit := range c.Visited {
		summary.Visited = append(summary.Visited, s.describe(s.candidate(visit.State)))
	}
	explained := map[int]bool{}
	for _, step := range c.Steps {
		summary.Steps = append(summary.Steps, s.describeStep(c, step, explained))
	}
	return summary
}

// describeStep keeps a step's real tests. Where all visited candidates compete,
// most repeat, so it keeps those of the step's winner and the first defeat of each
// candidate, which it marks as explained.
func (s *session) describeStep(c *choice, step search.Step, explained map[int]bool) model.Step {
	described := model.Step{From: step.From, Tried: append([]int{}, step.Candidates...), To: step.Best, Tests: []model.Comparison{}}
	for _, test := range step.Tests {
		pair := []int{test.Favoured, test.Challenger}
		_, settled := s.verdict(s.candidate(c.Visited[pair[0]].State), s.candidate(c.Visited[pair[1]].State))
		fresh := slices.Contains(step.Candidates, pair[0]) || slices.Contains(step.Candidates, pair[1]) || step.From != step.Best
		decisive := fresh && slices.Contains(pair, step.Best)
		if test.Reject && !settled && !explained[test.Favoured] {
			decisive, explained[test.Favoured] = true, true
		}
		if !settled && (decisive || c.settings.Beam != search.AllVisited) {
			described.Tests = append(described.Tests, model.Comparison{
				Simpler: test.Favoured, Complex: test.Challenger, P: test.P, Adjusted: test.Adjusted, Reject: test.Reject,
			})
		}
	}
	return described
}

func (s *session) why(c *choice) string {
	var simpler, larger int
	for _, visit := range c.Visited {
		switch order := c.settings.Complexity(visit.State, c.winner.hidden); {
		case order < 0:
			simpler++
		case order > 0:
			larger++
		}
	}
	tried := len(c.Visited)
	switch {
	case s.Method.Hidden != nil:
		return "These layers were asked for, so there was no search."
	case tried == 1:
		return "It was the only network tried."
	case s.tolerable(c.winner):
		return fmt.Sprintf("It is the smallest of the %d networks tried whose error is within the tolerance of %v.", tried, s.Goal.Tolerance)
	case s.Method.Criterion != "":
		return fmt.Sprintf("Of the %d networks tried, no neighbour had a lower %s.", tried, strings.ToUpper(s.Method.Criterion))
	case s.Method.Strategy != "":
		return fmt.Sprintf("The %s search tried %d networks and ended here.", s.Method.Strategy, tried)
	case simpler == 0:
		return fmt.Sprintf("It is the simplest of the %d networks tried, and no larger one was clearly better.", tried)
	case larger == 0:
		return fmt.Sprintf("It is the largest of the %d networks tried, and every simpler one was clearly beaten.", tried)
	}
	return fmt.Sprintf("Of the %d networks tried, every simpler one was clearly beaten, and no larger one was clearly better.", tried)
}

// addCaveats says whatever should temper trust in the result.
func (s *session) addCaveats(c *choice, estimate []metrics.Scores) {
	if c.cutShort() {
		s.warn("Stopped early because %s; this is the best network so far.", cutShort(c.stopped).Error())
	}
	if rows := s.analysis.Rows; rows < fewRows {
		s.warn("%d rows are too few to compare networks: only a very large difference would show, and the score is rough.", rows)
	}
	if s.Goal.Tolerance > 0 && !s.tolerable(c.winner) {
		s.warn("No network tried was within the tolerance of %v, so this is the usual winner.", s.Goal.Tolerance)
	}
	if s.searchRows < s.data.Data.Rows {
		s.notes = append(s.notes, fmt.Sprintf("The search used a sample of %d of the %d rows; the refit takes them all.", s.searchRows, s.data.Data.Rows))
	}
	if s.Earlier != nil {
		was := s.Earlier.Summary.Method
		if was.MaxParameters > 0 && s.Goal.MaxParameters == 0 {
			s.warn("The earlier model had --max-parameters %d, which --like does not repeat.", was.MaxParameters)
		}
		if was.Tolerance > 0 && s.Goal.Tolerance == 0 {
			s.warn("The earlier model had --tolerance %v, which --like does not repeat.", was.Tolerance)
		}
	}
	for _, scores := range estimate {
		missed := scores.Value
		if scores.Classes != nil {
			missed = 1 - scores.Value
		}
		if s.tolerable(c.winner) && missed > s.Goal.Tolerance {
			s.warn("The network met the tolerance of %v in the search, but only just: its final estimate for %q is %.3g.", s.Goal.Tolerance, scores.Target, missed)
		}
		if !beatsConstant(scores) {
			s.warn("The model predicts %q no better than a constant answer does; the columns may hold nothing about it.", scores.Target)
		} else if scores.Classes != nil && s.Goal.Threshold == 0 {
			s.suggestThreshold(scores)
		}
	}
}

// suggestThreshold speaks up when a rare class is seldom the likelier answer.
func (s *session) suggestThreshold(scores metrics.Scores) {
	for _, class := range scores.Recall {
		if share := float64(class.Rows) / float64(scores.Rows); class.Class == scores.Positive && class.Recall < 0.5 && share < 0.2 {
			s.notes = append(s.notes, fmt.Sprintf("%q is rare, so it is seldom the answer. Rank the rows by predict --probabilities, "+
				"or catch more of it with a lower threshold, such as --threshold %.1g.", class.Class, 2*share))
		}
	}
}

// beatsConstant allows for rare classes, where a useful model ranks the rows well but is no more accurate.
func beatsConstant(scores metrics.Scores) bool {
	if scores.Numbers != nil {
		return scores.R2 > 2/float64(scores.Rows)
	}
	rarest := slices.MinFunc(scores.Recall, func(a, b metrics.ClassRecall) int { return a.Rows - b.Rows }).Rows
	// With no signal, AUC has a variance of about (1/positives + 1/negatives)/12.
	chance := 0.5 + 3*math.Sqrt((1/float64(rarest)+1/float64(max(scores.Rows-rarest, 1)))/12)
	return scores.Low > scores.Baseline || (scores.AUC != nil && *scores.AUC > min(chance, 0.8))
}
