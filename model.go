package mostnet

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/mirror"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/predict"
)

// A Model is a trained network with its preprocessing and the evidence for its
// choice. It comes from Train, Load or unmarshalling, never changes afterwards,
// and is safe for concurrent use.
type Model struct {
	holder
	engine *predict.Engine
	file   []byte
}

type holder = model.Holder

// Load opens a model from the bytes of its file, as go:embed supplies them. The error is a *ModelError.
func Load(data []byte) (*Model, error) {
	stored, err := model.Parse(data)
	if err != nil {
		return nil, &ModelError{err}
	}
	return &Model{holder: model.Hold(stored), engine: predict.NewEngine(stored), file: bytes.Clone(data)}, nil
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

// MarshalJSON returns the model's file, so that a model can be part of other JSON.
func (m Model) MarshalJSON() ([]byte, error) {
	if m.file == nil {
		return nil, &ModelError{errors.New("the model is empty: it was neither trained nor loaded")}
	}
	return m.Bytes(), nil
}

// UnmarshalJSON is Load, after undoing any indenting of the file.
func (m *Model) UnmarshalJSON(data []byte) error {
	var file bytes.Buffer
	if err := json.Compact(&file, data); err != nil || file.String() == "null" {
		return err
	}
	loaded, err := Load(append(file.Bytes(), '\n'))
	if err == nil {
		*m = *loaded
	}
	return err
}

// Hash returns the SHA-256 of the model's file, in hexadecimal.
func (m *Model) Hash() string {
	sum := sha256.Sum256(m.file)
	return hex.EncodeToString(sum[:])
}

// Summary says what the model is and why it won. Its JSON is that of the show command.
func (m *Model) Summary() Summary { return mirror.To[Summary](m.engine.Summary) }

// StoppedEarly reports whether a deadline or an interruption cut the search short.
func (s *Summary) StoppedEarly() bool { return (&model.Summary{Stopped: s.Stopped}).StoppedEarly() }

// Importance lists the input columns, most important first.
func (m *Model) Importance() []Importance {
	return mirror.To[[]Importance](m.engine.Diagnostics.Importance)
}

// An Input is a column that the model needs.
type Input struct {
	Name     string
	Role     string   // "numeric", "categorical", "date" or "text"
	Unit     string   // what a bare number counts, such as "kg", "%" or table.Clock, if training said
	Levels   []string // a categorical column's values, less those too rare to matter; a text's known words
	Min, Max float64  // any other's range in training; a date counts seconds since 1970 UTC
	Before   string   // if set, a date is used as the days before this other input, and Min and Max count those
}

// Inputs lists the columns that the model needs, in the order that PredictRow takes them.
func (m *Model) Inputs() []Input { return describeInputs(m.engine.Transform) }

// IntervalInputs lists the further columns that Predict needs when it is asked for an interval.
func (m *Model) IntervalInputs() []Input { return describeInputs(m.engine.IntervalColumns()) }

func describeInputs(features feature.Transform) []Input {
	var inputs []Input
	for _, feature := range features {
		input := Input{Name: feature.Column, Role: string(feature.Role)}
		switch {
		case feature.Category != nil:
			input.Levels = slices.Clone(feature.Category.Levels)
		case feature.Words != nil:
			input.Levels = slices.Clone(feature.Words.Words)
		default:
			input.Before = feature.Number.Before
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
