package network

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/kernel"
)

// LeastSquares is a network of Linear heads on some rows, as a second-order
// method sees it: a vector of residuals r and its Jacobian J by the weights.
// Residuals are scaled so that their squares sum to the weighted mean squared
// error. It belongs to one goroutine.
type LeastSquares struct {
	pass       pass
	blocks     []block
	parameters int

	slopes, byRow []float32 // a block of J, and the same row after row
	wide          []float64 // byRow in float64
}

// A block is rows that have been gathered once, to be used at every step.
type block struct {
	inputs, targets []float32
	scales          []float32 // of each lane's residuals; 0 in a spare lane
}

// NewLeastSquares copies the given rows of data, of which there is at least one.
func NewLeastSquares(shape Shape, data *Data, rows []int32) *LeastSquares {
	q := &LeastSquares{pass: newPass(shape, false), parameters: shape.Parameters()}
	total := math.SmallestNonzeroFloat64
	for _, row := range rows {
		total += data.Weight(row) * float64(len(shape.Heads))
	}
	memory := arena(kernel.Aligned((len(rows) + lanes) * (shape.Inputs + len(shape.Heads) + 1)))
	for chunk := range slices.Chunk(rows, lanes) {
		b := block{memory.take(shape.Inputs * lanes), memory.take(len(shape.Heads) * lanes), memory.take(lanes)}
		var chosen [lanes]int32
		for lane := range chosen {
			chosen[lane] = chunk[lane%len(chunk)]
		}
		kernel.Gather(b.inputs, data.X, &chosen)
		kernel.Gather(b.targets, data.Y, &chosen)
		for lane, row := range chunk {
			b.scales[lane] = float32(math.Sqrt(data.Weight(row) / total))
		}
		q.blocks = append(q.blocks, b)
	}
	return q
}

// NewResiduals returns room for r.
func (q *LeastSquares) NewResiduals() []float32 {
	return kernel.Aligned(len(q.blocks) * len(q.pass.targets))
}

func (q *LeastSquares) forward(b block, weights []float32) []float32 {
	q.pass.stages[0].inputs, q.pass.targets, q.pass.shares = b.inputs, b.targets, b.scales
	return q.pass.forward(weights)
}

// Residuals fills dst with r at these weights, and returns the mean squared error.
func (q *LeastSquares) Residuals(dst, weights []float32) float64 {
	var total float64
	var square [1]float32
	rest := arena(dst)
	for _, b := range q.blocks {
		outputs := q.forward(b, weights)
		q.pass.subtractTargets(outputs)
		copy(rest.take(len(outputs)), outputs)
		for head := range slices.Chunk(outputs, lanes) {
			kernel.Dots(square[:], head, head)
			total += float64(square[0])
		}
	}
	return total
}

// Gradient fills dst with Jᵀr, where J is taken at these weights and r need not be.
func (q *LeastSquares) Gradient(dst []float64, weights, residuals []float32) {
	// Sums over a few blocks stay in float32, which spares most of the conversions.
	const blocksAtOnce = 16
	size := kernel.Pad(q.parameters)
	sums, terms, rest := make([]float32, size), make([]float32, size), arena(residuals)
	clear(dst)
	for blocks := range slices.Chunk(q.blocks, blocksAtOnce) {
		clear(sums)
		for _, b := range blocks {
			deltas := q.forward(b, weights)
			copy(deltas, rest.take(len(deltas)))
			for head := range slices.Chunk(deltas, lanes) {
				kernel.Multiply(head, b.scales)
			}
			q.pass.backward(weights)
			q.pass.sumLanes(terms)
			kernel.Add(sums, terms)
		}
		for i, sum := range sums[:q.parameters] {
			dst[i] += float64(sum)
		}
	}
}

// GramWidth is the side of the square that Gram fills: the parameters, padded.
func (q *LeastSquares) GramWidth() int {
	return (q.parameters + kernel.Strip - 1) / kernel.Strip * kernel.Strip
}

// Gram fills the upper triangle of dst with JᵀJ. J is float32, but its products
// are summed in float64: the matrix's condition is the square of J's.
func (q *LeastSquares) Gram(dst []float64, weights []float32) {
	width := q.GramWidth()
	if q.slopes == nil {
		q.slopes, q.byRow, q.wide = kernel.Aligned(width*lanes), kernel.Aligned(width*lanes), kernel.AlignedWide(width*lanes)
	}
	clear(dst)
	for _, b := range q.blocks {
		deltas := q.forward(b, weights)
		for head := range q.pass.heads {
			clear(deltas)
			copy(deltas[head*lanes:], b.scales)
			q.pass.backward(weights)
			q.pass.laneSlopes(q.slopes)
			kernel.Scatter(q.byRow, q.slopes)
			kernel.Widen(q.wide, q.byRow)
			for first := 0; first < width; first += kernel.Strip {
				kernel.Gram(dst, q.wide, width, first)
			}
		}
	}
}

// laneSlopes is sumLanes without the sums: it fills a block that has a feature for each weight.
func (p *pass) laneSlopes(dst []float32) {
	for i := range p.stages {
		s := &p.stages[i]
		for unit := range s.Units {
			slopes := dst[(s.Weights+unit*s.Inputs)*lanes:][:len(s.inputs)]
			for filled := copy(slopes, s.deltas[unit*lanes:][:lanes]); filled < len(slopes); {
				filled += copy(slopes[filled:], slopes[:filled])
			}
			kernel.Multiply(slopes, s.inputs)
		}
		copy(dst[s.Biases*lanes:], s.deltas)
	}
}
