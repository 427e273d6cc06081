package main

// transposeQuads transposes the 4×4 matrix in each quad of four vectors.
func (c *coder) transposeQuads(v [4]vector) [4]vector {
	even01, odd01 := c.split(v[0], v[1], 1)
	even23, odd23 := c.split(v[2], v[3], 1)
	v[0], v[2] = c.split(even01, even23, 1)
	v[1], v[3] = c.split(odd01, odd23, 1)
	return v
}

// eachQuad walks rows and a block together, four features at a time, for each
// vector of lanes. The last four overlap the ones before rather than overrun.
func (c *coder) eachQuad(rowsName, blockName string, body func(rows, block scalar, firstLane int)) {
	for firstLane := 0; firstLane < lanes; firstLane += c.width() {
		rows, block, left := c.argument(rowsName), c.argument(blockName), c.argument("width")
		again, done := c.newLabel("again"), c.newLabel("done")
		move := func(features int) {
			c.advance(rows, features)
			c.advance(block, features*lanes)
			c.increase(left, -features)
		}
		c.label(again)
		body(rows, block, firstLane)
		move(4)
		c.jumpIfAtLeast(left, 4, again)
		c.jumpIfBelow(left, 1, done)
		c.byCount(left, 1, 3, func(n int) { move(n - 4) })
		c.jump(again)
		c.label(done)
	}
}

func gather(c *coder) {
	chosen, width := c.argument("rows"), c.argument("width")
	c.eachQuad("x", "dst", func(x, block scalar, firstLane int) {
		rows := [4]vector{c.newVector(), c.newVector(), c.newVector(), c.newVector()}
		for lane := range c.width() {
			start := c.loadInt32(chosen, firstLane+lane)
			c.mulScalar(start, width)
			c.loadQuad(rows[lane%4], lane/4, address{base: x, index: start})
		}
		for f, feature := range c.transposeQuads(rows) {
			c.store(at(block, f*lanes+firstLane), feature)
		}
	})
}

func scatter(c *coder) {
	width := c.argument("width")
	c.eachQuad("dst", "src", func(dst, block scalar, firstLane int) {
		var features [4]vector
		for f := range features {
			features[f] = c.load(at(block, f*lanes+firstLane))
		}
		rows, start := c.transposeQuads(features), c.number(firstLane)
		c.mulScalar(start, width)
		for lane := range c.width() {
			c.storeQuad(address{base: dst, index: start}, rows[lane%4], lane/4)
			c.addScalar(start, width)
		}
	})
}

func prefetch(c *coder) {
	const cacheLine = 16
	x, rows, width := c.argument("x"), c.argument("rows"), c.argument("width")
	c.countDown(c.number(lanes), 1, func() {
		start, row := c.loadInt32(rows, 0), c.clone(x)
		c.mulScalar(start, width)
		c.advanceBy(row, start)
		c.prefetch(address{base: row, index: width, offset: -1})
		left := c.clone(width)
		c.increase(left, cacheLine-2)
		c.countDown(left, cacheLine, func() {
			c.prefetch(at(row, 0))
			c.advance(row, cacheLine)
		})
		c.advance(rows, 1)
	})
}
