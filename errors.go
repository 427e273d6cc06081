package mostnet

import (
	"errors"

	"github.com/mostnet/mostnet/internal/train"
)

// An OptionError is an impossible setting, as opposed to a fault in the data,
// such as a [table.CellError] or a [table.NoColumnError]. Like every message of
// the library, it names options by their fields, such as Goal.Tolerance.
type OptionError struct{ Err error }

func (e *OptionError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *OptionError) Unwrap() error { return e.Err }

// A ModelError says that a file is no model, is damaged, or needs a newer mostnet.
type ModelError struct{ Err error }

func (e *ModelError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *ModelError) Unwrap() error { return e.Err }

// public gives an internal error its public type.
func public(err error) error {
	if _, ok := errors.AsType[*train.OptionError](err); ok {
		return &OptionError{err}
	}
	return err
}
