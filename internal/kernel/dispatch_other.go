package kernel

func gather(dst, x []float32, starts []int, width int) {
	gatherGo(dst, x, starts, width)
}

func scatter(dst, src []float32, width int) {
	scatterGo(dst, src, width)
}

func prefetch(x []float32, rows []int32, width int) {
	prefetchGo(x, rows, width)
}

func product(dst, src, matrix, bias []float32, units, inputs, dstStride, srcStride int) {
	productGo(dst, src, matrix, bias, units, inputs, dstStride, srcStride)
}

func productRow(dst, src, matrix []float32, units, inputs int) {
	productRowGo(dst, src, matrix, units, inputs)
}

func dots(dst, a, b []float32, rows, columns int) {
	dotsGo(dst, a, b, rows, columns)
}

func sigmoid(values, slopes []float32, n, slopeCount int) {
	sigmoidGo(values, slopes, n, slopeCount)
}

func silu(values, slopes []float32, n, slopeCount int) {
	siluGo(values, slopes, n, slopeCount)
}

func softmax(block []float32, classes int) {
	softmaxGo(block, classes)
}

func expBelow(values []float32, n int, highest float32) {
	expBelowGo(values, n, highest)
}

func clamp(values []float32, n int) {
	clampGo(values, n)
}

func residual(values, targets, weights []float32) {
	residualGo(values, targets, weights)
}

func classResidual(block, classes, weights []float32, count int) {
	classResidualGo(block, classes, weights, count)
}

func multiply(values, factors []float32, n int) {
	multiplyGo(values, factors, n)
}

func add(sums, terms []float32, n int) {
	addGo(sums, terms, n)
}

func momentum(weights, gradient, penalty, velocity []float32, n int, rate, decay float32) {
	momentumGo(weights, gradient, penalty, velocity, n, rate, decay)
}

func adam(weights, gradient, penalty, velocity, energy []float32, n int, rate, velocityDecay, energyDecay float32) {
	adamGo(weights, gradient, penalty, velocity, energy, n, rate, velocityDecay, energyDecay)
}
