// Package diagnose condenses a model's out-of-fold results into the bins that
// its report draws.
package diagnose

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/order"
)

// A Fold is a network, the inputs that it reads, and rows that it did not see.
type Fold struct {
	Network   *network.Network
	Transform feature.Transform
	Data      *network.Data // of every row
	Rows      []int32
}

// Budgets that keep Run to a few percent of training, whatever the table's shape.
const (
	maxBinnedRows   = 100_000
	maxBinnedValues = 2_000_000 // rows × probabilities

	// Cells are rows × columns.
	cheapCells       = 16_384
	maxShuffledCells = 2_000_000
	minShuffledRows  = 256
	maxShuffledRows  = 4096
)

// Run describes how m does on the folds' rows, given its inputs and each feature's cells. A row may be in any number of
// folds. The result depends only on the arguments, and is always finite.
func Run(m *model.Model, data *network.Data, cells []feature.Cells, folds []Fold, seed uint64) model.Diagnostics {
	random := rand.New(rand.NewPCG(seed, 0))
	heldOut := newHeldOut(data, folds)
	if heldOut.rows == 0 {
		return model.Diagnostics{}
	}
	d := model.Diagnostics{Rows: heldOut.rows}
	oversampling := classOversampling(m.Targets, data, heldOut.picks)

	var picks []pick
	if limit := binnedRows(m.Targets); heldOut.appearances > limit {
		picks, d.Sampled = draw(heldOut.picks, limit, oversampling, random), limit
	} else {
		picks = slices.AppendSeq(make([]pick, 0, heldOut.appearances), heldOut.picks)
	}
	var binning sync.WaitGroup
	binning.Go(func() { d.Targets = binTargets(m.Targets, data, folds, picks) })

	count := shuffledRows(heldOut.rows, max(len(m.Transform), 1))
	donors := draw(slices.Values(picks), count, func(int32) float64 { return 1 }, random)
	random.Shuffle(len(donors), func(i, j int) { donors[i], donors[j] = donors[j], donors[i] })
	rises := permutationLosses(m.Transform, folds, draw(slices.Values(picks), count, oversampling, random), donors)
	ranked := order.Descending(rises)
	d.Importance = importance(m.Transform, rises, ranked)
	d.Responses = responses(m, data, cells, ranked, rowsOf(donors))
	binning.Wait()
	return d
}

func binnedRows(targets []objective.Target) int {
	width := 0
	for _, target := range targets {
		width += target.Width()
	}
	return max(min(maxBinnedRows, maxBinnedValues/width), minShuffledRows)
}

// shuffledRows may exceed rows, since a small table's rows are each shuffled several times.
func shuffledRows(rows, columns int) int {
	affordable := max(min(cheapCells/columns, 4*rows), rows/2)
	return max(min(affordable, maxShuffledRows, maxShuffledCells/columns), minShuffledRows)
}
