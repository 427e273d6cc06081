package kernel

import "unsafe"

// Strip is how many rows of a Gram matrix one call of Gram fills.
const Strip = 8

// AlignedWide is Aligned for float64s.
func AlignedWide(n int) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(Aligned(2*n)))), n)
}

// Gram adds products of the columns of matrix, whose rows have width values, to
// a strip of the square dst: dst[i*width+j] += Σ matrix[r*width+i] * matrix[r*width+j],
// summed in the order of r, for first ≤ i < first+Strip and j ≥ first.
// Width and first are multiples of Strip.
func Gram(dst, matrix []float64, width, first int) {
	require(width%Strip == 0 && first%Strip == 0 && first >= 0 && first < width && len(dst) == width*width && len(matrix)%width == 0)
	if len(matrix) > 0 {
		gram(dst[first*width+first:], matrix[first:], len(matrix)/width, width-first, width)
	}
}

func gramGo(dst, matrix []float64, rows, columns, width int) {
	for i := range Strip {
		for j := 0; j < columns; j += 4 {
			sums := (*[4]float64)(dst[i*width+j:])
			s0, s1, s2, s3 := sums[0], sums[1], sums[2], sums[3]
			for r := range rows {
				factor, x := matrix[r*width+i], (*[4]float64)(matrix[r*width+j:])
				s0, s1 = s0+float64(factor*x[0]), s1+float64(factor*x[1])
				s2, s3 = s2+float64(factor*x[2]), s3+float64(factor*x[3])
			}
			*sums = [4]float64{s0, s1, s2, s3}
		}
	}
}
