// Package export writes a model, preprocessing included, in forms that predict
// without mostnet: ONNX, and source code in C, Go, Python and JavaScript.
package export

import (
	"cmp"
	"fmt"
	"go/token"
	"io"

	"github.com/mostnet/mostnet/internal/model"
)

var renderers = map[string]func(*plan) ([]byte, error){
	"onnx": renderONNX, "c": renderC, "go": renderGo, "python": renderPython, "js": renderJavaScript,
}

// Validate refuses a format or a name that Write would, whatever the model.
func Validate(format, name string) error {
	switch {
	case renderers[format] == nil:
		return fmt.Errorf("unknown export format %q: choose onnx, c, go, python or js", format)
	case name != "" && !validName.MatchString(name):
		return fmt.Errorf("the name %q must start with a letter and have at most 40 ASCII letters, digits and underscores", name)
	case format == "go" && token.IsKeyword(name):
		return fmt.Errorf("the name %q is a keyword, and cannot name a Go package", name)
	}
	return nil
}

// Write exports a valid model as "onnx", "c", "go", "python" or "js". Name is the
// C prefix, the Go package or the ONNX graph's name; "" means "model". Nothing is
// written unless the whole export could be made.
func Write(w io.Writer, m *model.Model, format, name string) error {
	if err := Validate(format, name); err != nil {
		return err
	}
	content, err := renderers[format](newPlan(m, cmp.Or(name, "model")))
	if err != nil {
		return err
	}
	_, err = w.Write(content)
	return err
}
