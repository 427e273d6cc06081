// Package export writes a model, preprocessing included, in forms that predict
// without mostnet.
package export

import (
	"fmt"
	"io"

	"github.com/mostnet/mostnet/internal/model"
)

// Write exports m in the given format.
func Write(w io.Writer, m *model.Model, format, name string) error {
	return fmt.Errorf("unknown export format %q", format)
}
