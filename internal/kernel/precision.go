package kernel

import "math"

// A Scale brings one column's numbers to a common size.
type Scale struct{ Low, High, Center, Unit, Bend float64 }

// Apply gives v/(1+Bend·|v|), where v = (clamp(x, Low, High)-Center)/Unit, or 0
// if x is not finite. It must be finite at Low and at High.
func (s *Scale) Apply(x float64) float32 {
	switch {
	case x >= s.Low && x <= s.High:
	case math.IsNaN(x - x):
		return 0
	case x < s.Low:
		x = s.Low
	default:
		x = s.High
	}
	v := (x - s.Center) / s.Unit
	if s.Bend != 0 {
		v /= 1 + float64(s.Bend*math.Abs(v)) // the conversion forbids fusing, so every CPU agrees
	}
	return float32(v)
}

// scaleFields counts a Scale's fields, and a 1 that the assembly needs.
const scaleFields = 6

// A Scaler applies a Scale to each column of many rows.
type Scaler struct {
	scales []float64 // for each Vector of values, a Vector of each field
	period int       // values in scales: whole rows, and whole vectors unless that would take many
	bends  int       // how many scales bend
}

// NewScaler takes at least one column's scale.
func NewScaler(columns []Scale) *Scaler {
	s := &Scaler{period: len(columns)}
	for s.period < 4*Vector || s.period < 32*Vector && s.period%Vector != 0 {
		s.period *= 2
	}
	s.scales = make([]float64, scaleFields*Pad(s.period))
	for i := range s.period {
		c := columns[i%len(columns)]
		for f, field := range [scaleFields]float64{c.Low, c.High, c.Center, c.Unit, c.Bend, 1} {
			s.scales[firstField(i)+f*Vector] = field
		}
		if c.Bend != 0 {
			s.bends++
		}
	}
	return s
}

func firstField(value int) int { return value/Vector*Vector*scaleFields + value%Vector }

// Rows fills dst with what [Scale.Apply] gives for src, which holds rows one after another.
func (s *Scaler) Rows(dst []float32, src []float64) {
	require(len(dst) == len(src))
	for len(src) > 0 {
		n := min(len(src), s.period)
		whole := n &^ (Vector - 1)
		standardise(dst, src, s.scales, whole, s.bends)
		if whole < n {
			standardiseGo(dst[whole:], src[whole:], s.scales[firstField(whole):], n-whole, s.bends)
		}
		dst, src = dst[n:], src[n:]
	}
}

func standardiseGo(dst []float32, src, scales []float64, n, _ int) {
	for i, x := range src[:n] {
		fields := scales[firstField(i):][:4*Vector+1]
		scale := Scale{fields[0], fields[Vector], fields[2*Vector], fields[3*Vector], fields[4*Vector]}
		dst[i] = scale.Apply(x)
	}
}

// Widen converts src, of any length, into dst.
func Widen(dst []float64, src []float32) {
	require(len(dst) == len(src))
	whole := len(src) &^ (Vector - 1)
	widen(dst, src, whole)
	widenGo(dst[whole:], src[whole:], len(src)-whole)
}

func widenGo(dst []float64, src []float32, n int) {
	for i, value := range src[:n] {
		dst[i] = float64(value)
	}
}
