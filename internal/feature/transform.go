// Package feature holds the stored transform from cells to network inputs, and applies it.
package feature

import (
	"fmt"
	"slices"
)

// A Role is what a column is used for.
type Role string

// The roles. The first four make network inputs.
const (
	Numeric     Role = "numeric"
	Categorical Role = "categorical"
	Date        Role = "date"
	Text        Role = "text"
	TargetRole  Role = "target"
	Weight      Role = "weight"
	Exposure    Role = "exposure"
	Group       Role = "group"
	Ignored     Role = "ignored"
)

// MakesInputs reports a role whose column feeds the network.
func (r Role) MakesInputs() bool { return r == Numeric || r == Categorical || r == Date || r == Text }

// A Use is how the search chose to read an input column.
type Use string

// The uses.
const (
	Straight Use = "straight"
	Curved   Use = "curved"
	AsCodes  Use = "codes"
	AsWords  Use = "words"
	Dropped  Use = "dropped" // keeps its role, but makes no inputs
)

// FewestRows is how many rows must hold a label or word before a model may name it.
const FewestRows = 3

// A Column records the role that a column was given, and why.
type Column struct {
	Name    string `json:"name"`
	Role    Role   `json:"role"`
	Reason  string `json:"reason"`
	Missing int    `json:"missing"`        // cells that are blank or hold a missing-value marker
	Unit    string `json:"unit,omitempty"` // that a numeric input or target is written in
	Use     Use    `json:"use,omitempty"`  // how an input is read: straight, curved, codes, words or dropped
	Kept    bool   `json:"kept,omitempty"` // the user asked for it as it stands, with no rule applied to its cells
}

// A Transform turns a row's cells into network inputs, feature after feature.
// It is the one description that prediction and every export follow.
type Transform []Feature

// A Feature turns one column into a run of network inputs. Exactly one of
// Number, Category and Words is set.
type Feature struct {
	Column   string    `json:"column"`
	Role     Role      `json:"role"` // Numeric, Categorical, Date or Text
	Number   *Number   `json:"number,omitempty"`
	Category *Category `json:"category,omitempty"`
	Words    *Words    `json:"words,omitempty"`
}

// A Number encodes a numeric column, or a date as seconds since 1970 UTC. All
// arithmetic is float64, narrowed last. Its inputs are, in order:
//
//   - unless NoValue, v/(1+Bend·|v|) with v = (clamp(x, Low, High)-Center)/Scale,
//     or with Log, ln((clamp(x, Low, High)+Log)/(Center+Log))/Scale;
//   - for each period, sin and then cos of 2π·x/period, with x not clamped;
//   - if FlagMissing, 1 for a missing cell and otherwise 0.
//
// A missing or infinite cell makes every other input 0. With a Curve, its inputs
// stand in place of the first and the last, and the scaling is not used.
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

	Curve *Curve `json:"curve,omitempty"`

	// MissingCodes are numbers, such as -999, that count as missing cells.
	MissingCodes []float64 `json:"missing_codes,omitempty"`
	// Before names another date feature, which may make no inputs itself. With it,
	// x is the days from this date to that one, and is missing if either is.
	Before string `json:"before,omitempty"`

	Fractions    bool   `json:"fractions,omitempty"`     // training had bare fractions beside its percentages or times
	Decimal      string `json:"decimal,omitempty"`       // "." or ",", for text such as 1.234; empty if training did not show it
	AnySeparator bool   `json:"any_separator,omitempty"` // training's field separator implied the other mark, so it is no guide
	Zones        Zones  `json:"zones,omitempty"`
}

// Zones says whether the times of training had time zones. It is empty if they were in UTC, or mixed.
type Zones string

// The cases in which a later time may be on another clock.
const (
	NoZones      Zones = "none"    // a time with an offset from UTC is refused
	OffsetsGiven Zones = "offsets" // a time with no zone is taken as UTC, with a warning
)

