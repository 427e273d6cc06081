// Package export writes a model, preprocessing included, in forms that predict
// without mostnet: ONNX, and source code in C, Go, Python and JavaScript.
package export

import (
	"cmp"
	"fmt"
	"io"

	"github.com/mostnet/mostnet/internal/model"
)

// Write exports a valid model as "onnx", "c", "go", "python" or "js". Name is the
// C prefix, the Go package or the ONNX graph's name; "" means "model". Nothing is
// written unless the whole export could be made.
func Write(w io.Writer, m *model.Model, format, name string) error {
	var render func(*plan) ([]byte, error)
	switch format {
	case "onnx":
		render = renderONNX
	case "c":
		render = renderC
	case "go":
		render = renderGo
	case "python":
		render = renderPython
	case "js":
		render = renderJavaScript
	default:
		return fmt.Errorf("unknown export format %q: choose onnx, c, go, python or js", format)
	}
	name = cmp.Or(name, "model")
	if err := validateName(name); err != nil {
		return err
	}
	content, err := render(newPlan(m, name))
	if err != nil {
		return err
	}
	_, err = w.Write(content)
	return err
}
