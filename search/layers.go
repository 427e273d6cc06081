package search

import (
	"cmp"
	"slices"
)

// An Operator changes a perceptron's hidden layers.
type Operator string

// The operators of the MOST papers. Those that change units apply to each layer in turn.
const (
	RemoveN     Operator = "remove-n"     // halves a layer, rounding down
	Remove1     Operator = "remove-1"     // removes a unit, and the layer with its last unit
	Add1        Operator = "add-1"        // adds a unit; without AddLayer, it also makes the first
	AddN        Operator = "add-n"        // widens a layer by half, rounding down
	AddLayer    Operator = "add-layer"    // adds a layer before the output, at each of the sizes H1–H4
	RemoveLayer Operator = "remove-layer" // drops the last hidden layer
)

// Operators lists the operators.
func Operators() []Operator { return []Operator{RemoveN, Remove1, Add1, AddN, AddLayer, RemoveLayer} }

// A Measure says what makes one perceptron simpler than another.
type Measure string

// The measures.
const (
	ByUnits       Measure = "units"       // hidden layers first, then hidden units
	ByConnections Measure = "connections" // weights and biases, so a narrow hidden layer can be simpler than none
)

// DefaultMaxUnits is the widest layer in the 2009 paper.
const DefaultMaxUnits = 50

// A Space is the perceptrons that a search may visit. A state is the widths of
// the hidden layers, input side first; with none it is the linear perceptron.
type Space struct {
	Inputs  int
	Outputs int // 1 for regression, or the number of classes

	MaxUnits  int // in a layer; 0 means DefaultMaxUnits
	MaxLayers int // 0 means 1, or the strategy's own limit

	Measure Measure // "" means ByUnits, or ByConnections for the 2003 search

	// Operators replaces a strategy's own set; nil keeps it.
	Operators []Operator

	// Allow, if set, rules out the states for which it is false.
	Allow func(hidden []int) bool
}

func (s Space) maxUnits() int { return cmp.Or(s.MaxUnits, DefaultMaxUnits) }

// Contains reports whether a state is within the space's limits.
func (s Space) Contains(hidden []int) bool {
	outOfRange := func(units int) bool { return units < 1 || units > s.maxUnits() }
	return len(hidden) <= cmp.Or(s.MaxLayers, 1) && !slices.ContainsFunc(hidden, outOfRange) && (s.Allow == nil || s.Allow(hidden))
}

// Connections counts a state's weights and biases.
func (s Space) Connections(hidden []int) int {
	connections, inputs := 0, s.Inputs
	for _, units := range hidden {
		connections += (inputs + 1) * units
		inputs = units
	}
	return connections + (inputs+1)*s.Outputs
}

// Complexity orders states for Settings. Ties on the chosen measure go to the
// other, and then to the widths.
func (s Space) Complexity(a, b []int) int {
	size, connections := compareSize(a, b), cmp.Compare(s.Connections(a), s.Connections(b))
	if s.Measure == ByConnections {
		return cmp.Or(connections, size, slices.Compare(a, b))
	}
	return cmp.Or(size, connections, slices.Compare(a, b))
}

func compareSize(a, b []int) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(Units(a), Units(b)))
}

// Units counts a state's hidden units.
func Units(hidden []int) int {
	units := 0
	for _, width := range hidden {
		units += width
	}
	return units
}

// Neighbours applies the operators, in the order given, and returns the distinct
// results that are in the space. A layer that grows too wide is cut to MaxUnits.
func (s Space) Neighbours(from []int, operators ...Operator) [][]int {
	var states [][]int
	for _, operator := range operators {
		switch {
		case operator == AddLayer:
			for _, units := range layerSizes(s.Outputs, s.feeding(from, len(from))) {
				states = append(states, append(slices.Clone(from), units))
			}
		case operator == RemoveLayer:
			states = append(states, slices.Clone(from[:max(len(from)-1, 0)]))
		case operator == Add1 && len(from) == 0 && !slices.Contains(operators, AddLayer):
			states = append(states, []int{1})
		default:
			states = append(states, resizeEach(from, operator)...)
		}
	}
	return s.admit(from, states, 0)
}

// feeding is the width of whatever feeds the given layer.
func (s Space) feeding(hidden []int, layer int) int {
	if layer == 0 {
		return s.Inputs
	}
	return hidden[layer-1]
}

// layerSizes is H1 to H4 for a new layer, ascending. The authors' code rounds
// the average up, and their counts of states visited depend on it.
func layerSizes(upper, lower int) []int {
	sizes := []int{upper, 2 * upper, (upper + lower + 1) / 2, (upper + lower + 1) / 4}
	slices.Sort(sizes)
	return sizes
}

// resizeEach applies a unit operator to one layer at a time.
func resizeEach(from []int, operator Operator) [][]int {
	var states [][]int
	for layer, units := range from {
		state := slices.Clone(from)
		switch operator {
		case RemoveN:
			state[layer] = units / 2
		case Remove1:
			state[layer] = units - 1
		case Add1:
			state[layer] = units + 1
		case AddN:
			state[layer] = units + units/2
		case AddLayer, RemoveLayer:
		}
		states = append(states, state)
	}
	return states
}

// admit clamps widths, drops empty layers, and keeps the distinct new states in the space.
func (s Space) admit(from []int, states [][]int, minUnits int) [][]int {
	var admitted [][]int
	for _, proposed := range states {
		state := []int{}
		for _, units := range proposed {
			if units = min(max(units, minUnits), s.maxUnits()); units > 0 {
				state = append(state, units)
			}
		}
		same := func(other []int) bool { return slices.Equal(state, other) }
		if s.Contains(state) && !same(from) && !slices.ContainsFunc(admitted, same) {
			admitted = append(admitted, state)
		}
	}
	return admitted
}
