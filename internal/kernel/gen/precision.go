package main

// Addresses count float32s, so a float64 takes two places.

func (c *coder) computeWide(op operation, a, b vector) vector {
	dst := c.newVector()
	c.applyWide(op, dst, a, b)
	return dst
}

func standardise(c *coder) {
	const low, high, center, unit, bend, one, fields = 0, 1, 2, 3, 4, 5, 6 // as kernel.NewScaler lays them out
	dst, src, scales, bends := c.argument("dst"), c.argument("src"), c.argument("scales"), c.argument("bends")
	zero := c.zero()
	// scaled gives NaN for a value that is not finite.
	scaled := func(place int) vector {
		field := func(f int) vector { return c.operand(at(scales, 2*chunk*f+place)) }
		x := c.load(at(src, place))
		held := c.computeWide(opMin, c.computeWide(opMax, x, field(low)), field(high))
		v := c.computeWide(opDiv, c.computeWide(opSub, held, field(center)), field(unit))
		c.ifPositive(bends, func() {
			size := c.computeWide(opMax, v, c.computeWide(opSub, zero, v))
			c.applyWide(opDiv, v, v, c.computeWide(opAdd, c.computeWide(opMul, size, field(bend)), field(one)))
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
		c.advance(scales, 2*chunk*fields)
	})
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
