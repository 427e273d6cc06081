// Package model is what mostnet stores: the transform, the weights and the
// evidence for the choice. It reads and writes the file.
package model

import (
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/table"
)

// Format is the version of the model file that this build writes.
const Format = 2

// A Model is the content of a model file.
type Model struct {
	Format    int                `json:"format"`
	Summary   Summary            `json:"summary"`
	Transform feature.Transform  `json:"transform"`
	Targets   []objective.Target `json:"targets"`
	// Networks all have one shape, with a head per target. The answer is the
	// mean of theirs, taken after each head's function.
	Networks []network.Network `json:"networks"`
	// Typical is each input's mean in training, which explanations compare a row with.
	Typical     []float32   `json:"typical"`
	Diagnostics Diagnostics `json:"diagnostics"`
	Reference   *Reference  `json:"reference,omitempty"` // nil in format 1
	// OutOfFold is the held-out answers, if training was asked for them. They are never stored.
	OutOfFold *table.Table `json:"-"`
}

// Parameters counts every learned number that prediction uses: the networks', the tables' and the intervals'.
func (m *Model) Parameters() int {
	return len(m.Networks)*m.Networks[0].Parameters() + m.Transform.Parameters() + m.IntervalParameters()
}

// A Record names the fields of a prediction, which are the same in predict's
// output, the server's reply and the exports. Fields come in this order: every
// answer, every target's probabilities, then the notes.
type Record struct {
	Answers       []string   // one per target
	Probabilities [][]string // per target, one per class
	Notes         string
	taken         []string
}

// Record returns the names of m's prediction fields. No two are alike.
func (m *Model) Record() *Record {
	record := &Record{}
	for _, target := range m.Targets {
		record.Answers = append(record.Answers, record.Claim(target.Name))
	}
	for _, target := range m.Targets {
		prefix := "probability_"
		if len(m.Targets) > 1 {
			prefix += target.Name + "_"
		}
		var names []string
		for _, class := range target.Classes {
			names = append(names, record.Claim(prefix+class))
		}
		record.Probabilities = append(record.Probabilities, names)
	}
	record.Notes = record.Claim("notes")
	return record
}

// KeyFields names the copies of key columns that go before some fields. One that
// shares a name with a field, as the true target does, is renamed.
func KeyFields(keys, fields []string) []string {
	record, names := &Record{taken: slices.Clone(fields)}, make([]string, len(keys))
	for i, key := range keys {
		if slices.Contains(fields, key) {
			key += "_given"
		}
		names[i] = record.Claim(key)
	}
	return names
}

// Claim reserves a field name, adding underscores until it is new.
func (r *Record) Claim(name string) string {
	for slices.Contains(r.taken, name) {
		name += "_"
	}
	r.taken = append(r.taken, name)
	return name
}
