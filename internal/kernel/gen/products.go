package main

// tileUnits gives a tile at least twelve sums, enough to keep two FMA units
// busy, and still fits AVX2's sixteen registers.
const tileUnits = 6

func product(c *coder) {
	dst, matrix, bias := c.argument("dst"), c.argument("matrix"), c.argument("bias")
	units, srcStride := c.argument("units"), c.argument("srcStride")
	unitStarts := [tileUnits]scalar{1: c.argument("dstStride")}
	for u := 2; u < tileUnits; u++ {
		unitStarts[u] = c.clone(unitStarts[u-1])
		c.addScalar(unitStarts[u], unitStarts[1])
	}
	span := 2
	if c.width() == 4 {
		span = 4
	}

	tile := func(height, firstLane int) {
		sums := make([]vector, height*span)
		for i := range sums {
			sums[i] = c.broadcast(at(bias, i/span))
		}
		src, column := c.argument("src"), c.clone(matrix)
		c.countDown(c.argument("inputs"), 1, func() {
			inputs := make([]vector, span)
			for i := range inputs {
				inputs[i] = c.load(at(src, firstLane+i*c.width()))
			}
			for u := range height {
				weight := c.broadcast(address{base: column, index: unitStarts[u]})
				for i, input := range inputs {
					c.addProduct(sums[u*span+i], weight, input)
				}
			}
			c.advance(src, lanes)
			c.advanceBy(column, srcStride)
		})
		for i, sum := range sums {
			c.store(at(dst, i/span*lanes+firstLane+i%span*c.width()), sum)
		}
	}

	// A tile under four units high waits on its own sums, so 7 and 8 start with 4.
	heights := []int{1: 1, 2, 3, 4, 5, 6, 4, 4}
	var tiles [tileUnits + 1]string
	for height := range tiles {
		tiles[height] = c.newLabel("tile")
	}
	next := c.newLabel("next")
	c.label(next)
	c.jumpIfAtLeast(units, len(heights), tiles[tileUnits])
	c.byCount(units, 0, len(heights)-1, func(n int) { c.jump(tiles[heights[n]]) })
	for height := tileUnits; height > 0; height-- {
		c.label(tiles[height])
		for firstLane := 0; firstLane < lanes; firstLane += span * c.width() {
			tile(height, firstLane)
		}
		c.advance(dst, height*lanes)
		c.advance(bias, height)
		if height > 1 {
			c.advanceBy(matrix, unitStarts[height-1])
		}
		c.advanceBy(matrix, unitStarts[1])
		c.increase(units, -height)
		c.jumpIfAtLeast(units, 1, next)
		c.jump(tiles[0])
	}
	c.label(tiles[0])
}

func productRow(c *coder) {
	dst, matrix, stride := c.argument("dst"), c.argument("matrix"), c.argument("units")
	left := c.clone(stride)
	for units := 4 * chunk; units > 0; units -= chunk {
		c.countDown(left, units, func() {
			sums := make([]vector, units/c.width())
			for i := range sums {
				sums[i] = c.load(at(matrix, i*c.width()))
			}
			src, weights := c.argument("src"), c.clone(matrix)
			c.countDown(c.argument("inputs"), 1, func() {
				c.advanceBy(weights, stride)
				input := c.broadcast(at(src, 0))
				for i, sum := range sums {
					c.addProduct(sum, input, c.operand(at(weights, i*c.width())))
				}
				c.advance(src, 1)
			})
			for i, sum := range sums {
				c.store(at(dst, i*c.width()), sum)
			}
			c.advance(dst, units)
			c.advance(matrix, units)
		})
	}
}

// dots takes a vector's worth of b's features at a time, which stay in the
// cache while all of a passes by.
func dots(c *coder) {
	dst, b, stride := c.argument("dst"), c.argument("b"), c.argument("columns")
	strip := func(columns int) {
		a, out := c.argument("a"), c.clone(dst)
		c.countDown(c.argument("rows"), 1, func() {
			tree := dotTree{coder: c, b: b, columns: columns}
			for lane := 0; lane < lanes; lane += c.width() {
				tree.a = append(tree.a, c.load(at(a, lane)))
			}
			if sums := tree.sum(0, c.width()); columns == c.width() {
				c.store(at(out, 0), sums)
			} else {
				c.storeFirst(at(out, 0), sums, columns)
			}
			c.advance(a, lanes)
			c.advanceBy(out, stride)
		})
	}
	left := c.clone(stride)
	c.countDown(left, c.width(), func() {
		strip(c.width())
		c.advance(dst, c.width())
		c.advance(b, c.width()*lanes)
	})
	c.ifPositive(left, func() { c.byCount(left, 1, c.width()-1, strip) })
}

// A dotTree sums the lanes of several products at once, ending with one total
// in each lane. At every width, lane j meets lane j+16 first, then j+8, and so on.
type dotTree struct {
	*coder
	a       []vector
	b       scalar
	columns int
}

// sum returns the partial sums of count leaves, or 0 if none has a column.
func (t dotTree) sum(firstLeaf, count int) vector {
	if count == 1 {
		// Splitting deals leaves out to the quads in turn.
		quads := t.width() / 4
		if column := firstLeaf%quads*4 + firstLeaf/quads; column < t.columns {
			return t.leaf(column, 0, t.width())
		}
		return 0
	}
	first, second := t.sum(firstLeaf, count/2), t.sum(firstLeaf+count/2, count/2)
	if first == 0 {
		return 0
	}
	if second == 0 {
		second = first
	}
	return t.add(t.split(first, second, t.width()/count))
}

// leaf sums the products in the vectors at lane, lane+step, and so on.
func (t dotTree) leaf(column, lane, step int) vector {
	if step < chunk {
		return t.add(t.leaf(column, lane, 2*step), t.leaf(column, lane+step, 2*step))
	}
	low := t.mul(t.a[lane/t.width()], t.operand(at(t.b, column*lanes+lane)))
	lane += chunk
	return t.addProduct(low, t.a[lane/t.width()], t.operand(at(t.b, column*lanes+lane)))
}

// spin does nothing but independent FMAs, to measure the most that a core can do.
func spin(c *coder) {
	factor, dst := c.floatArgument("factor"), c.argument("sums")
	var sums [2 * tileUnits]vector
	for i := range sums {
		sums[i] = c.zero()
	}
	c.countDown(c.argument("n"), len(sums)*c.width(), func() {
		for _, sum := range sums {
			c.addProduct(sum, factor, factor)
		}
	})
	for i, sum := range sums {
		c.store(at(dst, i*c.width()), sum)
	}
}
