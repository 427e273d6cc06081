package search_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// This search picks a polynomial's degree for noisy samples of a cubic.
func Example_polynomial() {
	random := rand.New(rand.NewPCG(1, 2))
	var data samples
	for range 200 {
		x := 4*random.Float64() - 2
		data = append(data, sample{x, x*x*x - 2*x + 0.3*random.NormFloat64()})
	}

	result, err := search.Run(context.Background(), data, search.Settings[int]{
		Start:      0,
		Complexity: cmp.Compare[int],
		Operators: func(degree int, _ *search.Result[int]) []int {
			return []int{max(degree-1, 0), degree + 1, degree + 2, degree + 4}
		},
		Beam: search.Breadth,
		Rule: stats.Rule{Test: stats.PairedT, Correction: stats.Holm},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("degree %d, after scoring %d: %s\n", result.Winner().State, len(result.Visited), result.Stopped)
	// Output: degree 3, after scoring 9: no-improvement
}

type sample struct{ x, y float64 }

type samples []sample

// Score cross-validates each degree on ten folds.
func (data samples) Score(_ context.Context, degrees []int) ([][]float64, error) {
	losses := make([][]float64, len(degrees))
	size := len(data) / 10
	for i, degree := range degrees {
		for start := 0; start < len(data); start += size {
			var coefficients, residuals mat.VecDense
			training := slices.Concat(data[:start], data[start+size:])
			if err := coefficients.SolveVec(training.design(degree)); err != nil {
				return nil, err
			}
			powers, truth := data[start : start+size].design(degree)
			residuals.MulVec(powers, &coefficients)
			residuals.SubVec(&residuals, truth)
			losses[i] = append(losses[i], mat.Dot(&residuals, &residuals)/float64(size))
		}
	}
	return losses, nil
}

func (data samples) design(degree int) (*mat.Dense, *mat.VecDense) {
	powers, truth := mat.NewDense(len(data), degree+1, nil), mat.NewVecDense(len(data), nil)
	for row, s := range data {
		truth.SetVec(row, s.y)
		for power := range degree + 1 {
			powers.Set(row, power, math.Pow(s.x, float64(power)))
		}
	}
	return powers, truth
}
