package resample

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// units are what gets dealt out: groups where there are groups, and otherwise rows.
type units struct {
	rows   int
	count  int
	ofRow  []int32   // nil when each row is a unit
	sizes  []int32   // nil when each row is a unit
	strata [][]int32 // the units of each stratum that has any
}

func newUnits(l Layout) *units {
	u := &units{rows: l.Rows, count: l.Rows}
	stratumOf := l.Strata
	if l.Groups != nil {
		u.numberGroups(l.Groups)
		if l.Strata != nil {
			stratumOf = u.rarestStrata(l.Strata)
		}
	}
	if stratumOf == nil {
		u.strata = [][]int32{AllRows(u.count)}
		return u
	}
	for _, size := range countEach(stratumOf) {
		u.strata = append(u.strata, make([]int32, 0, size))
	}
	for unit, stratum := range stratumOf {
		u.strata[stratum] = append(u.strata[stratum], int32(unit))
	}
	u.strata = slices.DeleteFunc(u.strata, func(members []int32) bool { return len(members) == 0 })
	return u
}

// numberGroups numbers groups by first appearance, so that the result does not
// depend on how the caller numbered them.
func (u *units) numberGroups(groups []int32) {
	numberFromOne := make([]int32, slices.Max(groups)+1)
	u.ofRow = make([]int32, len(groups))
	for row, group := range groups {
		if numberFromOne[group] == 0 {
			u.sizes = append(u.sizes, 0)
			numberFromOne[group] = int32(len(u.sizes))
		}
		u.ofRow[row] = numberFromOne[group] - 1
		u.sizes[u.ofRow[row]]++
	}
	u.count = len(u.sizes)
}

// rarestStrata files each group under the rarest class among its rows, since
// that is the class which most needs spreading.
func (u *units) rarestStrata(strata []int32) []int32 {
	counts := countEach(strata)
	rarest := slices.Repeat([]int32{-1}, u.count)
	for row, stratum := range strata {
		if known := &rarest[u.ofRow[row]]; *known < 0 || counts[stratum] < counts[*known] {
			*known = stratum
		}
	}
	return rarest
}

func countEach(codes []int32) []int {
	counts := make([]int, slices.Max(codes)+1)
	for _, code := range codes {
		counts[code]++
	}
	return counts
}

func (u *units) of(row int) int32 {
	if u.ofRow == nil {
		return int32(row)
	}
	return u.ofRow[row]
}

func (u *units) size(unit int32) int {
	if u.sizes == nil {
		return 1
	}
	return int(u.sizes[unit])
}

func shuffle(values []int32, random *rand.Rand) {
	random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
}

// deal gives each unit one of k parts. Largest units go first, each to the part
// with fewest rows of its stratum, and among those the part with fewest rows.
func (u *units) deal(k int, random *rand.Rand) (partOf []int32) {
	partOf = make([]int32, u.count)
	inStratum, total := make([]int, k), make([]int, k)
	for _, members := range u.strata {
		shuffle(members, random)
		if u.sizes != nil {
			slices.SortStableFunc(members, func(a, b int32) int { return cmp.Compare(u.sizes[b], u.sizes[a]) })
		}
		clear(inStratum)
		for _, unit := range members {
			part := 0
			for p := 1; p < k; p++ {
				if inStratum[p] < inStratum[part] || inStratum[p] == inStratum[part] && total[p] < total[part] {
					part = p
				}
			}
			partOf[unit] = int32(part)
			inStratum[part] += u.size(unit)
			total[part] += u.size(unit)
		}
	}
	return partOf
}

// The two parts that draw makes.
const (
	leftOut int32 = iota
	drawn
)

// draw picks about the given share of each stratum's rows, but at least
// `fewest` units of each stratum that has so many. One stratum's rounding is
// carried into the next, so many small strata still add up to the share.
func (u *units) draw(share float64, fewest int, random *rand.Rand) (partOf []int32) {
	partOf = make([]int32, u.count)
	owed := 0.0
	for _, members := range u.strata {
		for _, unit := range members {
			owed += share * float64(u.size(unit))
		}
		for i := range members {
			j := i + random.IntN(len(members)-i)
			members[i], members[j] = members[j], members[i]
			size := float64(u.size(members[i]))
			if i >= fewest && owed < size/2 {
				break
			}
			partOf[members[i]] = drawn
			owed -= size
		}
		owed = math.Max(owed, -1) // a rare class's extra rows are not taken from the next class
	}
	return partOf
}

// fold tests on the rows of one part and trains on the rest.
func (u *units) fold(partOf []int32, part int32) Fold {
	test := u.rowsWhere(func(unit int32) bool { return partOf[unit] == part })
	train := u.rowsWhere(func(unit int32) bool { return partOf[unit] != part })
	return Fold{Train: train, Test: test}
}

// rowsWhere lists the rows of the chosen units, ascending.
func (u *units) rowsWhere(chosen func(unit int32) bool) []int32 {
	count := 0
	for unit := range int32(u.count) {
		if chosen(unit) {
			count += u.size(unit)
		}
	}
	rows := make([]int32, 0, count)
	for row := range u.rows {
		if chosen(u.of(row)) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
