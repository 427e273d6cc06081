package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
)

// Diagnostics holds out-of-fold results, as bins, for the report. The zero
// value is valid and means that there are none.
//
// Amounts of rows are sums of row weights, and a row that several folds held
// out is shared among them, so they add up to about Rows. A numeric target's
// values are standardised, as the network's outputs are.
type Diagnostics struct {
	Rows       int          `json:"rows,omitempty"`       // rows that some fold held out
	Sampled    int          `json:"sampled,omitempty"`    // draws from them that the bins rest on; 0 when all were used
	Targets    []Bins       `json:"targets,omitempty"`    // one per target
	Importance []Importance `json:"importance,omitempty"` // largest first
	Responses  []Response   `json:"responses,omitempty"`  // most important column first
}

// Bins summarises one target's predictions. A class target has Confusion and
// Rankings, and a numeric one Fit and Residuals.
type Bins struct {
	Confusion *Grid     `json:"confusion,omitempty"` // true class by answer
	Rankings  []Ranking `json:"rankings,omitempty"`
	Fit       *Density  `json:"fit,omitempty"`       // true value against prediction
	Residuals *Density  `json:"residuals,omitempty"` // true value minus prediction, against prediction
}

// A Grid is a square table of amounts of rows, without its empty cells.
type Grid struct {
	Size  int       `json:"size"`
	Cells []int     `json:"cells"` // y·Size+x, ascending
	Rows  []float64 `json:"rows"`  // one per cell
}

// A Density is a grid of equal cells over two ranges. Rows beyond a range are
// counted in the nearest cell.
type Density struct {
	X Range `json:"x"`
	Y Range `json:"y"`
	Grid
}

// A Range is the numbers from Low to High.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// At is the number that lies the given share of the way from Low to High.
func (r Range) At(share float64) float64 { return r.Low*(1-share) + r.High*share }

// Share is the inverse of At. Halving keeps the widest ranges from overflowing.
func (r Range) Share(x float64) float64 { return (x/2 - r.Low/2) / (r.High/2 - r.Low/2) }

// AllClasses is the Class of a Ranking that pools every class against the rest.
const AllClasses = -1

// A Ranking bins rows by the probability that they were given of one class,
// likeliest first. The ROC, precision-recall, calibration and lift curves all
// follow from it.
type Ranking struct {
	Class       int       `json:"class"`
	Probability []float64 `json:"probability"` // each bin's mean
	Hits        []float64 `json:"hits"`        // its rows of the class
	Misses      []float64 `json:"misses"`      // and of the others
}

// An Importance is how much the squared error (for classes, the Brier score)
// rises when a column's cells are shuffled among the rows, as a share of the
// rises of all columns. The shares add up to 1, or are all 0.
type Importance struct {
	Column string  `json:"column"`
	Value  float64 `json:"value"`
}

// A Response is the model's mean answer when one column is set to each of
// several values and the others are left as they are: its partial dependence.
type Response struct {
	Feature int `json:"feature"` // a place in the Transform
	// Levels lists the places in a category's Levels, or a text's Words, that were tried. For any
	// other column the values are spread evenly Over a range, ends included, unless At lists them.
	Levels []int     `json:"levels,omitempty"`
	Over   *Range    `json:"over,omitempty"`
	At     []float64 `json:"at,omitempty"`
	// Period, when set, says that only this cycle of a date was moved.
	Period float64 `json:"period,omitempty"`
	Lines  []Line  `json:"lines"`
}

// Points lists the values that a number was set to, of which there are so many unless At says otherwise.
func (r *Response) Points(count int) []float64 {
	if r.At != nil {
		return r.At
	}
	points := make([]float64, count)
	for i := range points {
		points[i] = r.Over.At(float64(i) / float64(count-1))
	}
	return points
}

// A Line is one class's probability, or a numeric target, at each value tried.
type Line struct {
	Target int       `json:"target"`
	Class  int       `json:"class,omitempty"`
	Values []float64 `json:"values"`
}

// Limits on what a file may ask the report to draw.
const (
	maxAmount      = 1e15
	maxDensitySize = 256
	maxPoints      = 1024
)

// Validate reports whether d is well formed and describes m.
func (d *Diagnostics) Validate(m *Model) error {
	if err := d.validate(m); err != nil {
		return fmt.Errorf("diagnostics: %w", err)
	}
	return nil
}

func (d *Diagnostics) validate(m *Model) error {
	if d.Rows < 0 || d.Sampled < 0 {
		return errors.New("a negative number of rows")
	}
	if len(d.Targets) != 0 && len(d.Targets) != len(m.Targets) {
		return fmt.Errorf("bins for %d targets, but the model has %d", len(d.Targets), len(m.Targets))
	}
	for i, bins := range d.Targets {
		if err := bins.validate(len(m.Targets[i].Classes)); err != nil {
			return fmt.Errorf("target %q: %w", m.Targets[i].Name, err)
		}
	}
	if err := validateImportance(d.Importance, m); err != nil {
		return err
	}
	for i, response := range d.Responses {
		if err := response.validate(m); err != nil {
			return fmt.Errorf("response %d: %w", i+1, err)
		}
	}
	return nil
}

