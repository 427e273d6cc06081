package mostnet

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/mostnet/mostnet/internal/export"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/predict"
)

type (
	// A Summary says what a model is and why it won. Its JSON is that of `show --json`.
	Summary = model.Summary
	// A Candidate is one architecture that the search scored.
	Candidate = model.Candidate
	// A Column records the role that a column was given, and why.
	Column = feature.Column
	// Scores is how well one target was predicted.
	Scores = metrics.Scores
	// An Importance is how much worse the answers get when one column is shuffled.
	Importance = model.Importance
)

// A Model is a trained network with its preprocessing and the evidence for its
// choice. It never changes, and is safe for concurrent use.
type Model struct {
	engine *predict.Engine
	file   []byte
}

// Load opens a model from the bytes of its file, as go:embed supplies them.
func Load(data []byte) (*Model, error) {
	stored, err := model.Parse(data)
	if err != nil {
		return nil, err
	}
	return &Model{engine: predict.NewEngine(stored), file: bytes.Clone(data)}, nil
}

// LoadFile opens a model file.
func LoadFile(path string) (*Model, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := Load(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Bytes returns the model's file.
func (m *Model) Bytes() []byte { return bytes.Clone(m.file) }

// Hash returns the SHA-256 of the model's file, in hexadecimal.
func (m *Model) Hash() string {
	sum := sha256.Sum256(m.file)
	return hex.EncodeToString(sum[:])
}

// Summary says what the model is and why it won. Its slices must not be changed.
func (m *Model) Summary() Summary { return m.engine.Summary }

// Importance lists the input columns, most important first.
func (m *Model) Importance() []Importance { return slices.Clone(m.engine.Diagnostics.Importance) }

// An Input is a column that the model needs.
type Input struct {
	Name     string
	Role     string   // "numeric", "categorical" or "date"
	Unit     string   // what a bare number counts, such as "kg", "%" or table.Clock, if training said
	Levels   []string // a categorical column's values, less those too rare to matter
	Min, Max float64  // any other's range in training; a date counts seconds since 1970 UTC
}

// Inputs lists the columns that the model needs, in the order that PredictRow takes them.
func (m *Model) Inputs() []Input {
	var inputs []Input
	for _, feature := range m.engine.Transform {
		input := Input{Name: feature.Column, Role: string(feature.Role)}
		if feature.Category != nil {
			input.Levels = slices.Clone(feature.Category.Levels)
		} else {
			input.Min, input.Max, input.Unit = feature.Number.Min, feature.Number.Max, feature.Number.Unit
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// An Output is a column that the model predicts.
type Output struct {
	Name          string
	Classes       []string // nil for a number
	Probabilities []string // the name of each class's probability column
	// Of two classes, the answer is Positive when its probability is at least Threshold.
	Positive  string
	Threshold float64
}

// Outputs lists the targets, in the order that PredictRow gives them.
func (m *Model) Outputs() []Output {
	var outputs []Output
	record := m.engine.Record()
	for i, target := range m.engine.Targets {
		output := Output{Name: record.Answers[i], Classes: slices.Clone(target.Classes), Probabilities: record.Probabilities[i]}
		if len(target.Classes) == 2 {
			output.Positive, output.Threshold = target.Classes[target.Positive], target.Threshold
		}
		outputs = append(outputs, output)
	}
	return outputs
}

// NotesField is the name of the column that PredictOptions.Notes adds: "notes", unless a target has that name.
func (m *Model) NotesField() string { return m.engine.Record().Notes }

// Export writes the model, preprocessing included, as "onnx", "c", "go", "python"
// or "js". Name is the C prefix or the Go package; "" gives a default.
func (m *Model) Export(w io.Writer, format, name string) error {
	return export.Write(w, m.engine.Model, format, name)
}
