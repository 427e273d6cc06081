package infer

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
)

const closeCorrelation = 0.9 // Spearman's, above which two columns move together

// sweptInput finds an input that was set by a rig while the rows were logged, and
// that leaves time nothing to explain. Validating on later rows would then test
// only how networks extrapolate it.
func sweptInput(f *frame, time *variable) *variable {
	if len(f.targets) == 0 {
		return nil
	}
	settings := f.where(func(v *variable) bool { return v.Role == feature.Numeric && v != time && !splitName(v.Name).calendar() })
	if stepped := outerLoop(settings, time); stepped != nil {
		return stepped
	}
	var closest *variable
	best := closeCorrelation
	for _, v := range settings {
		if r := math.Abs(rankCorrelation(time, v, f.sample)); r > best {
			closest, best = v, r
		}
	}
	if closest == nil || driftsAlong(f, time, closest) {
		return nil
	}
	return closest
}

// outerLoop finds a setting that was held at each of some evenly spaced levels in
// turn, while another went through all of its own. One level for each moment is no
// sweep, but a panel.
func outerLoop(settings []*variable, time *variable) *variable {
	const mostLevels, mostSettings = 500, 8
	var stepped []*variable
	var sets []partition
	for _, v := range settings {
		levels, few := fewValues(v.numbers, min(mostLevels, len(v.numbers)/3))
		if few && len(levels) >= 3 && isRegular(levels) && len(stepped) < mostSettings {
			if p := partitionNumbers(v.numbers); p.ofOneSize() {
				stepped, sets = append(stepped, v), append(sets, p)
			}
		}
	}
	for i, outer := range sets {
		if outer.inBlocks() && !slices.Equal(outer.codes, partitionNumbers(time.numbers).codes) && slices.ContainsFunc(sets, outer.crosses) {
			return stepped[i]
		}
	}
	return nil
}

// crosses reports whether nearly every set of p meets every set of q.
func (p partition) crosses(q partition) bool {
	both := partitionBy(len(p.codes), func(row int) uint64 { return uint64(p.codes[row])<<32 + uint64(q.codes[row]) })
	return float64(len(both.counts)) >= nearlyAll*float64(len(p.counts)*len(q.counts))
}
