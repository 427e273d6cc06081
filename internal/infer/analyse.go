// Package infer decides what each column of a table is for, and how to fold its rows.
package infer

import (
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/table"
)

// The validation schemes.
const (
	Random  = "random"
	Grouped = "grouped"
	Ordered = "ordered"
)

// An Analysis says what each column of a table is for and how to fold its rows.
// It holds on to the cells of inputs and targets only, and to none after Release.
type Analysis struct {
	Columns     []feature.Column
	Targets     []objective.Target
	Layout      resample.Layout
	Scheme      string // Random, Grouped or Ordered
	OrderColumn string // what Ordered rows are ordered by

	Rows         int     // rows used
	DistinctRows int     // rows used that differ in an input or a target
	Kept         []int32 // which of the table's rows are used; nil means all

	Notes    []string // choices that were made, in plain sentences
	Warnings []string

	inputs  []*variable
	targets []*variable
	weights []float32
	literal bool
}

// An analyser is an Analysis in the making.
type analyser struct {
	*Analysis
	options   Options
	table     *table.Table // the rows used
	variables []*variable  // one per column
	sample    []int32      // the rows that rules look at when they need not see all
}

// Analyse chooses every column's role and the validation scheme. Without
// targets it applies only the rules that need none.
func Analyse(t *table.Table, o Options) (*Analysis, error) {
	a := &analyser{Analysis: &Analysis{Scheme: Random, literal: o.Literal}, options: o, table: t}
	for _, step := range []func() error{
		a.applyOptions, a.chooseRows, a.readTargets, a.readColumns, a.chooseRoles, a.chooseFolds, a.checkSize,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	a.noteMissingCells()
	for _, v := range a.variables {
		a.Columns = append(a.Columns, v.Column)
		v.cells = nil
	}
	for _, v := range a.targets {
		a.Targets = append(a.Targets, v.describeTarget(a.weights))
	}
	return a.Analysis, nil
}

// chooseRoles leaves out the columns that would mislead, and settles each task.
func (a *analyser) chooseRoles() error {
	a.leaveOutIdentifiers()
	a.chooseTasks()
	if a.leaveOutLeaks() {
		a.chooseTasks() // the inputs are evidence for the task, and a column left out must have had no say
	}
	if err := a.checkWildValues(); err != nil {
		return err
	}
	return a.checkClasses()
}

// currentInputs lists the columns that are still inputs.
func (a *analyser) currentInputs() []*variable {
	return a.where((*variable).isInput)
}

func (a *analyser) where(chosen func(*variable) bool) []*variable {
	return slices.DeleteFunc(slices.Clone(a.variables), func(v *variable) bool { return !chosen(v) })
}

func (a *analyser) notef(format string, args ...any) {
	a.Notes = append(a.Notes, fmt.Sprintf(format, args...))
}

func (a *analyser) warnf(format string, args ...any) {
	a.Warnings = append(a.Warnings, fmt.Sprintf(format, args...))
}

// errorf makes an error that names the table.
func (a *analyser) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", a.table.Name, fmt.Errorf(format, args...))
}

// Release lets go of the cells, so that their memory can be reused while
// training. Encode must not be called afterwards.
func (a *Analysis) Release() {
	a.inputs, a.targets = nil, nil
}
