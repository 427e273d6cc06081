// Package export writes a model, preprocessing included, in forms that predict
// without mostnet: ONNX, SQL, and source code in C, Go, Python and JavaScript.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"io"
	"path/filepath"
	"strings"

	"github.com/mostnet/mostnet/internal/model"
)

var renderers = map[string]func(*plan) ([]byte, error){
	"onnx": renderONNX, "c": renderC, "go": renderGo, "python": renderPython, "js": renderJavaScript, "sql": renderSQL,
}

// FormatOf is the format that a file's name suggests, or "".
func FormatOf(path string) string {
	return map[string]string{
		".onnx": "onnx", ".c": "c", ".h": "c", ".go": "go", ".py": "python", ".js": "js", ".mjs": "js", ".sql": "sql",
	}[strings.ToLower(filepath.Ext(path))]
}

// Options says what to write. The library's ExportOptions documents its fields.
type Options struct {
	Format   string
	Name     string
	Dialect  string
	Table    string
	Keys     []string
	Interval float64
	Integer  bool
	Scale    map[string]float64
	Hash     string // of the model's file, which C carries
	Note     func(string)
}

// Validate refuses the options that Write would, whatever the model.
func (o Options) Validate() error {
	switch {
	case renderers[o.Format] == nil:
		return fmt.Errorf("unknown export format %q: choose onnx, c, go, python, js or sql", o.Format)
	case o.Name != "" && !validName.MatchString(o.Name):
		return fmt.Errorf("ExportOptions.Name: the name %q must start with a letter and have at most 40 ASCII letters, digits and underscores", o.Name)
	case o.Format == "go" && token.IsKeyword(o.Name):
		return fmt.Errorf("ExportOptions.Name: the name %q is a keyword, and cannot name a Go package", o.Name)
	case !(o.Interval >= 0 && o.Interval < 1):
		return fmt.Errorf("ExportOptions.Interval must be between 0 and 1, such as 0.9, not %v", o.Interval)
	case o.Integer && o.Interval > 0:
		return errors.New("ExportOptions.Interval needs floating point, so it cannot be combined with ExportOptions.Integer")
	case o.Integer && o.Format != "c":
		return errors.New("ExportOptions.Integer applies only to C")
	case len(o.Scale) > 0 && !o.Integer:
		return errors.New("ExportOptions.Scale applies only with ExportOptions.Integer")
	case o.Format != "sql" && (o.Dialect != "" || o.Table != "" || len(o.Keys) > 0):
		return errors.New("ExportOptions.Dialect, ExportOptions.Table and ExportOptions.Keys apply only to SQL")
	case o.Format != "sql":
		return nil
	case sqlDialects[o.Dialect] == nil:
		return errors.New("SQL needs ExportOptions.Dialect to be sqlite, postgres or duckdb")
	}
	_, err := tableParts(o.Table)
	return err
}

// Write exports a valid model. Nothing is written unless the whole export could be made.
func Write(w io.Writer, m *model.Model, options Options) error {
	if err := options.Validate(); err != nil {
		return err
	}
	options.Name = cmp.Or(options.Name, "model")
	render := renderers[options.Format]
	if options.Integer {
		render = renderInteger
	}
	p, err := newPlan(m, options)
	if err != nil {
		return err
	}
	content, err := render(p)
	if err != nil {
		return err
	}
	_, err = w.Write(content)
	return err
}
