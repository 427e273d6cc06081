package mostnet

import (
	"time"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/table"
)

// Options tunes training. Only Targets is needed: every other zero value is a
// good default. Fields take the same words as the command's flags.
type Options struct {
	Targets []string // the columns to predict
	Effort  string   // "quick", "normal" or "thorough"; "" means normal
	Seed    uint64   // 0 is a seed like any other
	// Holdout is scored once, after the choice, and never fitted.
	Holdout *table.Table

	Goal    Goal
	Columns Columns
	Method  Method
	Run     Run
}

// Goal says what kind of model is wanted.
type Goal struct {
	MaxParameters int // a hard limit; 0 means none
	// Tolerance asks for the smallest network whose error (RMSE in the target's
	// units, or fraction wrong) is at most this; 0 means the usual winner.
	Tolerance float64
	Positive  string  // the class of interest, of two; "" means the rarer
	Threshold float64 // the probability at which Positive is the answer; 0 means 0.5
}

// Columns overrides what mostnet works out about a table's columns.
type Columns struct {
	Task        string   // "classification" or "regression"; "" means judge from the target
	Ignore      []string // never inputs
	Keep        []string // inputs, even if they look like identifiers or leaks
	Numeric     []string // read as numbers
	Categorical []string // read as labels
	Weight      string   // holds each row's weight
	Group       string   // rows that share its value share a fold
	OrderBy     string   // validate on rows later in this column
	RandomSplit bool     // never group or order the folds unasked
	Like        *Model   // take the targets, the roles and the task from an earlier model
}

// Method chooses among the variants of MOST. A preset only sets defaults for
// the other fields.
type Method struct {
	Preset     string  // "auto", "2009" or "2003"; "" means auto
	Strategy   string  // "1-fwd", "1-bwd", "fwd", "bwd", "multifwd" or "best-first"
	Resampling string  // "10-fold" (any k), "5x2" or "holdout"
	Test       string  // "t", "corrected-t", "5x2-t", "5x2-f", "rank-sum", "signed-rank", "sign", "mcnemar" or "none"
	Confidence float64 // 0 means 0.95
	Correction string  // "none", "bonferroni" or "holm"
	Criterion  string  // "aic", "bic", "mdl" or "srm", in place of resampling and a test
	Hidden     []int   // these layers and no search; {0} is no hidden layer
	Committee  int     // average this many networks; 0 means one

	Start       []int    // the initial layers; {0} is no hidden layer, nil the strategy's own start
	Operators   []string // of "remove-n", "remove-1", "add-1", "add-n", "add-layer" and "remove-layer"; nil means the strategy's
	Complexity  string   // "units" (layers, then units) or "connections"
	MaxUnits    int      // in one layer; 0 means the preset's
	MaxLayers   int      // hidden layers; 0 means the preset's
	ErrorTarget float64  // stop once the mean loss is at most this; 0 means never
	MaxSteps    int      // stop after this many moves; 0 means never
}

// Run says how the work is carried out. Unless the search is cut short, none of
// it changes the model.
type Run struct {
	Jobs int // parallel fits; 0 means GOMAXPROCS
	// Deadline is when Train must return, with the best model so far. Zero means never.
	Deadline time.Time
	// Interrupt, once closed, makes Train return the best model so far. Ending
	// the context returns its error instead.
	Interrupt <-chan struct{}
	// Progress is called as the search goes, never concurrently.
	Progress func(Event)
	// Runner takes the place of the local threads. The command uses it to resume
	// and to reach a cluster.
	Runner fit.Runner
}
