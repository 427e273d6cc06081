package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Products of float32s are exact in float64, so fusing them changes nothing and every version must give the same bits.
func TestGramFillsItsStripExactly(t *testing.T) {
	forEachSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		draw := func(n int) []float64 {
			values := make([]float64, n)
			for i := range values {
				values[i] = float64(float32(random.NormFloat64()))
			}
			return values
		}
		for width := Strip; width <= 5*Strip; width += Strip {
			for first := 0; first < width; first += Strip {
				for _, rows := range []int{0, 1, 7, Lanes} {
					matrix, got := draw(rows*width), draw(width*width)
					want := slices.Clone(got)
					for row := range slices.Chunk(matrix, width) {
						for i := first; i < first+Strip; i++ {
							for j := first; j < width; j++ {
								want[i*width+j] += row[i] * row[j]
							}
						}
					}
					if Gram(got, matrix, width, first); !slices.Equal(got, want) {
						t.Fatalf("%d rows of %d, from column %d: the sums differ", rows, width, first)
					}
				}
			}
		}
	})
}
