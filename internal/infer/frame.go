package infer

import (
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/table"
)

// A frame is the table as the rules see it: the rows used, and a variable for each column.
type frame struct {
	table     *table.Table
	rows      int
	sample    []int32 // the rows that rules look at when they need not see all
	variables []*variable
	targets   []*variable
}

// inputs lists the columns that are still inputs.
func (f *frame) inputs() []*variable { return f.where((*variable).isInput) }

func (f *frame) where(chosen func(*variable) bool) []*variable {
	return slices.DeleteFunc(slices.Clone(f.variables), func(v *variable) bool { return !chosen(v) })
}

// find is the variable that an option names.
func (f *frame) find(name, option string) (*variable, error) {
	column, err := f.table.Column(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	return f.variables[slices.Index(f.table.Columns, column)], nil
}

// errorf makes an error that names the table.
func (f *frame) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.table.Name, fmt.Errorf(format, args...))
}

// findings collects what the stages have to tell the user.
type findings struct{ notes, warnings []string }

func (out *findings) notef(format string, args ...any) {
	out.notes = append(out.notes, fmt.Sprintf(format, args...))
}

func (out *findings) warnf(format string, args ...any) {
	out.warnings = append(out.warnings, fmt.Sprintf(format, args...))
}
