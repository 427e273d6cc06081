package main

// Addresses count float32s, so a float64 takes two places.

func (c *coder) computeWide(op operation, a, b vector) vector {
	dst := c.newVector()
	c.applyWide(op, dst, a, b)
	return dst
}

// The fields of a scale, as kernel.NewScaler lays them out.
const (
	low = iota
	high
	center
	unit
	bend
	wideOne
	scaleFields
)

func standardise(c *coder) {
	scales := c.argument("scales")
	c.scaleValues(
		func(field, place int) vector { return c.operand(at(scales, 2*chunk*field+place)) },
		func() { c.advance(scales, 2*chunk*scaleFields) })
}

func standardiseColumn(c *coder) {
	scale := c.argument("scale")
	var fields [scaleFields]vector
	for field := range fields {
		fields[field] = c.broadcastWide(at(scale, 2*field))
	}
	c.scaleValues(func(field, _ int) vector { return fields[field] }, func() {})
}

// scaleValues takes each field for a place in a chunk, and calls next after each chunk.
func (c *coder) scaleValues(fieldAt func(field, place int) vector, next func()) {
	dst, src, bends := c.argument("dst"), c.argument("src"), c.argument("bends")
	zero := c.zero()
	// scaled gives NaN for a value that is not finite.
	scaled := func(place int) vector {
		field := func(f int) vector { return fieldAt(f, place) }
		x := c.load(at(src, place))
		held := c.computeWide(opMin, c.computeWide(opMax, x, field(low)), field(high))
		v := c.computeWide(opDiv, c.computeWide(opSub, held, field(center)), field(unit))
		c.ifPositive(bends, func() {
			size := c.computeWide(opMax, v, c.computeWide(opSub, zero, v))
			c.applyWide(opDiv, v, v, c.computeWide(opAdd, c.computeWide(opMul, size, field(bend)), field(wideOne)))
		})
		return c.computeWide(opSub, v, c.computeWide(opSub, x, x))
	}
	c.countDown(c.argument("n"), chunk, func() {
		for lane := 0; lane < chunk; lane += c.width() {
			v := c.narrow(scaled(2*lane), scaled(2*lane+c.width()))
			isNaN := c.shiftBits(c.shiftBits(c.sub(v, v), 1), -31) // the exponent's top bit
			unwanted := c.compute(opAndBits, v, c.compute(opSubBits, zero, isNaN))
			c.store(at(dst, lane), c.compute(opSubBits, v, unwanted))
		}
		c.advance(dst, chunk)
		c.advance(src, 2*chunk)
		next()
	})
}

// extremes keeps, in each of a few places, the least value, the greatest, and a
// sum that becomes NaN if any is not finite.
func extremes(c *coder) {
	dst, src := c.argument("dst"), c.argument("src")
	const half = chunk // float32s in half a chunk of float64s
	var kept [][3]vector
	for place := 0; place < half; place += c.width() {
		kept = append(kept, [3]vector{c.load(at(dst, place)), c.load(at(dst, half+place)), c.load(at(dst, 2*half+place))})
	}
	c.countDown(c.argument("n"), chunk/2, func() {
		for i, k := range kept {
			x := c.load(at(src, i*c.width()))
			c.applyWide(opMin, k[0], k[0], x)
			c.applyWide(opMax, k[1], k[1], x)
			c.applyWide(opAdd, k[2], k[2], c.computeWide(opSub, x, x))
		}
		c.advance(src, half)
	})
	for i, k := range kept {
		for row, v := range k {
			c.store(at(dst, row*half+i*c.width()), v)
		}
	}
}

func widen(c *coder) {
	dst, src := c.argument("dst"), c.argument("src")
	c.countDown(c.argument("n"), chunk, func() {
		for lane := 0; lane < chunk; lane += c.width() / 2 {
			c.store(at(dst, 2*lane), c.loadWide(at(src, lane)))
		}
		c.advance(dst, 2*chunk)
		c.advance(src, chunk)
	})
}
