// Package search picks a model by MOST (Multiple Operators using Statistical
// Tests; Aran, Yıldız and Alpaydın, 2009): operators propose neighbours of a
// state, each is cross-validated, and a more complex state wins only when a
// test says that it is better.
//
// Run is the one loop, and a state may be anything that can be ordered by
// complexity. Space gives the papers' Settings for a perceptron's hidden layers.
package search

import (
	"context"
	"errors"
	"fmt"

	"github.com/mostnet/mostnet/stats"
)

// A Scorer evaluates states. It is given several at once so that it can work in parallel.
type Scorer[S any] interface {
	// Score returns each state's losses: one per fold, on the same folds for
	// all, or a criterion's single value. With an error it may still return the
	// states that it finished, leaving the others' losses nil.
	Score(ctx context.Context, states []S) ([][]float64, error)
}

// ScoreFunc lets a function be a Scorer.
type ScoreFunc[S any] func(ctx context.Context, states []S) ([][]float64, error)

// Score calls f.
func (f ScoreFunc[S]) Score(ctx context.Context, states []S) ([][]float64, error) {
	return f(ctx, states)
}

// A Beam says how the operators' candidates compete.
type Beam int

// The beams. The last three are depth-first: they score one candidate at a time,
// with no correction, and move to the first that displaces the incumbent.
const (
	// Breadth scores all candidates, and MultiTest picks among them and the incumbent.
	Breadth Beam = iota
	// AllVisited has every visited state compete at each step. The search ends
	// only when the operators propose nothing unvisited.
	AllVisited
	// BestFirst has every visited state compete too, but expands the best that
	// has not been expanded, until Patience steps in a row change nothing.
	BestFirst
	// SimplestFirst tries candidates in ascending complexity.
	SimplestFirst
	// ComplexFirst tries candidates in descending complexity.
	ComplexFirst
	// AsProposed tries candidates in the operators' order.
	AsProposed
)

// Settings are the framework's five choices. Complexity and Operators are required.
type Settings[S any] struct {
	// Start is the initial state.
	Start S

	// Complexity is negative when a is simpler than b, and 0 only when they are the same state.
	Complexity func(a, b S) int

	// Operators proposes the candidates that follow from a state, and may consult
	// the search so far. Repeats are dropped, and no state is scored twice.
	Operators func(from S, sofar *Result[S]) []S

	Beam Beam

	// Rule gives the test, its level and MultiTest's correction. A criterion needs stats.NoTest.
	Rule stats.Rule

	// Test replaces Rule's test. It returns a p-value, small when the challenger is better.
	Test func(favoured, challenger Visit[S]) (float64, error)

	// Accept replaces a depth-first beam's decision, which is that a more complex
	// candidate must beat the incumbent and a simpler one must not be beaten by
	// it. States are indices of sofar.Visited; beats runs and records one test.
	Accept func(candidate int, sofar *Result[S], beats func(challenger, favoured int) bool) bool

	Target   *float64 // stop once the best state's mean loss is at most this; nil means never
	MaxSteps int      // stop after this many steps; 0 means no limit
	Patience int      // for BestFirst; 0 means 3
	Returns  int      // how often a former incumbent may win again without ending the search as a Cycle

	// OnStep, if set, is called once the start is scored and after each step.
	OnStep func(sofar *Result[S])
}

func (s Settings[S]) validate() error {
	switch {
	case s.Complexity == nil || s.Operators == nil:
		return errors.New("a search needs both Complexity and Operators")
	case s.Beam < Breadth || s.Beam > AsProposed:
		return fmt.Errorf("there is no beam %d", s.Beam)
	case s.Accept != nil && s.Beam < SimplestFirst:
		return errors.New("only a depth-first beam can use Accept")
	case s.MaxSteps < 0 || s.Patience < 0 || s.Returns < 0:
		return fmt.Errorf("MaxSteps (%d), Patience (%d) and Returns (%d) cannot be negative", s.MaxSteps, s.Patience, s.Returns)
	}
	return s.Rule.Validate()
}

// A Stop is the reason that a search ended.
type Stop string

// The reasons.
const (
	NoImprovement Stop = "no-improvement"
	Cycle         Stop = "cycle" // the winner had been the incumbent before
	TargetReached Stop = "error-target"
	StepLimit     Stop = "step-limit"
	Interrupted   Stop = "interrupted" // the context ended
	Failed        Stop = "failed"      // the scorer or the test gave an error
)

// A Visit is a state that has been scored.
type Visit[S any] struct {
	State  S
	Losses []float64
}

// Mean is the state's mean loss.
func (v Visit[S]) Mean() float64 { return stats.Mean(v.Losses) }

// A Comparison is one test of two visited states. The favoured state is the
// simpler one, except where Settings.Accept also asks the other way round.
type Comparison struct {
	Favoured   int     `json:"favoured"`
	Challenger int     `json:"challenger"`
	P          float64 `json:"p"`
	Adjusted   float64 `json:"adjusted"`
	Reject     bool    `json:"reject"` // the challenger is significantly better
}

// A Step is one application of the operators. States are indices of Result.Visited.
type Step struct {
	From       int          `json:"from"`       // the state that was expanded
	Candidates []int        `json:"candidates"` // those of its candidates that were tried
	Tests      []Comparison `json:"tests"`
	Best       int          `json:"best"` // the incumbent afterwards
}

// A Result is a search's record.
type Result[S any] struct {
	Visited []Visit[S] // in the order scored; empty if not even the start was
	Steps   []Step
	Best    int  // the incumbent's index in Visited
	Stopped Stop // "" while the search runs
}

// Winner is the best state so far. Visited must not be empty.
func (r *Result[S]) Winner() Visit[S] { return r.Visited[r.Best] }

// Run searches. If the scorer fails or ctx ends, it returns the search so far
// together with the error.
func Run[S any](ctx context.Context, scorer Scorer[S], settings Settings[S]) (*Result[S], error) {
	w := walk[S]{Settings: settings, scorer: scorer, Result: &Result[S]{}}
	err := settings.validate()
	if err == nil {
		w.Stopped, err = w.run(ctx)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		w.Stopped = Interrupted
	case err != nil:
		w.Stopped = Failed
	}
	return w.Result, err
}
