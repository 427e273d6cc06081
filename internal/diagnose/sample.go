package diagnose

import (
	"iter"
	"math/rand/v2"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
)

// A pick is a row that a fold held out. Its weight is the number of rows that it represents.
type pick struct {
	fold, row int32
	weight    float64
}

// heldOut lists every fold's rows that have any weight, without copying them.
type heldOut struct {
	data        *network.Data
	folds       []Fold
	times       []uint16 // how many folds hold each row out
	rows        int
	appearances int
}

func newHeldOut(data *network.Data, folds []Fold) *heldOut {
	h := &heldOut{data: data, folds: folds, times: make([]uint16, data.Rows)}
	for _, fold := range folds {
		for _, row := range fold.Rows {
			if h.data.Weight(row) > 0 {
				if h.times[row] == 0 {
					h.rows++
				}
				h.times[row]++
				h.appearances++
			}
		}
	}
	return h
}

// picks yields fold after fold, sharing each row's weight among its folds.
func (h *heldOut) picks(yield func(pick) bool) {
	for f, fold := range h.folds {
		for _, row := range fold.Rows {
			if h.times[row] > 0 && !yield(pick{int32(f), row, h.data.Weight(row) / float64(h.times[row])}) {
				return
			}
		}
	}
}

// classOversampling gives each row a factor on its chance of being sampled, so that the rare
// classes of the first class target are not missed. About half of a sample is
// then shared equally among the classes.
func classOversampling(targets []objective.Target, data *network.Data, picks iter.Seq[pick]) func(row int32) float64 {
	for t, target := range targets {
		if len(target.Classes) == 0 {
			continue
		}
		class := func(row int32) int { return int(data.Y[int(row)*len(targets)+t]) }
		totals, total := make([]float64, len(target.Classes)), 0.0
		for p := range picks {
			totals[class(p.row)] += p.weight
			total += p.weight
		}
		even := total / float64(len(totals))
		return func(row int32) float64 { return 1 + even/totals[class(row)] }
	}
	return func(int32) float64 { return 1 }
}

// draw is stratified sampling with replacement: it takes one pick from each of count equal strata, in order, with
// a chance in proportion to its weight times its oversampling. The picks are reweighted so that their sums estimate
// those of all. Unlike a fixed stride, this cannot fall in step with a periodic table.
func draw(picks iter.Seq[pick], count int, oversampling func(row int32) float64, random *rand.Rand) []pick {
	var total float64
	for p := range picks {
		total += p.weight * oversampling(p.row)
	}
	stratum := total / float64(count)
	drawn := make([]pick, 0, count)
	passed, next := 0.0, random.Float64()*stratum
	for p := range picks {
		passed += p.weight * oversampling(p.row)
		for len(drawn) < count && min(next, total) <= passed {
			drawn = append(drawn, pick{p.fold, p.row, stratum / oversampling(p.row)})
			next = (float64(len(drawn)) + random.Float64()) * stratum
		}
	}
	return drawn
}

// byFold yields the start and end of each run of picks that share a fold.
func byFold(picks []pick) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start, end := 0, 1; start < len(picks); end++ {
			if end < len(picks) && picks[end].fold == picks[start].fold {
				continue
			}
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

func rowsOf(picks []pick) []int32 {
	rows := make([]int32, len(picks))
	for i, p := range picks {
		rows[i] = p.row
	}
	return rows
}
