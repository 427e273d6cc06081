package kernel

import "math"

// These are variables so that the assembly can read them too.
var (
	one        float32 = 1
	upperLimit float32 = Limit
	lowerLimit float32 = -Limit

	// Holding exponents within ±30 costs under 1e-13 and keeps denormals away.
	highestExponent float32 = 30
	lowestExponent  float32 = -30

	// exp(x) = 2ⁿ·exp(x - n·ln 2). Adding rounder to x/ln 2 leaves n, biased as
	// a float32 exponent, in the lowest bits.
	log2E    float32 = math.Log2E
	minusLn2 float32 = -math.Ln2
	rounder  float32 = 3<<22 + 127
	// A minimax polynomial for exp within ±ln(2)/2, highest power first.
	expTerms = [6]float32{0.00829030631, 0.0418979768, 0.166676366, 0.499991492, 0.999999707, 1}

	// Adding and then subtracting flusher rounds anything below 2⁻⁵⁵ to zero.
	flusher float32 = 0x1p-30

	energyFloor float32 = 1e-16

	// Subtracting half of v's bits from rootGuess gives a rough y ≈ 1/√v, which
	// y·(v·y² - rootOffset)·rootScale refines. Unlike the CPUs' own estimates it is
	// the same everywhere, and it is cheaper than a root and a division.
	rootGuess  uint32  = 0x5f200000
	rootOffset float32 = 2.38924637
)

const rootScale = -0.703951457
