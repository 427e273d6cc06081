package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/kernel"
)

// A cholesky is an upper triangle U with UᵀU = A + ridge·I. Factorising is a
// large part of a step, and this one does most of it in the Gram kernel, which gonum's cannot.
type cholesky struct {
	size, width int // the rows in use, and the padded length of each
	upper       []float64
}

// factorise reports whether the matrix, of which it reads the upper triangle, is positive definite with the ridge.
func (c *cholesky) factorise(matrix []float64, ridge float64) bool {
	clear(c.upper)
	for i := range c.size {
		first := i - i%kernel.Strip
		if i == first {
			kernel.Gram(c.upper, c.upper[:first*c.width], c.width, first)
		}
		row := c.from(i, i)
		floats.SubTo(row, matrix[i*c.width+i:][:len(row)], row)
		row[0] += ridge
		for k := first; k < i; k++ {
			above := c.from(k, i)
			floats.AddScaled(row, -above[0], above)
		}
		if !(row[0] > 0) {
			return false
		}
		floats.Scale(1/math.Sqrt(row[0]), row)
	}
	return true
}

// from is a row of U from a column onwards.
func (c *cholesky) from(row, column int) []float64 {
	return c.upper[row*c.width:][column:c.size]
}

// solve replaces b by x, where UᵀUx = b.
func (c *cholesky) solve(b []float64) {
	for i := range c.size {
		row := c.from(i, i)
		b[i] /= row[0]
		floats.AddScaled(b[i+1:], -b[i], row[1:])
	}
	for i := c.size - 1; i >= 0; i-- {
		row := c.from(i, i)
		b[i] = (b[i] - floats.Dot(row[1:], b[i+1:])) / row[0]
	}
}
