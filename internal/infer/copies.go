package infer

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/resample"
)

// cellHash identifies a cell's value and its place among the columns. A row's
// hash is the sum of its cells', so one column can be taken out again.
func (v *variable) cellHash(place, row int) uint64 {
	salt := uint64(place+1) * 0x9e3779b97f4a7c15
	if v.labels != nil {
		return mix(uint64(v.labels.codes[row]) + salt)
	}
	return mix(numberKey(v.numbers[row]) + salt)
}

func partitionHashes(hashes []uint64) partition {
	return partitionBy(len(hashes), func(row int) uint64 { return hashes[row] })
}

// repeats are the sets of equal rows.
type repeats struct {
	partition
	distinct  int       // rows that differ in an input or a target
	areCopies bool      // of one another, rather than equal by chance
	differing *variable // the one input, if any, in which copies differ
}

// findRepeats counts the distinct rows and, if asked, judges whether equal rows are copies.
func findRepeats(f *frame, out *findings, judge bool) repeats {
	columns := slices.Concat(f.inputs(), f.targets)
	hashes := make([]uint64, f.rows)
	for place, v := range columns {
		for row := range hashes {
			hashes[row] += v.cellHash(place, row)
		}
	}
	equal := repeats{partition: partitionHashes(hashes)}
	equal.distinct = len(equal.counts)
	if !judge || len(f.targets) == 0 {
		return equal
	}
	if near, differing := nearCopies(f, columns, hashes, equal.distinct); differing != nil {
		return repeats{near, equal.distinct, true, differing}
	}
	if equal.distinct == f.rows {
		return equal
	}
	if !repeatedWhole(equal.partition) && ablation.On("chance-repeats") && repeatsByChance(columns, hashes) {
		if float64(equal.distinct) < nearlyAll*float64(f.rows) {
			out.notef("The %d rows hold %d distinct ones. With so few possible rows, repeats are to be expected, "+
				"so they are not treated as copies.", f.rows, equal.distinct)
		}
		return equal
	}
	// A row that makes up much of the table will recur in new data too, and would fill a fold by itself.
	for row, set := range equal.codes {
		if n := int(equal.counts[set]); n > f.rows/5 && n > 2*f.rows/equal.distinct {
			equal.codes[row] = -1
		}
	}
	equal.areCopies = equal.distinct > 1
	return equal
}

// nearCopies finds an input without which many more rows are equal, such as the
// date of an export. Two of the other columns must be fine enough to rule out chance.
func nearCopies(f *frame, columns []*variable, hashes []uint64, distinctRows int) (near partition, differing *variable) {
	without := func(place int, rows []int32) partition {
		rest := resample.Gather(hashes, rows)
		for i, row := range rows {
			rest[i] -= columns[place].cellHash(place, int(row))
		}
		return partitionHashes(rest)
	}
	// Pairs in a sample grow with the square of its size, so a small one is enough.
	rows := resample.Sample(resample.Layout{Rows: f.rows}, 16*int(math.Sqrt(float64(f.rows))), 0)
	best, fewest := -1, len(partitionHashes(resample.Gather(hashes, rows)).counts)
	for place := range len(columns) - len(f.targets) {
		if distinct := len(without(place, rows).counts); distinct < fewest {
			best, fewest = place, distinct
		}
	}
	if best < 0 || !ablation.On("near-copies") {
		return partition{}, nil
	}
	near = without(best, resample.AllRows(f.rows))
	if len(near.counts) < manyLevels || float64(len(near.counts)) > nearlyAll*float64(distinctRows) {
		return partition{}, nil
	}
	fine := 0
	for place, v := range columns {
		if place == best || 2*len(partitionBy(f.rows, func(row int) uint64 { return v.cellHash(place, row) }).counts) < len(near.counts) {
			continue
		}
		if fine++; fine == 2 {
			return near, columns[best]
		}
	}
	return partition{}, nil
}

// repeatedWhole reports whether a whole table was pasted in several times: every
// count is then a multiple of one number, which chance does not bring about.
func repeatedWhole(equal partition) bool {
	divisor := int32(0)
	for _, n := range equal.counts {
		for n != 0 {
			divisor, n = n, divisor%n
		}
	}
	return divisor > 1 && len(equal.counts) >= 2*fewestForEvidence
}

// repeatsByChance compares the pairs of equal rows with the number that chance
// would give. If two random rows agree in a column with probability q, then for
// each pair that differs only in that column, q/(1-q) pairs agree by chance.
// Counting near misses allows for columns that depend on one another.
func repeatsByChance(columns []*variable, hashes []uint64) bool {
	const mostRows, mostColumns, margin = 10_000, 16, 4
	rows := resample.Sample(resample.Layout{Rows: len(hashes)}, mostRows, 0)
	whole := resample.Gather(hashes, rows)
	observed := partitionHashes(whole).pairs()
	allPairs := float64(len(rows)) * float64(len(rows)-1) / 2

	var nearMisses, chanceOfDiffering float64
	cell, rest := make([]uint64, len(rows)), make([]uint64, len(rows))
	for place := 0; place < len(columns); place += 1 + (len(columns)-1)/mostColumns {
		for i, row := range rows {
			cell[i] = columns[place].cellHash(place, int(row))
			rest[i] = whole[i] - cell[i]
		}
		q := (partitionHashes(cell).pairs() - observed) / max(1, allPairs-observed)
		nearMisses += q * (partitionHashes(rest).pairs() - observed)
		chanceOfDiffering += 1 - q
	}
	// Where the few distinct rows differ in several columns at once, there are no near misses to count.
	fewPossible := observed > allPairs/fewestForEvidence
	return fewPossible || observed > 0 && observed*chanceOfDiffering <= margin*nearMisses
}

// joinCopies merges the groups that copies of a row connect.
func joinCopies(groups []int32, copies partition) []int32 {
	parent := make([]int32, slices.Max(groups)+1)
	for group := range parent {
		parent[group] = int32(group)
	}
	root := func(group int32) int32 {
		for parent[group] != group {
			parent[group] = parent[parent[group]]
			group = parent[group]
		}
		return group
	}
	firstGroup := slices.Repeat([]int32{-1}, len(copies.counts))
	for row, set := range copies.codes {
		switch {
		case set < 0:
		case firstGroup[set] < 0:
			firstGroup[set] = groups[row]
		default:
			parent[root(groups[row])] = root(firstGroup[set])
		}
	}
	joined := partitionBy(len(groups), func(row int) uint64 { return uint64(root(groups[row])) })
	if int(joined.counts[joined.largest()]) > len(groups)/2 {
		return groups // so long a chain would leave too little to validate on
	}
	return joined.codes
}
