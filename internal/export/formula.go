package export

import (
	"math"
	"strconv"

	"github.com/mostnet/mostnet/internal/objective"
)

// This file says once, for every format, how a number follows from the outputs.

// An arithmetic spells a formula's parts in one format. Its operators have
// ONNX's names: Add, Sub, Mul, Min, Max and Exp.
type arithmetic struct {
	constant func(x float64) string
	output   func(at int) string
	cell     func(feature int, blank float64) string // a number, with a stand-in for a missing one
	apply    func(operator string, operands ...string) string
	// keep is told of a value that is used again, and may return a name for it.
	keep func(value string) string
}

// amount mirrors [objective.Target.Value] and [program.Exposure.Times].
func (a arithmetic) amount(t *target) string {
	y := a.output(t.At)
	var value string
	if t.Link == objective.LogLink {
		value = a.apply("Mul", a.constant(t.Scale), a.apply("Exp", a.apply("Min", y, a.constant(math.Log(t.Ceiling)-math.Log(t.Scale)))))
	} else {
		value = a.apply("Add", a.constant(t.Center), a.apply("Mul", a.constant(t.Scale), y))
		if t.NonNegative {
			value = a.apply("Max", value, a.constant(0))
		}
	}
	if e := t.Exposed; e != nil {
		value = a.apply("Mul", value, a.apply("Max", a.cell(e.Feature, e.Blank), a.constant(0)))
	}
	return a.keep(value)
}

// spelt applies operators by their formats. Only a sum or a difference needs brackets.
func spelt(formats map[string]string) func(string, ...string) string {
	return func(operator string, operands ...string) string {
		format, known := formats[operator]
		if !known {
			format = map[string]string{"Add": "($1 + $2)", "Sub": "($1 - $2)", "Mul": "$1 * $2"}[operator]
		}
		return fillIn(format, operands...)
	}
}

// A variable is one step of a formula in source code.
type variable struct{ Name, Value string }

// A sourceArithmetic is what a source language's arithmetic is made from.
type sourceArithmetic struct {
	constant func(float64) string
	cell     func(feature int, blank string) string
	// formats has Min, Max and Exp, and Output for the output numbered $1.
	formats map[string]string
}

// setFormula writes a numeric target's Steps, and the names of their results.
func (t *target) setFormula(s sourceArithmetic) {
	a := arithmetic{
		constant: s.constant, apply: spelt(s.formats),
		output: func(at int) string { return fillIn(s.formats["Output"], strconv.Itoa(at)) },
		cell:   func(feature int, blank float64) string { return s.cell(feature, s.constant(blank)) },
		keep: func(value string) string {
			t.Steps = append(t.Steps, variable{"number" + strconv.Itoa(t.At) + "_" + strconv.Itoa(len(t.Steps)), value})
			return t.Steps[len(t.Steps)-1].Name
		},
	}
	t.Amount = a.amount(t)
}

// setFormulas is for the languages that hold the row's cells in an array of doubles.
// Their formats also have Present, for the cell $1 or else $2.
func (p *plan) setFormulas(formats map[string]string) {
	s := sourceArithmetic{
		constant: func(x float64) string { return decimal(x, 64) },
		cell: func(feature int, blank string) string {
			return fillIn(formats["Present"], "cells["+strconv.Itoa(feature)+"]", blank)
		},
		formats: formats,
	}
	for _, t := range p.Targets {
		if t.Classes == nil {
			t.setFormula(s)
		}
	}
}
