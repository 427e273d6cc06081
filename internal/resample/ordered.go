package resample

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// splitInOrder tests blocks of later rows, each after training on all that came
// before it. Rows of one moment may be spread over several blocks, so a table
// of a few months still yields as many folds as asked.
func splitInOrder(times []float64, u *units, p Plan, random *rand.Rand) ([]Fold, error) {
	switch p.Kind {
	case FiveByTwo:
		return nil, errors.New("5x2 resampling trains on later rows to test earlier ones, so it cannot be used on " +
			"time-ordered rows: use k-fold or holdout, or Columns.RandomSplit")
	case Holdout:
		p.Folds = 1
	case KFold:
		p.Share = 0.5
	}
	order := AllRows(len(times))
	shuffle(order, random) // rows of one moment are often sorted by class
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(times[a], times[b]) })
	start := nearestChange(times, order, int(math.Round((1-p.Share)*float64(len(order)))))
	if start == 0 {
		return nil, errors.New("validating on later rows needs at least 2 different times; Columns.RandomSplit does without")
	}
	later := order[start:]
	k := min(p.Folds, len(later))
	var folds []Fold
	for block := range k {
		fold := foldBefore(times, u, later[block*len(later)/k:(block+1)*len(later)/k])
		if len(fold.Train) > 0 {
			folds = append(folds, fold)
		}
	}
	if folds == nil {
		return nil, errors.New("every early row shares a group with later ones, which leaves nothing to train on")
	}
	return folds, nil
}

// nearestChange finds the place in order nearest to want where the time
// changes, or 0 when it never does.
func nearestChange(times []float64, order []int32, want int) int {
	for distance := range len(order) + 1 {
		for _, i := range [...]int{want - distance, want + distance} {
			if i > 0 && i < len(order) && cmp.Less(times[order[i-1]], times[order[i]]) {
				return i
			}
		}
	}
	return 0
}

// foldBefore tests a block, given in time order, and trains on the earlier rows of other groups.
func foldBefore(times []float64, u *units, block []int32) Fold {
	tested := make([]bool, u.count)
	for _, row := range block {
		tested[u.of(int(row))] = true
	}
	first := times[block[0]]
	train := u.rowsWhere(func(unit int32) bool { return !tested[unit] })
	train = slices.DeleteFunc(train, func(row int32) bool { return !cmp.Less(times[row], first) })
	return Fold{Train: train, Test: slices.Sorted(slices.Values(block))}
}
