package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/program"
)

// renderONNX uses the oldest operator set that can express the model, so that
// the most runtimes load it.
func renderONNX(p *plan) ([]byte, error) {
	if len(p.Sums) > 0 {
		return nil, fmt.Errorf("ONNX has no operator that cuts text into words, as column %q needs; choose another format, "+
			"or train again with that column in Columns.Ignore", p.Columns[p.Sums[0].Feature].Column)
	}
	version := onnxVersion{operators: 13, format: 7}
	if p.needs().Category {
		version = onnxVersion{operators: 20, format: 9} // for RegexFullMatch
	}
	g := &graph{names: nameSet{}}
	nameTensors(p, g.names)
	x := encodeColumns(g, p)
	perTarget := make([][]string, len(p.Targets))
	for _, layers := range p.Committee.Weights() {
		for i, head := range forward(g, p, layers, x) {
			perTarget[i] = append(perTarget[i], head)
		}
	}
	for i, t := range p.Targets {
		y := perTarget[i][0]
		if len(perTarget[i]) > 1 {
			y = g.apply("Mean", perTarget[i]...)
		}
		if t.Kind == network.Linear {
			answerNumber(p, x, t, y)
		} else {
			answerClass(g, t, y)
		}
	}
	properties, err := onnxMetadata(p)
	return g.model(p.Name, p.Description, version, properties), err
}

// nameTensors names the inputs and then the outputs, so that a column keeps its
// name where the two collide.
func nameTensors(p *plan, names nameSet) {
	// Runtimes take names as C strings, and an empty one means "no tensor".
	usable := func(name string) string { return cmp.Or(strings.ReplaceAll(name, "\x00", "_"), "_") }
	for _, renamed := range []bool{false, true} {
		for _, c := range p.Columns {
			if (c.Column != usable(c.Column)) == renamed {
				c.Field = names.claim(usable(c.Column))
			}
		}
	}
	if only := p.Targets[0]; len(p.Targets) == 1 && only.Kind != network.Linear {
		only.Field, only.ProbabilitiesField = names.claim("label"), names.claim("probabilities")
		return
	}
	for _, t := range p.Targets {
		t.Field = names.claim(usable(t.Name))
	}
	for _, t := range p.Targets {
		t.ProbabilitiesField = names.claim(t.Field + "_probabilities")
		for _, b := range t.Bounds {
			b.Field = names.claim(usable(b.Key))
		}
	}
}

// forward runs one network, and returns each target's outputs after its head.
func forward(g *graph, p *plan, layers []program.Layer, x *onnxInputs) []string {
	dense := func(input string, rows [][]float32, bias []float32) string {
		return g.applyWith("Gemm", integerAttribute("transB", 1),
			input, g.floats(slices.Concat(rows...), len(rows), len(rows[0])), g.floats(bias))
	}
	current, rows := x.tensor, x.reorder(layers[0].Rows)
	for i := range p.Committee.Hidden {
		sum := dense(current, rows, layers[i].Bias)
		current = g.apply("Sigmoid", sum)
		if p.Committee.Activation == network.SiLU {
			current = g.apply("Mul", sum, current)
		}
		rows = layers[i+1].Rows
	}
	var heads []string
	for _, t := range p.Targets {
		head := dense(current, rows[t.At:t.End()], layers[len(p.Committee.Hidden)].Bias[t.At:t.End()])
		switch t.Kind {
		case network.Logistic:
			head = g.apply("Sigmoid", head)
		case network.Softmax:
			head = g.apply("Softmax", head)
		}
		heads = append(heads, head)
	}
	return heads
}

func answerNumber(p *plan, x *onnxInputs, t *target, y string) {
	a := arithmetic{
		constant: func(value float64) string { return x.doubles(value) },
		output:   func(int) string { return x.cast(y, onnxDouble) },
		cell: func(feature int, blank float64) string {
			return x.apply("Where", x.isFinite(x.cells[feature]), x.cells[feature], x.doubles(blank))
		},
		sum: func(places []int) string {
			return x.cast(x.apply("MatMul", x.tensor, x.floats(x.reorder([][]float32{p.ones(places)})[0], len(x.places), 1)), onnxDouble)
		},
		apply: x.apply,
		keep:  func(value string) string { return value },
	}
	give := func(field, value string) {
		x.node(field, "Identity", []string{value})
		x.declare(graphOutput, field, onnxDouble, 1)
	}
	give(t.Field, a.amount(t))
	if t.Interval != nil {
		for i, bound := range a.bounds(t, t.Field) {
			give(t.Bounds[i].Field, bound)
		}
	}
}

func answerClass(g *graph, t *target, y string) {
	parts, classes := []string{y}, t.Classes
	var class string
	if t.Kind == network.Softmax {
		class = g.node(g.newName("ArgMax"), "ArgMax", parts, integerAttribute("axis", 1), integerAttribute("keepdims", 0))
	} else {
		parts = []string{g.apply("Sub", g.floats([]float32{1}), y), y}
		below := g.apply("Less", g.cast(parts[t.Positive], onnxDouble), g.doubles(t.Threshold))
		class = g.apply("Squeeze", g.cast(below, onnxInt64), g.integers(1))
		classes = []string{t.Classes[t.Positive], t.Classes[t.Negative()]}
	}
	g.node(t.Field, "Gather", []string{g.texts(classes), class})
	g.declare(graphOutput, t.Field, onnxString)
	g.node(t.ProbabilitiesField, "Concat", parts, integerAttribute("axis", 1))
	g.declare(graphOutput, t.ProbabilitiesField, onnxFloat, len(t.Classes))
}

func (g *graph) cast(input string, to elementType) string {
	return g.applyWith("Cast", integerAttribute("to", int(to)), input)
}

// sideBySide joins tensors of shape [N, any].
func (g *graph) sideBySide(inputs ...string) string {
	if len(inputs) == 1 {
		return inputs[0]
	}
	return g.applyWith("Concat", integerAttribute("axis", 1), inputs...)
}
