package mostnet

import (
	"io"

	"github.com/mostnet/mostnet/internal/export"
	"github.com/mostnet/mostnet/internal/mirror"
)

// ExportOptions says what ExportWith writes.
type ExportOptions struct {
	Format  string   // "onnx", "c", "go", "python", "js" or "sql"
	Name    string   // the C prefix or the Go package; "" means "model"
	Dialect string   // for SQL: "sqlite", "postgres" or "duckdb"
	Table   string   // for SQL: the table or view to read, such as orders or sales.orders
	Keys    []string // for SQL: columns of that table to copy in front of the answers
	// Interval adds each number's prediction interval, which holds the truth with this probability; 0 means none.
	Interval float64

	// Integer asks for C with no floating point. It is refused if the error that it adds breaks the model's goal.
	Integer bool
	// Scale gives, for Integer, the integers per unit of some numeric columns and
	// targets, by name. Any other gets a power of ten that loses next to nothing.
	Scale map[string]float64
	// Note, if set, is given what there is to say of the export: for Integer, the error that it adds.
	Note func(string)
}

// Export writes the model, preprocessing included, as "onnx", "c", "go", "python"
// or "js". Name is the C prefix or the Go package; "" gives a default.
func (m *Model) Export(w io.Writer, format, name string) error {
	return m.ExportWith(w, ExportOptions{Format: format, Name: name})
}

// ExportWith is Export with every option. It writes nothing unless the whole export can be made.
func (m *Model) ExportWith(w io.Writer, options ExportOptions) error {
	settings := mirror.To[export.Options](options)
	settings.Hash = m.Hash()
	if err := settings.Validate(); err != nil {
		return &OptionError{err}
	}
	return export.Write(w, m.engine.Model, settings)
}
