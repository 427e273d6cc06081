package fixedpoint

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/program"
)

// Operations are those of feature.Operations.
type Operations struct {
	Scales     []Scale
	Logarithms []Logarithm
	Waves      []Wave
	Flags      []feature.Place
	OneHots    []feature.OneHot
	Lookups    []Lookup
	Curves     []Curve
}

// A Stretch gives (clamp(cell, Low, High)-Low)·Gain - Origin, which is below 2³⁰ in size.
type Stretch struct{ Low, High, Gain, Origin int32 }

func (s Stretch) apply(cell int32) int32 { return (clamp(cell, s.Low, s.High)-s.Low)*s.Gain - s.Origin }

// A Scale gives the stretched cell v or, with a Knee, v/(Knee+|v|) in Q30.
type Scale struct {
	feature.Place
	Stretch
	Knee int32
}

func (s Scale) apply(cell int32) int32 {
	v := s.Stretch.apply(cell)
	switch {
	case s.Knee == 0:
		return v
	case v < 0:
		return -ratio(-v, s.Knee-v)
	}
	return ratio(v, s.Knee+v)
}

// A Logarithm gives log₂ of the stretched cell, less Middle, in Q25.
type Logarithm struct {
	feature.Place
	Stretch
	Middle int32
}

func (l Logarithm) apply(cell int32) int32 { return log2(max(l.Stretch.apply(cell), 1)) - l.Middle }

// A Wave has the angle Phase + cell·(Step + Fine/2³²), where 2³² is a whole turn.
type Wave struct {
	feature.Place
	Phase, Step uint32
	Fine        int32
}

// A Lookup gives the level's row of Values.
type Lookup struct {
	feature.Place
	Width  int
	Values []int32
}

// A Curve interpolates between rows of Values, at the stretched cell's place among the Knots. The last row is for a missing cell.
type Curve struct {
	Lookup
	Stretch
	Knots []int32
}

func (c *Curve) apply(cell int32, x []int32) {
	row, v := len(c.Knots), c.Stretch.apply(cell)
	if cell != Missing {
		past, _ := slices.BinarySearch(c.Knots, v+1)
		row = max(past-1, 0)
	}
	values := c.Values[row*c.Width:]
	copy(x, values[:c.Width])
	if row+1 < len(c.Knots) && v > c.Knots[row] {
		fraction := ratio(v-c.Knots[row], c.Knots[row+1]-c.Knots[row])
		for i := range c.Width {
			x[i] += 4 * high(values[c.Width+i]-values[i], fraction)
		}
	}
}

// A signal is one input or unit: the value of each step of its integer, and the largest size of that integer.
type signal struct{ step, bound float64 }

func (p *Program) lowerInputs(source *program.Program, scales map[string]float64) ([]signal, error) {
	if err := p.lowerCells(source, scales); err != nil {
		return nil, err
	}
	inputs := slices.Repeat([]signal{{1.0 / One, One}}, p.Inputs) // as flags and one-hot inputs are
	p.Flags, p.OneHots = source.Flags, source.OneHots
	for _, op := range source.Scales {
		stretch, perUnit := p.stretch(op.Place, op.Low, op.High, op.Center, knee(op))
		scale, step := Scale{op.Place, stretch, round(knee(op) * perUnit)}, 1/(perUnit*op.Unit)
		if op.Bend != 0 {
			scale.Knee, step = max(scale.Knee, 1), 1/(op.Bend*One)
		}
		p.Scales, inputs[op.At] = append(p.Scales, scale), signal{step, largest(scale.apply(stretch.Low), scale.apply(stretch.High))}
	}
	for _, op := range source.Logarithms {
		stretch, perUnit := p.stretch(op.Place, op.Low, op.High, op.Center, 0)
		log := Logarithm{op.Place, stretch, round(math.Ldexp(math.Log2(max(perUnit*op.Unit, 1)), 25))}
		// The series may be off by a few steps, and so not quite monotonic.
		bound := largest(log.apply(stretch.Low), log.apply(stretch.High)) + 64
		p.Logarithms, inputs[op.At] = append(p.Logarithms, log), signal{math.Ldexp(math.Ln2/op.Divisor, -25), bound}
	}
	for _, op := range source.Waves {
		unit := p.Cells[op.Feature].Unit
		phase, _ := turns(unit.Offset / op.Period)
		step, fine := turns(1 / (unit.Scale * op.Period))
		p.Waves = append(p.Waves, Wave{op.Place, phase, step, fine})
		inputs[op.At], inputs[op.At+1] = signal{2.0 / One, One/2 + 64}, signal{2.0 / One, One/2 + 64}
	}
	for _, op := range source.Lookups {
		p.Lookups = append(p.Lookups, Lookup{op.Place, op.Width, lowerTable(op.Values, inputs[op.At:][:op.Width])})
	}
	for _, op := range source.Curves {
		first := op.Knots[0]
		stretch, perUnit := p.stretch(op.Place, first, op.Knots[len(op.Knots)-1], first, 0)
		curve := Curve{Lookup: Lookup{op.Place, op.Width, lowerTable(op.Values, inputs[op.At:][:op.Width])}, Stretch: stretch}
		for _, knot := range op.Knots {
			curve.Knots = append(curve.Knots, round((knot-first)*perUnit))
		}
		p.Curves = append(p.Curves, curve)
	}
	return inputs, nil
}

// knee is the distance from the centre, in the column's units, at which a bend halves the input; 0 with no bend.
func knee(op feature.Scale) float64 {
	if op.Bend == 0 {
		return 0
	}
	return op.Unit / op.Bend
}

// stretch spreads a clamped cell's distance from center over as many bits as
// leave room to add spare. It also returns its steps for each of the column's units.
func (p *Program) stretch(place feature.Place, low, high, center, spare float64) (Stretch, float64) {
	unit := p.Cells[place.Feature].Unit
	first, last, middle := math.Floor(unit.exact(low)), math.Ceil(unit.exact(high)), unit.exact(center)
	gain := math.Floor((One - 1) / (max(last, middle) - min(first, middle) + spare*unit.Scale + 1))
	return Stretch{int32(first), int32(last), int32(gain), round((middle - first) * gain)}, gain * unit.Scale
}

func largest(a, b int32) float64 { return float64(max(a, -a, b, -b, 1)) }

// turns gives an angle's place in its turn as whole + fine/2³², where 2³² is a turn.
func turns(angle float64) (whole uint32, fine int32) {
	scaled := math.Ldexp(angle-math.Floor(angle), 32)
	nearest := math.Floor(scaled + 0.5)
	return uint32(int64(nearest)), int32(math.Ldexp(scaled-nearest, 32))
}

// lowerTable gives each column of a table the scale at which its largest value is 2²⁹, so that differences fit too.
func lowerTable(values []float32, columns []signal) []int32 {
	integers := make([]int32, len(values))
	for c := range columns {
		size := 1e-30
		for i := c; i < len(values); i += len(columns) {
			size = max(size, math.Abs(float64(values[i])))
		}
		columns[c] = signal{size / (One / 2), One/2 + 64}
		for i := c; i < len(values); i += len(columns) {
			integers[i] = round(float64(values[i]) / columns[c].step)
		}
	}
	return integers
}
