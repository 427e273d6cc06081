package mostnet

import (
	"io"

	"github.com/mostnet/mostnet/internal/export"
)

// ExportOptions says what ExportWith writes.
type ExportOptions struct {
	Format  string   // "onnx", "c", "go", "python", "js" or "sql"
	Name    string   // the C prefix or the Go package; "" means "model"
	Dialect string   // for SQL: "sqlite", "postgres" or "duckdb"
	Table   string   // for SQL: the table or view to read, such as orders or sales.orders
	Keys    []string // for SQL: columns of that table to copy in front of the answers
}

// Export writes the model, preprocessing included, as "onnx", "c", "go", "python"
// or "js". Name is the C prefix or the Go package; "" gives a default.
func (m *Model) Export(w io.Writer, format, name string) error {
	return m.ExportWith(w, ExportOptions{Format: format, Name: name})
}

// ExportWith is Export with every option. It writes nothing unless the whole export can be made.
func (m *Model) ExportWith(w io.Writer, options ExportOptions) error {
	if err := export.Options(options).Validate(); err != nil {
		return &OptionError{err}
	}
	return export.Write(w, m.engine.Model, export.Options(options))
}
