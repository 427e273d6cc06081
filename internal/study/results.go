// Package study runs the experiments of the MOST papers on any tables: an
// exhaustive search with each strategy's order and rank against it, and methods
// side by side on the same outer folds.
package study

import (
	"fmt"
	"strings"
)

// An Ending says whether an experiment ran to its end.
type Ending struct {
	Complete   bool     `json:"complete"`
	Stopped    string   `json:"stopped,omitempty"`    // otherwise why not: "time-limit" or "interrupted"
	Unfinished []string `json:"unfinished,omitempty"` // the datasets that were cut short or never begun
}

// A Table describes a dataset.
type Table struct {
	Name     string   `json:"name"`
	Task     string   `json:"task"`
	Rows     int      `json:"rows"`
	Complete bool     `json:"complete"` // false when only some architectures or methods were finished
	Notes    []string `json:"notes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Study is the outcome of exhaustive searches.
type Study struct {
	Ending
	Preset   string     `json:"preset"`
	Datasets []Searched `json:"datasets"`
	Average  Average    `json:"average"`         // over the complete datasets
	Sweep    []Average  `json:"sweep,omitempty"` // the same, for each setting of the sweep
}

// A Setting is a way of comparing architectures.
type Setting struct {
	Resampling string  `json:"resampling"`
	Test       string  `json:"test"`
	Confidence float64 `json:"confidence"`
	Correction string  `json:"correction"`
	Criterion  string  `json:"criterion,omitempty"`
}

// Searched is one dataset's exhaustive search.
type Searched struct {
	Table
	Outcome
	Inputs   int    `json:"inputs"`
	Loss     string `json:"loss"`     // what the errors measure, in words
	Training string `json:"training"` // the recipe, in words
	// Groups are the Newman–Keuls groups of the strategies, by the losses of the
	// architectures that they found, lowest first. Groups may overlap.
	Groups        [][]string     `json:"groups"`
	Architectures []Architecture `json:"architectures"` // simplest first
	Sweep         []Outcome      `json:"sweep,omitempty"`
}

// An Architecture is one state of an exhaustive search.
type Architecture struct {
	Hidden     []int     `json:"hidden"`
	Parameters int       `json:"parameters"`
	Order      int       `json:"order"` // its place in MultiTest's order, from 1
	Error      float64   `json:"error"` // the mean of its losses
	Losses     []float64 `json:"losses,omitempty"`
}

// An Outcome is how the strategies fare on one dataset under one setting.
type Outcome struct {
	Setting
	Optimal    []int      `json:"optimal"` // the hidden layers that MultiTest puts first
	Strategies []Strategy `json:"strategies"`
}

// A Strategy is where one search ended.
type Strategy struct {
	Name      string  `json:"name"`
	Hidden    []int   `json:"hidden"`
	Order     int     `json:"order"`   // of that architecture
	Rank      float64 `json:"rank"`    // among the strategies, by order and then by states visited
	Visited   int     `json:"visited"` // states scored, the start included
	Error     float64 `json:"error"`   // on the folds that chose it, so a little optimistic
	Deviation float64 `json:"deviation"`
}

// An Average sums up one setting's outcomes over datasets.
type Average struct {
	Setting
	Datasets     int               `json:"datasets"`
	OptimalUnits float64           `json:"optimal_units"`
	Strategies   []AverageStrategy `json:"strategies"`
	// Groups are the Newman–Keuls groups of the strategies by their orders, given two or more datasets.
	Groups [][]string `json:"groups"`
}

// An AverageStrategy is a strategy's means over datasets.
type AverageStrategy struct {
	Name    string  `json:"name"`
	Units   float64 `json:"units"`
	Order   float64 `json:"order"`
	Rank    float64 `json:"rank"`
	Visited float64 `json:"visited"`
	Optimal int     `json:"optimal"` // the number of datasets on which it found the optimum
}

// A Comparison is the outcome of running several methods on the same rows.
type Comparison struct {
	Ending
	Outer    string     `json:"outer"` // how the scored rows were held out
	Datasets []Compared `json:"datasets"`
}

// Compared is one dataset's comparison.
type Compared struct {
	Table
	Methods []Method `json:"methods"`
	// Groups are the Newman–Keuls groups of the methods, lowest error first. Groups may overlap.
	Groups [][]string `json:"groups"`
}

// A Method is one method's means over the outer folds.
type Method struct {
	Name       string    `json:"name"`
	Error      float64   `json:"error"` // the fraction wrong, or the mean squared error over the target's variance
	Deviation  float64   `json:"deviation"`
	Errors     []float64 `json:"errors"` // by fold
	Units      float64   `json:"units"`
	Parameters float64   `json:"parameters"`
	// CPUSeconds is the total time of its fits on all folds. A fit that several
	// methods need is run once, and charged to each.
	CPUSeconds float64 `json:"cpu_seconds"`
}

// Progress says how far an experiment has got.
type Progress struct {
	Dataset  string
	Number   int // of that dataset, from 1
	Datasets int
	Fits     int    // finished so far, on all datasets
	Doing    string // in words
	Finished bool   // the dataset is done
}

// Outline gives the ending, and the datasets without their results.
func (s *Study) Outline() (Ending, []Table) {
	var tables []Table
	for _, dataset := range s.Datasets {
		tables = append(tables, dataset.Table)
	}
	return s.Ending, tables
}

// Outline gives the ending, and the datasets without their results.
func (c *Comparison) Outline() (Ending, []Table) {
	var tables []Table
	for _, dataset := range c.Datasets {
		tables = append(tables, dataset.Table)
	}
	return c.Ending, tables
}

// Describe puts a setting into words.
func (s Setting) Describe() string {
	if s.Criterion != "" {
		return "the " + strings.ToUpper(s.Criterion) + " criterion"
	}
	return fmt.Sprintf("%s resampling, test %s, confidence %v, correction %s", s.Resampling, s.Test, s.Confidence, s.Correction)
}
