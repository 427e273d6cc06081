package main

// The fields of a kernel.Table, in words.
const (
	tableStart = iota
	tableWidth
	tableLast
	tableWords
)

// eachTable runs body for each vector of lanes of each table. It moves the
// pointer into the block of the tables' values on by each table's width.
func (c *coder) eachTable(blockName string, body func(table, block scalar, position vector, firstLane int)) {
	table, positions, block := c.argument("tables"), c.argument("positions"), c.argument(blockName)
	c.countDown(c.argument("count"), 1, func() {
		for firstLane := 0; firstLane < lanes; firstLane += c.width() {
			body(table, block, c.load(at(positions, firstLane)), firstLane)
		}
		features := c.loadInt32(table, tableWidth)
		c.mulScalar(features, c.number(lanes))
		c.advanceBy(block, features)
		c.advance(positions, lanes)
		c.advance(table, tableWords)
	})
}

// nearestRow gives the row nearest to each position, as wholeRounder plus the
// row. Whatever the position, even NaN, it is a row of the table.
func (c *coder) nearestRow(table scalar, position vector) vector {
	bits := c.compute(opAndBits, c.add(position, c.constant("wholeRounder")), c.constant("rowBits"))
	return c.compute(opMin, c.compute(opSubBits, bits, c.constant("minusRounderBits")), c.broadcast(at(table, tableLast)))
}

// segment gives the knot below each position as an integer, and the fraction of the way to the next.
func (c *coder) segment(table scalar, position vector) (knot, fraction vector) {
	rounded := c.nearestRow(table, c.sub(position, c.constant("half")))
	return c.compute(opAndBits, rounded, c.constant("rowBits")), c.sub(position, c.sub(rounded, c.constant("wholeRounder")))
}

// eachLane visits the quad of a table that each lane's offset names, in the order of the lanes.
func (c *coder) eachLane(table scalar, valuesName string, offsets vector, visit func(lane int, quad address)) {
	scratch, values := c.argument("scratch"), c.argument(valuesName)
	c.advanceBy(values, c.loadInt32(table, tableStart))
	c.store(at(scratch, 0), offsets)
	for lane := range c.width() {
		visit(lane, address{base: values, index: c.loadInt32(scratch, lane)})
	}
}

// readQuads loads a quad for each lane, and returns their four elements as vectors.
func (c *coder) readQuads(table scalar, offsets vector) [4]vector {
	rows := [4]vector{c.newVector(), c.newVector(), c.newVector(), c.newVector()}
	c.eachLane(table, "values", offsets, func(lane int, quad address) { c.loadQuad(rows[lane%4], lane/4, quad) })
	return c.transposeQuads(rows)
}

// addToQuads is the reverse of readQuads: it adds the elements to each lane's quad.
func (c *coder) addToQuads(table scalar, offsets vector, elements [4]vector) {
	rows := c.transposeQuads(elements)
	c.eachLane(table, "gradient", offsets, func(lane int, quad address) {
		sum := c.newVector()
		c.loadQuad(sum, 0, quad)
		c.storeQuad(quad, c.add(sum, rows[lane%4]), lane/4)
	})
}

func (c *coder) vectorOffsets(table scalar, position vector) vector {
	return c.shiftBits(c.compute(opAndBits, c.nearestRow(table, position), c.constant("rowBits")), 2)
}

func lookUp(c *coder) {
	c.keep("wholeRounder", "rowBits", "minusRounderBits")
	c.eachTable("dst", func(table, dst scalar, position vector, firstLane int) {
		for f, feature := range c.readQuads(table, c.vectorOffsets(table, position)) {
			c.store(at(dst, f*lanes+firstLane), feature)
		}
	})
}

func lookUpGradient(c *coder) {
	c.keep("wholeRounder", "rowBits", "minusRounderBits")
	c.eachTable("deltas", func(table, deltas scalar, position vector, firstLane int) {
		var features [4]vector
		for f := range features {
			features[f] = c.load(at(deltas, f*lanes+firstLane))
		}
		c.addToQuads(table, c.vectorOffsets(table, position), features)
	})
}

func interpolate(c *coder) {
	c.keep("wholeRounder", "rowBits", "minusRounderBits", "half")
	c.eachTable("dst", func(table, dst scalar, position vector, firstLane int) {
		knot, fraction := c.segment(table, position)
		ends := c.readQuads(table, c.shiftBits(knot, 1))
		for f := range 2 {
			c.store(at(dst, f*lanes+firstLane), c.addProduct(ends[f], fraction, c.sub(ends[2+f], ends[f])))
		}
	})
}

func interpolateGradient(c *coder) {
	c.keep("wholeRounder", "rowBits", "minusRounderBits", "half")
	c.eachTable("deltas", func(table, deltas scalar, position vector, firstLane int) {
		knot, fraction := c.segment(table, position)
		var ends [4]vector
		for f := range 2 {
			delta := c.load(at(deltas, f*lanes+firstLane))
			ends[2+f] = c.mul(delta, fraction)
			ends[f] = c.sub(delta, ends[2+f])
		}
		c.addToQuads(table, c.shiftBits(knot, 2), ends)
	})
}
