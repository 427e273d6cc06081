package fixedpoint

import (
	"math"
	"math/bits"
)

// Each function here has a twin in the integer C export, which gives the same bits.
// "Qn" means that a number is stored multiplied by 2ⁿ.

// One is 1 in Q30.
const One = 1 << 30

// The constants that the C code shares.
var (
	// Tails is 1/(1+exp(i/4)) in Q31, for i from 0 to 64.
	Tails = tabulate(65, 31, func(i float64) float64 { return 1 / (1 + math.Exp(i/4)) })
	// PowerSeries gives 2ˣ, SineSeries sin(πx/2)/x from x², and LogSeries log₂((1+x)/(1-x))/x from x². All are Q29, lowest power first.
	PowerSeries = tabulate(10, 29, func(n float64) float64 { return math.Pow(math.Ln2, n) / math.Gamma(n+1) })
	SineSeries  = tabulate(7, 29, func(n float64) float64 { return math.Pow(-1, n) * math.Pow(math.Pi/2, 2*n+1) / math.Gamma(2*n+2) })
	LogSeries   = tabulate(7, 29, func(n float64) float64 { return 2 / math.Ln2 / (2*n + 1) })
)

func tabulate(count, point int, f func(float64) float64) []int32 {
	values := make([]int32, count)
	for i := range values {
		values[i] = round(math.Ldexp(f(float64(i)), point))
	}
	return values
}

func round(x float64) int32 { return int32(math.Round(x)) }

func clamp(x, low, high int32) int32 { return min(max(x, low), high) }

// high is a·b/2³², to within 2. It takes three 32-bit products, since small cores have no wider one.
func high(a, b int32) int32 {
	return (a>>16)*(b>>16) + ((a>>16)*(b&0xFFFF)+0x8000)>>16 + ((b>>16)*(a&0xFFFF)+0x8000)>>16
}

// ratio is part/whole in Q30, for 0 ≤ part ≤ whole and whole > 0.
func ratio(part, whole int32) int32 { return int32(int64(part) << 30 / int64(whole)) }

// series sums Q29 terms times the powers of x, which is Q30.
func series(terms []int32, x int32) int32 {
	var sum int32
	for i := len(terms) - 1; i >= 0; i-- {
		sum = terms[i] + 4*high(sum, x)
	}
	return sum
}

// logistic takes z with at most 26 bits after the point, and gives Q30 to within
// 3e-7. It expands the function to fourth order about the nearest entry of Tails.
func logistic(z int32, point int) int32 {
	value := int32(One)
	if size := max(z, -z); size < 16<<point {
		size <<= 26 - point
		node := (size + 1<<23) >> 24
		distance, tail := size-node<<24, Tails[node]
		slope := tail - 2*high(tail, tail)
		line, near, skew := high(slope, distance*128), distance>>8, 32768-tail>>15
		curve := 5461 - slope>>16 + near*(skew*(slope>>17-1365)>>15)>>18
		curve = near*curve>>18 - skew>>1
		value = One - tail>>1 + line>>2 + high(line, near*curve)>>3
	}
	if z < 0 {
		return One - value
	}
	return value
}

// power is 2^(z+top), rounded, where z has at most 25 bits after the point and z+top is below 30.
func power(z int32, point int, top int32) int32 {
	whole := z>>point + top
	if whole < -1 {
		return 0
	}
	twice := uint32(series(PowerSeries, z&(1<<point-1)<<(30-point))) * 2 >> (29 - whole)
	return int32((twice + 1) >> 1)
}

// log2 takes a positive number below 2³⁰, and gives Q25.
func log2(x int32) int32 {
	whole := int32(bits.Len32(uint32(x)) - 1)
	x <<= 29 - whole
	r := ratio(x-One/2, x+One/2)
	return whole<<25 + high(series(LogSeries, 4*high(r, r)), r)>>2
}

// sine takes an angle of which 2³² is a whole turn, and gives Q29.
func sine(angle uint32) int32 {
	within := int32(angle & (2*One - 1))
	within = min(within, math.MaxInt32-within)
	value := 4 * high(series(SineSeries, 4*high(within, within)), within)
	if angle >= 2*One {
		return -value
	}
	return value
}
