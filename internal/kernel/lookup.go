package kernel

import "math"

// MaxTableRows is the most rows that a Table may have.
const MaxTableRows = 1<<22 - 1

// The values in a row of a table, used or not.
const (
	CurveStride  = 2
	VectorStride = 4
)

// These are variables so that the assembly can read them too.
var (
	half float32 = 0.5
	// Adding wholeRounder to a position leaves the nearest whole number in the rowBits.
	wholeRounder     float32 = 3 << 22
	rowBits          uint32  = MaxTableRows
	minusRounderBits         = -math.Float32bits(3 << 22)
)

// A table locates one lookup table among the values. The assembly relies on this layout.
type table struct {
	start, width int32
	last         float32 // wholeRounder plus the last row
}

// Tables is a run of lookup tables, all curves or all vectors. Each takes one
// feature of a block, the position, and gives as many features as its width.
//
// A position outside a table gives a meaningless value, but reads and writes nothing outside it.
type Tables struct {
	curves           bool
	reads, writes    []table // within the values, and within the gradient
	values, features int     // the least lengths that are safe
}

// NewTables returns an empty run of curves, or else of vectors.
func NewTables(curves bool) *Tables { return &Tables{curves: curves} }

// Add appends a table whose values begin at start. A curve has CurveStride values
// in each row and one spare row; a table of vectors has VectorStride in each row.
func (t *Tables) Add(start, rows, width int) {
	stride, spare := VectorStride, 0
	if t.curves {
		stride, spare = CurveStride, 1
	}
	require(start >= 0 && start < math.MaxInt32/4 && rows > 0 && rows <= MaxTableRows && width > 0 && width <= stride)
	place := table{int32(start), int32(width), wholeRounder + float32(rows-1)}
	t.reads = append(t.reads, place)
	place.start *= int32(VectorStride / stride)
	t.writes = append(t.writes, place)
	t.values, t.features = max(t.values, start+(rows+spare)*stride), t.features+width
}

// Spare is the number of features past the tables' own that a block must have.
// Forward may overwrite them, and Backward may add them to values that are not used.
const Spare = VectorStride - 1

// Forward fills the block dst with each table's row at each position. A curve
// interpolates between the rows on either side.
func (t *Tables) Forward(dst, positions, values []float32) {
	if len(t.reads) == 0 {
		return
	}
	var scratch [Vector]float32
	require(len(dst) >= (t.features+Spare)*Lanes && len(positions) >= len(t.reads)*Lanes && len(values) >= t.values)
	if t.curves {
		interpolate(dst, positions, values, scratch[:], t.reads, len(t.reads))
	} else {
		lookUp(dst, positions, values, scratch[:], t.reads, len(t.reads))
	}
}

// Backward adds the block of deltas to the gradient of the rows that Forward read.
//
// The gradient of vectors is laid out as their values are. That of curves is twice
// as long: each segment has its own sums for both its ends, since overlapping
// stores would stall the CPU.
func (t *Tables) Backward(gradient, positions, deltas []float32) {
	if len(t.writes) == 0 {
		return
	}
	var scratch [Vector]float32
	require(len(deltas) >= (t.features+Spare)*Lanes && len(positions) >= len(t.writes)*Lanes && len(gradient) >= t.values)
	if t.curves {
		require(len(gradient) >= 2*t.values)
		interpolateGradient(gradient, positions, deltas, scratch[:], t.writes, len(t.writes))
	} else {
		lookUpGradient(gradient, positions, deltas, scratch[:], t.writes, len(t.writes))
	}
}
