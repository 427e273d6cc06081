// Package feature holds the stored transform from cells to network inputs, and applies it.
package feature

import (
	"fmt"
)

// A Role is what a column is used for.
type Role string

// The roles. The first three make network inputs.
const (
	Numeric     Role = "numeric"
	Categorical Role = "categorical"
	Date        Role = "date"
	TargetRole  Role = "target"
	Weight      Role = "weight"
	Group       Role = "group"
	Ignored     Role = "ignored"
)

// MakesInputs reports a role whose column feeds the network.
func (r Role) MakesInputs() bool { return r == Numeric || r == Categorical || r == Date }

// A Column records the role that a column was given, and why.
type Column struct {
	Name    string `json:"name"`
	Role    Role   `json:"role"`
	Reason  string `json:"reason"`
	Missing int    `json:"missing"`        // cells that are blank or hold a missing-value marker
	Unit    string `json:"unit,omitempty"` // that a numeric input or target is written in
}

// A Transform turns a row's cells into network inputs, feature after feature.
// It is the one description that prediction and every export follow.
type Transform []Feature

// A Feature turns one column into a run of network inputs. Exactly one of
// Number and Category is set.
type Feature struct {
	Column   string    `json:"column"`
	Role     Role      `json:"role"` // Numeric, Categorical or Date
	Number   *Number   `json:"number,omitempty"`
	Category *Category `json:"category,omitempty"`
}

// A Number encodes a numeric column, or a date as seconds since 1970 UTC. All
// arithmetic is float64, narrowed last. Its inputs are, in order:
//
//   - unless NoValue, v/(1+Bend·|v|) with v = (clamp(x, Low, High)-Center)/Scale,
//     or with Log, ln((clamp(x, Low, High)+Log)/(Center+Log))/Scale;
//   - for each period, sin and then cos of 2π·x/period, with x not clamped;
//   - if FlagMissing, 1 for a missing cell and otherwise 0.
//
// A missing or infinite cell makes every other input 0.
type Number struct {
	Min         float64   `json:"min"` // the training range; a cell outside it is noted
	Max         float64   `json:"max"`
	Low         float64   `json:"low"`
	High        float64   `json:"high"`
	Center      float64   `json:"center"`
	Scale       float64   `json:"scale"`
	Bend        float64   `json:"bend,omitempty"`
	Log         float64   `json:"log,omitempty"`     // positive for the logarithmic form; it keeps the input finite at 0
	Unit        string    `json:"unit,omitempty"`    // as training wrote it; cells in another are converted or refused
	Boolean     bool      `json:"boolean,omitempty"` // training held only 0 and 1, which may be written as false and true
	NoValue     bool      `json:"no_value,omitempty"`
	Periods     []float64 `json:"periods,omitempty"`
	FlagMissing bool      `json:"flag_missing,omitempty"`
	DayFirst    bool      `json:"day_first,omitempty"`   // how training read dates such as 01/02/2024
	MonthFirst  bool      `json:"month_first,omitempty"` // neither is set when nothing in training showed it
	Lenient     bool      `json:"lenient,omitempty"`     // training met unreadable cells, so they count as missing
}

// A Category encodes a column of labels with one input per level: 1 for the
// row's level and 0 for the rest. With Signed, its two levels share one input,
// as -1 and +1. A pooled, unseen or missing cell makes every input 0, except
// that "" among the levels stands for a missing cell.
type Category struct {
	Levels    []string `json:"levels"`
	Pooled    []string `json:"pooled,omitempty"` // seen in training, but too rarely for an input
	Signed    bool     `json:"signed,omitempty"`
	ExactCase bool     `json:"exact_case,omitempty"` // otherwise letter case is ignored; padding always is
	Boolean   bool     `json:"boolean,omitempty"`    // a level that means true or false matches every spelling of that
}

// Width is the number of network inputs that the feature makes.
func (f Feature) Width() int {
	if c := f.Category; c != nil {
		if c.Signed {
			return 1
		}
		return len(c.Levels)
	}
	width := 2 * len(f.Number.Periods)
	if !f.Number.NoValue {
		width++
	}
	if f.Number.FlagMissing {
		width++
	}
	return width
}

// Width is the number of network inputs.
func (t Transform) Width() int { return t.Starts()[len(t)] }

// Columns names each feature's column.
func (t Transform) Columns() []string {
	names := make([]string, len(t))
	for i, f := range t {
		names[i] = f.Column
	}
	return names
}

// Starts gives each feature's first input, and then the number of inputs.
func (t Transform) Starts() []int {
	starts := make([]int, len(t)+1)
	for i, f := range t {
		starts[i+1] = starts[i] + f.Width()
	}
	return starts
}

// InputNames names each network input, for people to read.
func (t Transform) InputNames() []string {
	names := make([]string, 0, t.Width())
	for _, f := range t {
		for _, suffix := range f.inputSuffixes() {
			names = append(names, f.Column+suffix)
		}
	}
	return names
}

func (f Feature) inputSuffixes() []string {
	const missing = " (missing)"
	var suffixes []string
	if c := f.Category; c != nil {
		for _, level := range c.Levels[len(c.Levels)-f.Width():] {
			if level == "" {
				suffixes = append(suffixes, missing)
			} else {
				suffixes = append(suffixes, "="+level)
			}
		}
		return suffixes
	}
	if !f.Number.NoValue {
		suffixes = append(suffixes, "")
	}
	for _, period := range f.Number.Periods {
		suffixes = append(suffixes, " ("+CycleName(period)+" sin)", " ("+CycleName(period)+" cos)")
	}
	if f.Number.FlagMissing {
		suffixes = append(suffixes, missing)
	}
	return suffixes
}

// CycleName puts a period, in seconds, into words.
func CycleName(period float64) string {
	switch period {
	case Day:
		return "daily"
	case Week:
		return "weekly"
	case Year:
		return "yearly"
	}
	return fmt.Sprintf("every %g", period)
}
