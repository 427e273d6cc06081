package fixedpoint

import (
	"slices"

	"github.com/mostnet/mostnet/internal/network"
)

// The bits of a status, which both C exports return.
const (
	StatusMissing    = 1 // a cell is missing
	StatusOutOfRange = 2 // a number is outside its training range, or a label has no level
)

// A Result is a target's number or class, and its classes' probabilities out of Certain.
type Result struct {
	Value         int32
	Probabilities []int32
}

// Predict answers a row of cells as the C export does.
func (p *Program) Predict(cells []int32) (results []Result, status int) {
	cells = slices.Clone(cells)
	for i, c := range p.Cells {
		switch cell := cells[i]; {
		case c.Unused:
		case cell == Missing || slices.Contains(c.Codes, cell):
			cells[i], status = Missing, status|StatusMissing
		case cell < c.Min || cell > c.Max:
			status |= StatusOutOfRange
		}
	}
	x, y := p.inputs(cells), make([]int32, p.Outputs())
	for _, weights := range p.Members {
		for i, vote := range p.forward(weights, x) {
			y[i] += vote
		}
	}
	for _, a := range p.Answers {
		results = append(results, a.read(y[a.At:a.End()], cells))
	}
	return results, status
}

func (p *Program) inputs(cells []int32) []int32 {
	x := make([]int32, p.Inputs)
	for _, op := range p.Scales {
		if cell := cells[op.Feature]; cell != Missing {
			x[op.At] = op.apply(cell)
		}
	}
	for _, op := range p.Logarithms {
		if cell := cells[op.Feature]; cell != Missing {
			x[op.At] = op.apply(cell)
		}
	}
	for _, op := range p.Waves {
		if cell := cells[op.Feature]; cell != Missing {
			angle := op.Phase + uint32(cell)*op.Step + uint32(high(cell, op.Fine))
			x[op.At], x[op.At+1] = sine(angle), sine(angle+One)
		}
	}
	for _, op := range p.Flags {
		if cells[op.Feature] == Missing {
			x[op.At] = One
		}
	}
	for _, op := range p.OneHots {
		if level := p.Cells[op.Feature].level(cells[op.Feature]); level >= 0 {
			x[op.At+level] = One
		}
	}
	for _, op := range p.Lookups {
		if level := p.Cells[op.Feature].level(cells[op.Feature]); level >= 0 {
			copy(x[op.At:], op.Values[level*op.Width:][:op.Width])
		}
	}
	for _, op := range p.Curves {
		op.apply(cells[op.Feature], x[op.At:])
	}
	return x
}

// level is -1 for a label that has none.
func (c Cell) level(cell int32) int {
	switch {
	case cell == Missing:
		return c.Blank
	case cell < 0 || cell > c.Max:
		return -1
	}
	return int(cell)
}

// Share is a member's share of a committee's probabilities, in Q31, for a committee of at least two.
func (p *Program) Share() int32 { return int32(2 * One / int64(len(p.Members))) }

// forward gives one member's share of each number's sum, and of each probability in Q30.
func (p *Program) forward(weights, values []int32) []int32 {
	for i, layer := range p.Layers() {
		sums := slices.Clone(weights[layer.Biases:][:layer.Units])
		for u := range sums {
			for j, weight := range weights[layer.Weights+u*layer.Inputs:][:layer.Inputs] {
				sums[u] += high(weight, values[j])
			}
			if i < len(p.Hidden) && p.Activation == network.SiLU {
				sums[u] = 2 * high(2*sums[u], logistic(sums[u], p.Points[i]))
			} else if i < len(p.Hidden) {
				sums[u] = logistic(sums[u], p.Points[i])
			}
		}
		values = sums
	}
	for _, a := range p.Answers {
		sums := values[a.At:a.End()]
		switch a.Kind {
		case network.Linear:
			continue
		case network.Logistic:
			sums[0] = logistic(sums[0], a.Point)
		case network.Softmax:
			a.softmax(sums)
		}
		for i := 0; len(p.Members) > 1 && i < len(sums); i++ {
			sums[i] = 2 * high(sums[i], p.Share())
		}
	}
	return values
}
