package network

import (
	"math"
	"math/bits"
)

// A stream is a seeded source of random bits (SplitMix64). Shuffling is a large
// part of a small network's step, and this inlines where math/rand does not.
type stream uint64

func (s stream) next() (stream, uint64) {
	s += 0x9e3779b97f4a7c15
	z := uint64(s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return s, z ^ z>>31
}

// shuffle makes rows[:n] a random draw from all of rows.
func (s *stream) shuffle(rows []int32, n int) {
	state := *s
	var random, offset uint64
	for i := range rows[:n] {
		// What one draw leaves of 64 bits is enough for a second.
		if i%2 == 0 {
			state, random = state.next()
		}
		offset, random = bits.Mul64(random, uint64(len(rows)-i))
		j := i + int(offset)
		rows[i], rows[j] = rows[j], rows[i]
	}
	*s = state
}

// New returns a network whose biases are zero and whose weights are uniform
// within ±1/√(the layer's inputs).
func New(shape Shape, seed uint64) *Network {
	net := &Network{Shape: shape, Weights: make([]float32, shape.Size())}
	state := stream(seed)
	var random uint64
	for _, layer := range shape.Layers() {
		scale := float32(0x1p-31 / math.Sqrt(float64(layer.Inputs)))
		for i := layer.Weights; i < layer.Biases; i++ {
			state, random = state.next()
			net.Weights[i] = scale * float32(int32(random>>32))
		}
	}
	net.startTables(state)
	return net
}
