package feature

import (
	"math"

	"github.com/mostnet/mostnet/internal/kernel"
)

// Operations is a transform lowered to arithmetic. An Encoder runs it, and every
// export prints it. The inputs start at 0, and each is set by one entry of one
// operation, so their order does not matter.
type Operations struct {
	Scales     []Scale
	Logarithms []Logarithm
	Waves      []Wave
	Flags      []Place // 1 for a missing number
	OneHots    []OneHot
	Lookups    []Lookup
	Curves     []Interpolation
	Sums       []WordSum
}

// A Place says whose cell an entry reads, and the first input that it sets.
// A cell is a number, or the number of a label's level. Only Flags and Curves act on a
// missing number, and nothing on a label that has no level.
type Place struct{ Feature, At int }

// A Scale gives v/(1+Bend·|v|), where v = (clamp(cell, Low, High)-Center)/Unit.
type Scale struct {
	Place
	kernel.Scale
}

// A Logarithm gives ln(v)/Divisor, with v as in a Scale.
type Logarithm struct {
	Place
	kernel.Scale
	Divisor float64
}

// A Wave gives the sine and cosine of 2π·cell/Period.
type Wave struct {
	Place
	Period float64
}

// A OneHot sets the level's own input to 1.
type OneHot struct {
	Place
	Levels int
}

// A Lookup gives the level's row of Values.
type Lookup struct {
	Place
	Width  int
	Values []float32
}

// An Interpolation gives the curve's values at the cell.
type Interpolation struct {
	Place
	*Curve
}

// A WordSum adds up the rows of the cell's distinct known words.
type WordSum struct {
	Place
	*Words
}

// Lower lists the arithmetic that turns a valid transform's cells into its inputs.
func (t Transform) Lower() (o Operations) {
	for i, start := range t.Starts()[:len(t)] {
		o.Add(t[i], Place{i, start})
	}
	return o
}

// Add lists the arithmetic for one more feature.
func (o *Operations) Add(f Feature, place Place) {
	switch {
	case f.Number != nil:
		o.addNumber(f.Number, place)
	case f.Words != nil:
		o.Sums = append(o.Sums, WordSum{place, f.Words})
	case f.Category.Vectors != nil:
		o.Lookups = append(o.Lookups, Lookup{place, f.Width(), f.Category.Vectors.Values})
	case f.Category.Signed:
		o.Lookups = append(o.Lookups, Lookup{place, 1, f.Category.SignedInputs()})
	default:
		o.OneHots = append(o.OneHots, OneHot{place, f.Width()})
	}
}

func (o *Operations) addNumber(n *Number, place Place) {
	switch {
	case n.Curve != nil:
		o.Curves = append(o.Curves, Interpolation{place, n.Curve})
		place.At += n.Curve.Width
	case n.NoValue:
	case n.Log > 0:
		o.Logarithms = append(o.Logarithms, Logarithm{place, kernel.Scale{Low: n.Low, High: n.High, Center: -n.Log, Unit: n.Center + n.Log}, n.Scale})
		place.At++
	default:
		o.Scales = append(o.Scales, Scale{place, n.scale()})
		place.At++
	}
	for _, period := range n.Periods {
		o.Waves = append(o.Waves, Wave{place, period})
		place.At += 2
	}
	if n.FlagMissing && n.Curve == nil {
		o.Flags = append(o.Flags, place)
	}
}

// apply sets a block's inputs.
func (o *Operations) apply(b *block) {
	for i := range o.Scales {
		for cell, at := range b.numbers(o.Scales[i].Place) {
			b.x[at] = o.Scales[i].Apply(cell)
		}
	}
	for _, op := range o.Logarithms {
		for cell, at := range b.numbers(op.Place) {
			if !absent(cell) {
				b.x[at] = float32(math.Log((min(max(cell, op.Low), op.High)-op.Center)/op.Unit) / op.Divisor)
			}
		}
	}
	for _, op := range o.Waves {
		for cell, at := range b.numbers(op.Place) {
			if !absent(cell) {
				sin, cos := math.Sincos(2 * math.Pi * (cell / op.Period))
				b.x[at], b.x[at+1] = float32(sin), float32(cos)
			}
		}
	}
	for _, place := range o.Flags {
		for cell, at := range b.numbers(place) {
			if absent(cell) {
				b.x[at] = 1
			}
		}
	}
	for _, op := range o.OneHots {
		for level, at := range b.levels(op.Place) {
			b.x[at+level] = 1
		}
	}
	for _, op := range o.Lookups {
		for level, at := range b.levels(op.Place) {
			copy(b.x[at:], op.Values[level*op.Width:][:op.Width])
		}
	}
	for _, op := range o.Curves {
		for cell, at := range b.numbers(op.Place) {
			op.Apply(cell, b.x[at:])
		}
	}
	for _, op := range o.Sums {
		b.eachWord(op.Place, func(word int32, at int) {
			for i, value := range op.Row(int(word)) {
				b.x[at+i] += value
			}
		})
	}
}
