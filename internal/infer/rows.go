package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/words"
)

// chooseRows drops the rows that lack a target or have no weight, so that no
// later rule sees them.
func (a *analyser) chooseRows() error {
	if a.table.Rows() == 0 {
		return a.errorf("there are no rows below the header")
	}
	skip := make([]bool, a.table.Rows())
	for _, v := range a.targets {
		if err := a.skipUnlabelled(v, skip); err != nil {
			return err
		}
		a.skipTotal(v, skip)
	}
	weights, err := a.skipWeightless(skip)
	if err != nil {
		return err
	}
	if slices.Contains(skip, true) {
		a.Kept = make([]int32, 0, len(skip))
		for row, skipped := range skip {
			if !skipped {
				a.Kept = append(a.Kept, int32(row))
			}
		}
		if len(a.Kept) == 0 {
			return a.errorf("no row has every target and a weight above 0")
		}
		a.table, weights = a.table.Select(a.Kept), resample.Gather(weights, a.Kept)
		for i, v := range a.variables {
			v.cells = a.table.Columns[i]
		}
	}
	a.Rows, a.weights = a.table.Rows(), averagingOne(weights)
	a.sample = resample.Sample(resample.Layout{Rows: a.Rows}, sampleRows, 0)
	return nil
}

func (a *analyser) skipUnlabelled(v *variable, skip []bool) error {
	if err := a.readTarget(v); err != nil {
		return err
	}
	unlabelled, first := 0, 0
	for row := range skip {
		if v.missingAt(row) {
			if skip[row] = true; unlabelled == 0 {
				first = row
			}
			unlabelled++
		}
	}
	if unlabelled == len(skip) {
		return a.errorf("the target %s is empty in every row", words.Quote(v.Name))
	}
	if unlabelled > 0 {
		a.notef("Skipped %s with no value for %s, the first on line %d.", words.Counted(unlabelled, "row"), words.Quote(v.Name), a.table.Line(first))
	}
	return nil
}

// skipWeightless reads the row weights, if there are any.
func (a *analyser) skipWeightless(skip []bool) ([]float64, error) {
	i := slices.IndexFunc(a.variables, func(v *variable) bool { return v.wish.role == feature.Weight })
	if i < 0 {
		return nil, nil
	}
	v := a.variables[i]
	weights, err := v.cells.Numbers()
	if err != nil {
		return nil, err
	}
	zeros := 0
	for row, weight := range weights {
		switch {
		case skip[row]:
		case weight < 0 || math.IsNaN(weight):
			return nil, a.errorf("line %d, column %s: a row weight must be a number of 0 or more, not %s",
				a.table.Line(row), words.Quote(v.Name), words.Quote(v.cells.Text(row)))
		case weight == 0:
			skip[row] = true
			zeros++
		}
	}
	if zeros > 0 {
		a.notef("Skipped %s whose %s is 0.", words.Counted(zeros, "row"), words.Quote(v.Name))
	}
	return weights, nil
}

// averagingOne rescales positive weights. It is nil when they are all alike.
func averagingOne(weights []float64) []float32 {
	if weights == nil || floats.Min(weights) == floats.Max(weights) {
		return nil
	}
	const lightest = 1e-12 // keeps a fold's total above 0, and training clear of denormal numbers
	heaviest, mean := floats.Max(weights), 0.0
	for _, weight := range weights {
		mean += weight / heaviest / float64(len(weights))
	}
	scaled := make([]float32, len(weights))
	for row, weight := range weights {
		scaled[row] = float32(max(lightest, weight/heaviest/mean))
	}
	return scaled
}
