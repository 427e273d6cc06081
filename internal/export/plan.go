package export

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
)

// A plan is the one description of a model that every format is written from.
// Exported code fills the network inputs x column by column, runs each network
// to its outputs y, applies each target's head, averages, and reads the answers.
type plan struct {
	network.Shape
	Name     string
	Columns  []*column
	Targets  []*target
	Networks [][]layer
	Notes    string // the name of that field
}

// A column is a feature and its place in x.
type column struct {
	feature.Feature
	At        int
	Spellings []label // of a category
	Field     string  // its identifier, in a format that needs one
}

// A target is a predicted column and its place in y.
type target struct {
	objective.Target
	network.Head
	At                        int
	Answer                    string // the name of that field in a record
	Probabilities             []probability
	Field, ProbabilitiesField string // its identifiers, in a format that needs them
}

// A probability is a field of a record, and its value in terms of y. All four
// source languages spell that value alike.
type probability struct{ Field, Value string }

// A layer is a layer of one network, with the weights of each unit in a row.
type layer struct {
	network.Layer
	Rows [][]float32
	Bias []float32
}

func newPlan(m *model.Model, name string) *plan {
	record := m.Record()
	p := &plan{Shape: m.Networks[0].Shape, Name: name, Notes: record.Notes}
	at := 0
	for _, feature := range m.Transform {
		c := &column{Feature: feature, At: at}
		if feature.Category != nil {
			c.Spellings = spellings(feature.Category)
		}
		p.Columns, at = append(p.Columns, c), at+feature.Width()
	}
	at = 0
	for i, stored := range m.Targets {
		t := &target{Target: stored, Head: p.Heads[i], At: at, Answer: record.Answers[i]}
		for class, field := range record.Probabilities[i] {
			t.Probabilities = append(t.Probabilities, probability{field, t.probability(class)})
		}
		p.Targets, at = append(p.Targets, t), at+t.Size
	}
	for _, net := range m.Networks {
		p.Networks = append(p.Networks, splitLayers(net))
	}
	return p
}

func splitLayers(net network.Network) []layer {
	var layers []layer
	for _, l := range net.Layers() {
		rows := slices.Collect(slices.Chunk(net.Weights[l.Weights:l.Biases], l.Inputs))
		layers = append(layers, layer{Layer: l, Rows: rows, Bias: net.Weights[l.Biases:][:l.Units]})
	}
	return layers
}

// Description says in a few words what the networks are.
func (p *plan) Description() string {
	what := "A network"
	if len(p.Networks) > 1 {
		what = fmt.Sprintf("The mean of %d networks", len(p.Networks))
	}
	return fmt.Sprintf("%s with %s, %d parameters in all", what, model.Describe(p.Hidden), len(p.Networks)*p.Parameters())
}

// needs lists the parts of the exported code that a model uses.
type needs struct {
	Numeric, Date, Category bool // by the columns' roles
	Number                  bool // Numeric or Date
	Bend, Log, Periods      bool
	Boolean, Clock          bool // among the numbers
	Logistic, Softmax       bool
	Committee               bool
}

// Needs lets each export leave out the code that this model never runs.
func (p *plan) Needs() needs {
	n := needs{Logistic: len(p.Hidden) > 0, Committee: len(p.Networks) > 1}
	for _, c := range p.Columns {
		n.Numeric = n.Numeric || c.Role == feature.Numeric
		n.Date = n.Date || c.IsDate()
		n.Category = n.Category || c.Category != nil
		if c.Number != nil {
			n.Number = true
			n.Bend = n.Bend || c.Number.Bend != 0
			n.Log = n.Log || c.Number.Log != 0
			n.Boolean, n.Clock = n.Boolean || c.Number.Boolean, n.Clock || c.IsClock()
			n.Periods = n.Periods || len(c.Number.Periods) > 0
		}
	}
	for _, t := range p.Targets {
		n.Logistic = n.Logistic || t.Kind == network.Logistic
		n.Softmax = n.Softmax || t.Kind == network.Softmax
	}
	return n
}

// Math reports whether the code needs its language's mathematical library.
func (n needs) Math() bool { return n.Number || n.Logistic || n.Softmax }

// IsDate reports whether the column's numbers are seconds since 1970.
func (c *column) IsDate() bool { return c.Role == feature.Date }

// UnitNote is what a comment on the column's field says of its unit, before which it has a comma.
func (c *column) UnitNote() string {
	switch {
	case c.Number == nil || c.Number.Unit == "":
		return ""
	case c.IsClock():
		return ", in seconds"
	}
	return ", in " + quoteJavaScript(c.Number.Unit)
}

// Origin and Divisor put both forms of a number as (x-Origin)/Divisor, which is
// then bent, or has its logarithm taken and divided by the scale.
func (c *column) Origin() float64 {
	if c.Number.Log > 0 {
		return -c.Number.Log
	}
	return c.Number.Center
}

func (c *column) Divisor() float64 {
	if c.Number.Log > 0 {
		return c.Number.Center + c.Number.Log
	}
	return c.Number.Scale
}

// WaveAt is the place in x of the sine of a period, which its cosine follows.
func (c *column) WaveAt(period int) int {
	if c.Number.NoValue {
		return c.At + 2*period
	}
	return c.At + 2*period + 1
}

// FlagAt is the place in x of the flag for a missing number.
func (c *column) FlagAt() int { return c.At + c.Width() - 1 }

func (t *target) probability(class int) string {
	switch {
	case t.Kind == network.Softmax:
		return fmt.Sprintf("y[%d]", t.At+class)
	case class == 0:
		return fmt.Sprintf("1 - y[%d]", t.At)
	}
	return fmt.Sprintf("y[%d]", t.At)
}

// End is where the target's outputs end in y.
func (t *target) End() int { return t.At + t.Size }

// Negative is the class, of two, that the threshold does not apply to.
func (t *target) Negative() int { return 1 - t.Positive }

// Chance is the probability that the threshold applies to, in terms of y.
func (t *target) Chance() string { return t.probability(t.Positive) }

// Example is a typical cell of the column, for the call that heads each source file.
func (c *column) Example() string {
	switch {
	case c.Category != nil:
		return c.Category.Levels[len(c.Category.Levels)-1]
	case c.IsDate():
		return time.Unix(int64(c.Number.Max), 0).UTC().Format(time.DateOnly)
	}
	return strconv.FormatFloat(c.Number.Max, 'g', -1, 64)
}
