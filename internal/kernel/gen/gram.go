package main

// gramStrip is kernel.Strip: the rows of sums that one call fills, and the columns in a tile.
const gramStrip = 8

// gram sums each product in the order of the rows, whatever the vector's width.
func gram(c *coder) {
	dst, right, stride := c.argument("dst"), c.argument("matrix"), c.argument("width")
	c.addScalar(stride, stride) // a float64 takes two places
	span, height := 2*gramStrip/c.width(), gramStrip
	if span > 1 {
		height /= 2
	}
	eachSum := func(top scalar, visit func(i int, a address)) {
		for u := range height {
			for i := range span {
				visit(u*span+i, at(top, i*c.width()))
			}
			c.advanceBy(top, stride)
		}
	}
	c.countDown(c.argument("columns"), gramStrip, func() {
		loaded, stored := c.clone(dst), c.clone(dst)
		for first := 0; first < gramStrip; first += height {
			sums := make([]vector, height*span)
			eachSum(loaded, func(i int, a address) { sums[i] = c.load(a) })
			factors, row := c.argument("matrix"), c.clone(right)
			c.countDown(c.argument("rows"), 1, func() {
				values := make([]vector, span)
				for i := range values {
					values[i] = c.load(at(row, i*c.width()))
				}
				for u := range height {
					factor := c.broadcastWide(at(factors, 2*(first+u)))
					for i, value := range values {
						c.applyWide(opAddProduct, sums[u*span+i], factor, value)
					}
				}
				c.advanceBy(factors, stride)
				c.advanceBy(row, stride)
			})
			eachSum(stored, func(i int, a address) { c.store(a, sums[i]) })
		}
		c.advance(dst, 2*gramStrip)
		c.advance(right, 2*gramStrip)
	})
}