// A Category encodes a column of labels with one input per level: 1 for the
// row's level and 0 for the rest. With Signed, its two levels share one input,
// as -1 and +1 less Center. A pooled, unseen or missing cell makes every input 0,
// except that "" among the levels stands for a missing cell. With Vectors, the
// inputs are the level's row of that table.
type Category struct {
	Levels    []string `json:"levels"`
	Pooled    []string `json:"pooled,omitempty"` // seen in training, but too rarely for an input; only format 1 lists them
	Signed    bool     `json:"signed,omitempty"`
	Center    float32  `json:"center,omitempty"`
	ExactCase bool     `json:"exact_case,omitempty"` // otherwise letter case is ignored; padding always is
	Boolean   bool     `json:"boolean,omitempty"`    // a level that means true or false matches every spelling of that
	Blanks    []string `json:"blanks,omitempty"`     // further spellings of the level ""
	Vectors   *Table   `json:"vectors,omitempty"`
}

// SignedInputs gives the input that each of a signed category's levels makes.
func (c *Category) SignedInputs() []float32 { return []float32{-1 - c.Center, 1 - c.Center} }

// Width is the number of network inputs that the feature makes.
func (f Feature) Width() int {
	width := 0
	if f.Number != nil {
		width = 2 * len(f.Number.Periods)
	}
	switch learned := f.Learned(); {
	case learned != nil:
		return width + learned.Width
	case f.Category != nil && f.Category.Signed:
		return 1
	case f.Category != nil:
		return len(f.Category.Levels)
	}
	if !f.Number.NoValue {
		width++
	}
	if f.Number.FlagMissing {
		width++
	}
	return width
}

// Index is the place of a column's feature, or -1.
func (t Transform) Index(column string) int {
	return slices.IndexFunc(t, func(f Feature) bool { return f.Column == column })
}

// Keeping returns the chosen features. Any other date that one of them is
// counted back from stays in its place, but makes no inputs.
func (t Transform) Keeping(chosen func(i int) bool) Transform {
	needed := map[string]bool{}
	for i, f := range t {
		if chosen(i) && f.Number != nil && f.Number.Before != "" {
			needed[f.Number.Before] = true
		}
	}
	kept := Transform{}
	for i, f := range t {
		if chosen(i) {
			kept = append(kept, f)
		} else if needed[f.Column] {
			n := *f.Number
			n.NoValue, n.FlagMissing, n.Periods, n.Curve = true, false, nil, nil
			kept = append(kept, Feature{Column: f.Column, Role: f.Role, Number: &n})
		}
	}
	return kept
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
	learned, n := f.Learned(), f.Number
	switch {
	case learned != nil && learned.Width == 1:
		suffixes = []string{""}
	case learned != nil:
		for i := range learned.Width {
			suffixes = append(suffixes, fmt.Sprintf(" (%d of %d)", i+1, learned.Width))
		}
	case f.Category != nil:
		for _, level := range f.Category.Levels[len(f.Category.Levels)-f.Width():] {
			if level == "" {
				suffixes = append(suffixes, missing)
			} else {
				suffixes = append(suffixes, "="+level)
			}
		}
	case !n.NoValue:
		suffixes = []string{""}
	}
	if n == nil {
		return suffixes
	}
	for _, period := range n.Periods {
		suffixes = append(suffixes, " ("+CycleName(period)+" sin)", " ("+CycleName(period)+" cos)")
	}
	if n.FlagMissing && learned == nil {
		suffixes = append(suffixes, missing)
	}
	return suffixes
}

// TicksPerSecond lists the units of Unix times: seconds, milliseconds, microseconds and nanoseconds.
var TicksPerSecond = [...]float64{1, 1e3, 1e6, 1e9}

// CycleName puts a period, in the unit of a date or a Unix time, into words.
func CycleName(period float64) string {
	for _, ticks := range TicksPerSecond {
		switch period {
		case Day * ticks:
			return "daily"
		case Week * ticks:
			return "weekly"
		case Year * ticks:
			return "yearly"
		}
	}
	return fmt.Sprintf("every %g", period)
}

// Vocabulary is a feature's levels or words, and nil for a number.
func (f Feature) Vocabulary() []string {
	switch {
	case f.Words != nil:
		return f.Words.Words
	case f.Category != nil:
		return f.Category.Levels
	}
	return nil
}

// IsTime reports a date or a Unix time, which is expected to move on after training.
func (f Feature) IsTime() bool { return f.Number != nil && (f.HoldsDates() || f.Number.Periods != nil) }
