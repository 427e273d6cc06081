package diagnose

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/order"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/words"
)

// batchRows is about how many altered rows are predicted together.
const batchRows = 1024

// permutationLosses is permutation importance: for each column, how much the picks'
// summed loss rises when each takes that column's cell from its donor row.
func permutationLosses(transform feature.Transform, folds []Fold, picks, donors []pick) []float64 {
	rises := make([]float64, len(transform))
	places := map[string]int{}
	for place, f := range transform {
		places[f.Column] = place
	}
	var altered network.Data
	for start, end := range byFold(picks) {
		picks, donors := picks[start:end], donors[start:end]
		fold := folds[picks[0].fold]
		// One more column, of no inputs, measures the rows as they are.
		data, starts := fold.Data, append(fold.Transform.Starts(), fold.Data.Inputs)
		losses := make([]float64, len(fold.Transform)+1)
		p := newProbe(fold.Network, data, rowsOf(picks))
		perBatch := min(max(batchRows/len(picks), 1), len(losses))
		altered.Y = altered.Y[:0]
		for _, row := range slices.Repeat(p.rows, perBatch) {
			altered.Y = append(altered.Y, data.Y[int(row)*len(data.Heads):][:len(data.Heads)]...)
		}
		rows := resample.AllRows(perBatch * len(picks))
		for columns := range slices.Chunk(order.UpTo(len(losses)), perBatch) {
			altered.X = altered.X[:0]
			for _, c := range columns {
				altered.X = p.appendSums(altered.X, starts[c], func(i int) []float32 {
					return inputsOf(data, donors[i].row)[starts[c]:starts[c+1]]
				})
			}
			fit.EachLoss(p.tail, &altered, rows[:len(columns)*len(picks)], func(row int32, heads []fit.Losses) {
				for _, loss := range heads {
					losses[columns[int(row)/len(picks)]] += picks[int(row)%len(picks)].weight * bounded(loss.Squared)
				}
			})
		}
		for c, own := range fold.Transform {
			if place, used := places[own.Column]; used {
				rises[place] += losses[c] - losses[len(fold.Transform)]
			}
		}
	}
	return rises
}

// importance turns rises into shares. A column whose shuffling happened to help gets none.
func importance(transform feature.Transform, rises []float64, ranked []int) []model.Importance {
	total := math.SmallestNonzeroFloat64
	for _, rise := range rises {
		total += max(rise, 0)
	}
	shares := make([]model.Importance, len(ranked))
	for i, c := range ranked {
		shares[i] = model.Importance{Column: transform[c].Column, Value: words.Significant(max(rises[c], 0)/total, 3)}
	}
	return shares
}
