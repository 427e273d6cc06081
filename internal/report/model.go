// Package report writes results as self-contained HTML pages.
package report

import (
	"errors"
	"io"

	"github.com/mostnet/mostnet/internal/model"
)

// Model writes the page that says what m is, how good it is and why it won.
func Model(_ io.Writer, _ *model.Model) error {
	return errors.New("the report is not written yet")
}
