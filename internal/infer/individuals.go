package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/resample"
)

// identifiesIndividuals tells a repeating identifier, whose values will be new
// at predict time, from a category with many levels, whose values will recur.
func identifiesIndividuals(f *frame, v *variable, sets partition) bool {
	named, levels := splitName(v.Name), len(sets.counts)
	designed, serial := sets.inBlocks() || sets.ofOneSize(), v.labels != nil && serialLike(v.labels.levels)
	fewest := manyLevels
	switch {
	case designed && named.individual() && (v.labels == nil || len(named) > 1 || serial):
		fewest = fewestForEvidence / 2
	case v.labels != nil && (serial || named.individual()) && levels < manyLevels && countTraits(f, v, sets) > 1:
		fewest = fewestForEvidence / 2
	}
	dense := v.highest-v.lowest < 1.5*float64(levels)
	effective := sets.effectiveSets()
	fewDominate := effective < float64(levels)/4 && effective < 2*manyLevels
	switch {
	case levels < fewest || fewDominate || named.has(categoryWords) || named.postal() || named.calendar():
		return false
	case named.individual() && (named.identifier() || v.labels != nil || designed || dense && v.lowest <= 1 ||
		sameLength(v) && v.lowest >= 1000): // a column of numbers called ticket may be its price
		return true
	case named.identifier() && (designed || sets.filled() < manyLevels*levels):
		return true // whereas a few that turn up again and again, in any order, will turn up in new rows too
	case v.labels != nil && levels >= 50 && sets.filled() < 3*levels:
		return true // too rare to learn from, but their rows still belong together
	case serial && designed && sets.filled() <= 2*levels*levels:
		return true
	}
	traits := countTraits(f, v, sets)
	return traits > 1 || traits == 1 && (serial || named.identifier() || sets.inBlocks() || designed && (dense || v.labels != nil))
}

// serialLike reports labels that are one prefix and a number, such as U017, or long codes of one length.
func serialLike(levels []string) bool {
	prefix := strings.TrimRight(levels[len(levels)/2], digits)
	return !slices.ContainsFunc(levels[:min(len(levels), sampleRows)], func(level string) bool {
		numbered := prefix != "" && level != prefix && strings.TrimRight(level, digits) == prefix
		hashed := len(level) >= 8 && len(level) == len(levels[0]) && strings.ContainsAny(level, digits)
		return !numbered && !hashed
	})
}

// countTraits counts, up to two, the measurements that are all but fixed within
// each set and differ between them, so that a network could recognise individuals
// by them. A smooth function of a numeric v, such as an angle's sine, is no trait.
func countTraits(f *frame, v *variable, sets partition) (traits int) {
	const mostColumns = 32
	if sets.filled() < 2*len(sets.counts) || !ablation.On("fixed-measurements") {
		return 0
	}
	rows := sets.sampleWithRepeats()
	measurements := f.where(func(other *variable) bool { return other != v && other.Role == feature.Numeric })
	for _, other := range measurements[:min(len(measurements), mostColumns)] {
		s := newDispersion(other.numbers, sets, rows)
		if s.within < 0.1 && len(partitionNumbers(s.means).counts) >= len(s.means)/4 && (v.labels != nil || s.jumpsAlong(v)) {
			if traits++; traits == 2 {
				break
			}
		}
	}
	return traits
}

// sampleWithRepeats picks rows from so few sets that each is met several times, however long the table.
func (p partition) sampleWithRepeats() []int32 {
	const enoughSets = 200
	var rows []int32
	step := int32(max(1, len(p.counts)/enoughSets))
	for row, set := range p.codes {
		if set >= 0 && set%step == 0 && p.counts[set] > 1 {
			rows = append(rows, int32(row))
		}
	}
	return resample.Gather(rows, resample.Sample(resample.Layout{Rows: len(rows)}, sampleRows, 0))
}

// A dispersion is how a column's values vary within sets of rows, and between them.
type dispersion struct {
	within float64   // the variance within sets, as a share of the whole; NaN without repeats
	means  []float64 // of each set that was met
	rows   []int32   // a row of each
}

// newDispersion takes a value for each row of the table, and looks at the given rows.
func newDispersion(values []float64, sets partition, rows []int32) dispersion {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return sets.codes[row] < 0 || math.IsNaN(values[row]) })
	met := partitionBy(len(rows), func(i int) uint64 { return uint64(sets.codes[rows[i]]) })
	s := dispersion{within: math.NaN(), means: make([]float64, len(met.counts)), rows: make([]int32, len(met.counts))}
	repeats := len(rows) - len(met.counts)
	if repeats < fewestForEvidence || len(met.counts) < 2 {
		return s
	}
	seen := make([]float64, len(met.counts))
	var mean, total, within float64
	for i, set := range met.codes { // Welford's updates keep a fixed value exact
		x := values[rows[i]]
		seen[set]++
		fromSet, fromAll := x-s.means[set], x-mean
		s.means[set], mean = s.means[set]+fromSet/seen[set], mean+fromAll/float64(i+1)
		within, total = within+fromSet*(x-s.means[set]), total+fromAll*(x-mean)
		s.rows[set] = rows[i]
	}
	s.within = within / float64(repeats) / (total / float64(len(rows)-1))
	return s
}

// jumpsAlong reports whether sets with neighbouring values of v are hardly more alike than any others.
func (s dispersion) jumpsAlong(v *variable) bool {
	return serialCorrelation(resample.Gather(ranks(s.means), orderBy(resample.Gather(v.numbers, s.rows)))) < 0.5
}

// fixedFor reports whether each individual keeps one value of the column, give or take a slip.
func fixedFor(f *frame, individuals partition, v *variable) bool {
	values := make([]float64, f.rows)
	for row := range values {
		values[row] = v.valueAt(int32(row))
	}
	return newDispersion(values, individuals, resample.AllRows(f.rows)).within < 0.01
}

// valuePerSet gives each set's value, if no set holds two.
func valuePerSet(values []float64, sets partition) (perSet []float64, fixed bool) {
	perSet = slices.Repeat([]float64{math.NaN()}, len(sets.counts))
	for row, set := range sets.codes {
		switch x := values[row]; {
		case set < 0 || math.IsNaN(x):
		case math.IsNaN(perSet[set]):
			perSet[set] = x
		case perSet[set] != x:
			return nil, false
		}
	}
	return perSet, true
}

func (v *variable) setAsideAsIdentifier(sets partition) {
	v.individuals = &sets
	v.leaveOut(fmt.Sprintf("an identifier with %d values that repeat", len(sets.counts)))
}
