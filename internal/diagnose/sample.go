package diagnose

import (
	"iter"
	"math/rand/v2"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
)

// A pick is a row as one fold held it out, and the amount of rows that it stands for.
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

// classRarity says how much to favour each row in a sample, so that the rare
// classes of the first class target are not missed. About half of a sample is
// then shared equally among the classes.
func classRarity(targets []objective.Target, data *network.Data, picks iter.Seq[pick]) func(row int32) float64 {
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

// draw takes count picks, in order and perhaps repeated, each with a chance in
// proportion to its weight times its favour. It reweights them so that their
// sums estimate those of all the picks. One comes from each of count equal
// stretches, which is steadier than drawing independently, and cannot fall in
// step with a periodic table as a fixed stride could.
func draw(picks iter.Seq[pick], count int, favour func(row int32) float64, random *rand.Rand) []pick {
	var total float64
	for p := range picks {
		total += p.weight * favour(p.row)
	}
	stretch := total / float64(count)
	drawn := make([]pick, 0, count)
	passed, next := 0.0, random.Float64()*stretch
	for p := range picks {
		passed += p.weight * favour(p.row)
		for len(drawn) < count && min(next, total) <= passed {
			drawn = append(drawn, pick{p.fold, p.row, stretch / favour(p.row)})
			next = (float64(len(drawn)) + random.Float64()) * stretch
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
