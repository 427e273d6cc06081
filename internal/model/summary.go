package model

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/metrics"
)

// A Summary says what a model is and why it won.
type Summary struct {
	Task         string           `json:"task"` // classification, regression or, with targets of both kinds, mixed
	Rows         int              `json:"rows"`
	DistinctRows int              `json:"distinct_rows"`
	Inputs       int              `json:"inputs"`
	Hidden       []int            `json:"hidden"`
	Committee    int              `json:"committee"`          // networks averaged
	Parameters   int              `json:"parameters"`         // of all of them together
	Why          string           `json:"why"`                // the reason for the choice, in a sentence or two
	Estimate     []metrics.Scores `json:"estimate"`           // per target, on rows that the fits did not see
	Goal         []Limits         `json:"goal,omitempty"`     // per target, if a limit on the error was asked for
	GoalMet      *bool            `json:"goal_met,omitempty"` // nil without such a limit, or a goal for the threshold
	Holdout      []metrics.Scores `json:"holdout,omitempty"`
	Validation   Validation       `json:"validation"`
	Method       Method           `json:"method"`
	Columns      []feature.Column `json:"columns"`
	Visited      []Candidate      `json:"visited"` // in the order tried
	Steps        []Step           `json:"steps"`
	Stopped      string           `json:"stopped"`
	Notes        []string         `json:"notes"` // automatic choices, and how to undo them
	Warnings     []string         `json:"warnings"`
	TableHash    string           `json:"table_hash"`

	IntervalParameters int `json:"interval_parameters,omitempty"` // those of the Parameters that only prediction intervals use
}

// Values of Summary.Stopped. The others are the search's own reasons:
// "no-improvement", "cycle", "error-target" and "step-limit".
const (
	Fixed       = "fixed" // the layers were given, so there was no search
	TimeLimit   = "time-limit"
	Interrupted = "interrupted"
)

// StoppedEarly reports whether the search was cut short.
func (s *Summary) StoppedEarly() bool {
	return s.Stopped == TimeLimit || s.Stopped == Interrupted
}

// Validation says how rows were held out.
type Validation struct {
	Scheme     string `json:"scheme"` // random, grouped or ordered
	Folds      int    `json:"folds"`
	Resampling string `json:"resampling"`
	Rows       int    `json:"rows"`               // rows that the search used; fewer than all in a large table
	OrderBy    string `json:"order_by,omitempty"` // the column that orders the rows
}

// Method records the settings of the search.
type Method struct {
	Preset     string  `json:"preset"`
	Effort     string  `json:"effort"`
	Strategy   string  `json:"strategy"`
	Loss       string  `json:"loss"` // what Candidate.Losses measure, in words
	Test       string  `json:"test"`
	Confidence float64 `json:"confidence"`
	Correction string  `json:"correction"`
	Criterion  string  `json:"criterion,omitempty"`
	Training   string  `json:"training"` // the recipe, in words
	Seed       uint64  `json:"seed"`

	MaxParameters int     `json:"max_parameters,omitempty"`
	Tolerance     float64 `json:"tolerance,omitempty"`
	MinRecall     float64 `json:"min_recall,omitempty"`
	MinPrecision  float64 `json:"min_precision,omitempty"`
}

// A Candidate is one architecture that the search scored.
type Candidate struct {
	Hidden     []int `json:"hidden"`
	Parameters int   `json:"parameters"`
	// Losses is what the test compared, a value per fold. A candidate that was
	// dropped early as hopeless has fewer.
	Losses []float64 `json:"losses"`
	// Error is the mean over those folds of the fraction wrong or the RMSE, in
	// the first target's units.
	Error float64 `json:"error"`
}

// A Step is one move of the search. Candidates are named by their place in Visited.
type Step struct {
	From  int          `json:"from"`
	Tried []int        `json:"tried"`
	To    int          `json:"to"`
	Tests []Comparison `json:"tests"`
}

// A Comparison is one test of whether the more complex of two candidates is better.
type Comparison struct {
	Simpler  int     `json:"simpler"`
	Complex  int     `json:"complex"`
	P        float64 `json:"p"`
	Adjusted float64 `json:"adjusted"`
	Reject   bool    `json:"reject"` // true when the complex one is clearly better
}

// Describe puts hidden layers into words.
func Describe(hidden []int) string {
	switch {
	case len(hidden) == 0:
		return "no hidden layer"
	case len(hidden) == 1 && hidden[0] == 1:
		return "1 hidden unit"
	case len(hidden) == 1:
		return fmt.Sprintf("%d hidden units", hidden[0])
	}
	var widths []string
	for _, units := range hidden[:len(hidden)-1] {
		widths = append(widths, strconv.Itoa(units))
	}
	return fmt.Sprintf("hidden layers of %s and %d units", strings.Join(widths, ", "), hidden[len(hidden)-1])
}
