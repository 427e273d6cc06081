package mostnet

import (
	"errors"

	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/train"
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

type (
	// Goal says what kind of model is wanted: a limit on its size, an error that
	// is good enough, and the class of interest and its threshold.
	Goal = train.Goal
	// Method chooses among the variants of MOST. Its fields match the command's Method flags.
	Method = train.Method
	// Run says how the work is carried out: threads, a deadline, interruption and progress.
	Run = train.Run
	// An Event reports progress to Run.Progress.
	Event = train.Event
	// An OptionError is an impossible setting, as opposed to a fault in the data.
	OptionError = train.OptionError
)

// The stages that an Event reports.
const (
	Searching = train.Searching
	Refitting = train.Refitting
)

// Validate refuses impossible options without looking at any data. The error is an *OptionError.
func (o Options) Validate() error {
	_, err := o.settings()
	return err
}

// settings checks o and fills in its defaults.
func (o Options) settings() (train.Settings, error) {
	settings := train.Settings{
		Columns: o.columns(), Effort: o.Effort, Seed: o.Seed, Holdout: o.Holdout, Goal: o.Goal, Method: o.Method, Run: o.Run,
	}
	if len(o.Targets) == 0 && o.Columns.Like == nil {
		return settings, &OptionError{Err: errors.New("name the column to predict with Options.Targets")}
	}
	if like := o.Columns.Like; like != nil {
		settings.Earlier = like.engine.Model
	}
	return settings.Resolve()
}

func (o Options) columns() infer.Options {
	c := o.Columns
	options := infer.Options{
		Targets: o.Targets, Task: c.Task, Ignore: c.Ignore, Keep: c.Keep, Numeric: c.Numeric, Categorical: c.Categorical,
		Weight: c.Weight, Group: c.Group, OrderBy: c.OrderBy, RandomSplit: c.RandomSplit,
	}
	if c.Like != nil {
		earlier := c.Like.engine
		options.Like = &infer.Like{
			Columns: earlier.Summary.Columns, Scheme: earlier.Summary.Validation.Scheme, OrderColumn: earlier.Summary.Validation.OrderBy,
			Targets: earlier.Targets,
		}
	}
	return options
}
