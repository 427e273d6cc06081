package export

import (
	"fmt"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/program"
)

// A plan is a program with the names that an export gives to its parts.
type plan struct {
	*program.Program
	Options
	model       *model.Model
	Columns     []*column // one for each feature
	Targets     []*target
	Description string // of the networks, in a few words
	Notes       string // the name of that field
}

type column struct {
	feature.Feature
	Spellings []label // of a category's labels, or of a text's words
	Snapshot  int     // the column that a date is counted back from, or -1
	Field     string  // its identifier, in a format that needs one
}

type target struct {
	program.Answer
	Key                       string     // the name of its field in a record
	Steps                     []variable // of a number's formula, in source code
	Amount                    string     // the step that gives it
	Bounds                    []*bound   // both or none
	Probabilities             []probability
	Field, ProbabilitiesField string // its identifiers, in a format that needs them
}

// A bound is one end of a number's interval. Its fields are like a target's.
type bound struct{ Side, Key, Field, Amount string }

// A probability is a field of a record, and its value in terms of y. All four
// source languages spell that value alike.
type probability struct{ Key, Value string }

func newPlan(m *model.Model, options Options) (_ *plan, err error) {
	record := m.Record()
	p := &plan{Program: program.Lower(m), Options: options, model: m, Description: describe(m), Notes: record.Notes}
	if options.Interval > 0 {
		if p.Program, err = program.LowerWithIntervals(m, options.Interval); err != nil {
			return nil, fmt.Errorf("ExportOptions.Interval: %w", err)
		}
	}
	p.Committee, p.Places = withAnInput(p.Committee), max(p.Places, 1)
	for _, f := range p.Features {
		c := &column{Feature: f, Spellings: spellings(f), Snapshot: -1}
		if f.Number != nil && f.Number.Before != "" {
			c.Snapshot = p.Features.Index(f.Number.Before)
		}
		p.Columns = append(p.Columns, c)
	}
	for i, answer := range p.Answers {
		t := &target{Answer: answer, Key: record.Answers[i]}
		for class, key := range record.Probabilities[i] {
			t.Probabilities = append(t.Probabilities, probability{key, t.probability(class)})
		}
		if t.Interval != nil {
			t.Bounds = []*bound{{Side: "low", Key: record.Claim(t.Name + "_low")}, {Side: "high", Key: record.Claim(t.Name + "_high")}}
		}
		p.Targets = append(p.Targets, t)
	}
	return p, nil
}

func describe(m *model.Model) string {
	what := "A network"
	if len(m.Networks) > 1 {
		what = fmt.Sprintf("The mean of %d networks", len(m.Networks))
	}
	return fmt.Sprintf("%s with %s, %d parameters in all", what, model.Describe(m.Networks[0].Hidden), m.Parameters())
}

// withAnInput gives networks that have no input one that stays 0, since C, ONNX
// and SQL have no empty vectors.
func withAnInput(c program.Committee) program.Committee {
	if c.Inputs > 0 {
		return c
	}
	c.Inputs = 1
	c.Members = each(c.Members, func(net network.Network) network.Network {
		return network.Network{Shape: c.Shape, Weights: append(make([]float32, c.Layers()[0].Units), net.Weights...)}
	})
	return c
}

// needs lists the readers and functions that several operations share.
type needs struct {
	Number, Date, Boolean, Clock, Before, Codes bool // Codes stand for missing numbers
	Exposure                                    bool
	Category, Tags, Prose                       bool
	Logistic, Softmax, Exp                      bool
}

// needs lets each export leave out the code that this model never runs.
func (p *plan) needs() needs {
	n := needs{Logistic: len(p.Committee.Hidden) > 0}
	for _, c := range p.Columns {
		n.Date, n.Category = n.Date || c.IsDate(), n.Category || c.Category != nil
		if c.Words != nil {
			n.Tags, n.Prose = n.Tags || c.Words.Separators != "", n.Prose || c.Words.Separators == ""
		}
		if c.Number != nil {
			n.Before, n.Codes = n.Before || c.Snapshot >= 0, n.Codes || c.Number.MissingCodes != nil
			n.Number, n.Boolean, n.Clock = true, n.Boolean || c.Number.Boolean, n.Clock || c.IsClock()
		}
	}
	for _, t := range p.Targets {
		n.Logistic = n.Logistic || t.Kind == network.Logistic
		n.Exposure = n.Exposure || t.Exposed != nil
		n.Exp = n.Exp || t.Link == objective.LogLink || t.Interval != nil && t.Spread != nil
		n.Softmax = n.Softmax || t.Kind == network.Softmax
	}
	return n
}

// Text reports a column of words.
func (n needs) Text() bool { return n.Tags || n.Prose }

// Strings reports a column whose cells are looked up.
func (n needs) Strings() bool { return n.Category || n.Text() }

// Math reports whether the code needs its language's mathematical library.
func (n needs) Math() bool { return n.Number || n.Logistic || n.Softmax || n.Exp }

// IsDate reports whether the column's numbers are seconds since 1970.
func (c *column) IsDate() bool { return c.Role == feature.Date }

func (t *target) probability(class int) string {
	switch {
	case t.Kind == network.Softmax:
		return fmt.Sprintf("y[%d]", t.At+class)
	case class == 0:
		return fmt.Sprintf("1 - y[%d]", t.At)
	}
	return fmt.Sprintf("y[%d]", t.At)
}

// Negative is the class, of two, that the threshold does not apply to.
func (t *target) Negative() int { return 1 - t.Positive }

// Chance is the probability that the threshold applies to, in terms of y.
func (t *target) Chance() string { return t.probability(t.Positive) }