func (b Bins) validate(classes int) error {
	if classes == 0 {
		if b.Fit == nil || b.Residuals == nil || b.Confusion != nil || len(b.Rankings) > 0 {
			return errors.New("the bins are not those of a number")
		}
		return errors.Join(b.Fit.validate(), b.Residuals.validate())
	}
	if b.Confusion == nil || b.Confusion.Size != classes || len(b.Rankings) > classes || b.Fit != nil || b.Residuals != nil {
		return fmt.Errorf("the bins are not those of %d classes", classes)
	}
	for _, ranking := range b.Rankings {
		if err := ranking.validate(classes); err != nil {
			return err
		}
	}
	return b.Confusion.validate()
}

func (g *Grid) validate() error {
	if len(g.Cells) != len(g.Rows) || !allWithin(g.Rows, 0, maxAmount) || slices.Contains(g.Rows, 0) {
		return errors.New("a grid needs a positive amount of rows for each cell")
	}
	previous := -1
	for _, cell := range g.Cells {
		if cell <= previous || cell/g.Size >= g.Size {
			return fmt.Errorf("cell %d is out of order, or outside a grid of size %d", cell, g.Size)
		}
		previous = cell
	}
	return nil
}

func (d *Density) validate() error {
	if d.Size < 1 || d.Size > maxDensitySize {
		return fmt.Errorf("a grid has size %d, not 1 to %d", d.Size, maxDensitySize)
	}
	return errors.Join(d.X.validate(), d.Y.validate(), d.Grid.validate())
}

func (r Range) validate() error {
	if r.Low < r.High && !math.IsInf(r.Low, 0) && !math.IsInf(r.High, 0) {
		return nil
	}
	return fmt.Errorf("%g to %g is not a range", r.Low, r.High)
}

func (r Ranking) validate(classes int) error {
	bins := len(r.Probability)
	switch {
	case r.Class < AllClasses || r.Class >= classes:
		return fmt.Errorf("a ranking is for class %d of %d", r.Class, classes)
	case bins > maxPoints || len(r.Hits) != bins || len(r.Misses) != bins:
		return fmt.Errorf("a ranking needs as many hits and misses as probabilities, and at most %d", maxPoints)
	case !allWithin(r.Probability, 0, 1) || !allWithin(r.Hits, 0, maxAmount) || !allWithin(r.Misses, 0, maxAmount):
		return errors.New("a ranking holds an impossible probability or amount of rows")
	case bins == 0 || slices.Max(r.Hits) == 0 || slices.Max(r.Misses) == 0:
		return errors.New("a ranking needs both hits and misses")
	}
	return nil
}

func validateImportance(ranked []Importance, m *Model) error {
	unranked := make(map[string]bool, len(m.Transform))
	for _, feature := range m.Transform {
		unranked[feature.Column] = true
	}
	for _, column := range m.Summary.Columns {
		unranked[column.Name] = unranked[column.Name] || column.Use == feature.Dropped
	}
	previous := 1.0
	for _, importance := range ranked {
		if !unranked[importance.Column] {
			return fmt.Errorf("column %q is ranked twice, or is not an input", importance.Column)
		}
		if !within(importance.Value, 0, previous) {
			return fmt.Errorf("the importance of column %q is not a share, or is out of order", importance.Column)
		}
		unranked[importance.Column], previous = false, importance.Value
	}
	return nil
}

func (r Response) validate(m *Model) error {
	if len(r.Lines) == 0 {
		return errors.New("no lines")
	}
	points := len(r.Lines[0].Values)
	if points < 1 || points > maxPoints {
		return fmt.Errorf("%d values, not 1 to %d", points, maxPoints)
	}
	for _, line := range r.Lines {
		if !isIndex(line.Target, len(m.Targets)) || !isIndex(line.Class, m.Targets[line.Target].Width()) {
			return fmt.Errorf("the model has no target %d with a class %d", line.Target, line.Class)
		}
		if len(line.Values) != points || !allWithin(line.Values, -maxAmount, maxAmount) {
			return fmt.Errorf("each line needs %d values of a plausible size", points)
		}
	}
	return r.validateSettings(m, points)
}

// validateSettings checks the values that the column was set to.
func (r Response) validateSettings(m *Model, points int) error {
	if !isIndex(r.Feature, len(m.Transform)) {
		return fmt.Errorf("the model has no feature %d", r.Feature)
	}
	feature := m.Transform[r.Feature]
	if feature.Number == nil {
		unknown := func(level int) bool { return !isIndex(level, len(feature.Vocabulary())) }
		if r.Over != nil || r.Period != 0 || len(r.Levels) != points || slices.ContainsFunc(r.Levels, unknown) {
			return fmt.Errorf("needs one level of column %q for each value", feature.Column)
		}
		return nil
	}
	if r.Over == nil || len(r.Levels) > 0 || points < 2 || r.At != nil && len(r.At) != points {
		return fmt.Errorf("needs a range of column %q, and two values or more", feature.Column)
	}
	if r.Period != 0 && !slices.Contains(feature.Number.Periods, r.Period) {
		return fmt.Errorf("column %q has no period %g", feature.Column, r.Period)
	}
	return r.Over.validate()
}

func isIndex(i, length int) bool { return i >= 0 && i < length }

// within is false for NaN.
func within(x, low, high float64) bool { return x >= low && x <= high }

func allWithin(values []float64, low, high float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !within(x, low, high) })
}
