package encode

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

const (
	manyLevels = 20   // fewer different values than this suggest categories, not individuals
	nearlyAll  = 0.95 // the share of distinct values above which "every value is different"
)

// leaveOutIdentifiers sets aside columns that name rows or individuals rather
// than describe them. Those that repeat may go on to group the folds.
func (a *analyser) leaveOutIdentifiers() {
	var counters []*variable
	for _, v := range a.currentInputs() {
		switch {
		case v.wish.keep || v.Role == Date:
		case v.labels != nil:
			a.judgeText(v)
		case v.whole && a.judgeWholeNumbers(v):
			counters = append(counters, v)
		}
	}
	others := slices.DeleteFunc(a.currentInputs(), func(v *variable) bool { return slices.Contains(counters, v) })
	for _, v := range counters {
		if v.counter = true; !a.isSweep(v, others) {
			v.leaveOut("a row counter")
		}
	}
}

func (a *analyser) judgeText(v *variable) {
	l := v.labels
	distinct, filled := len(l.levels), l.filled()
	switch {
	case distinct > filled/2 && distinct >= fewestForEvidence && isProse(l.levels):
		v.leaveOut("free text")
	case distinct == filled && distinct > 2:
		v.leaveOut("an identifier: every value is different")
	case l.nearlyAllDifferent():
		v.leaveOut("an identifier: nearly every value is different")
	case a.identifiesIndividuals(v, l.partition):
		v.setAsideAsIdentifier(l.partition)
	case !a.literal && len(l.category(false, false).Levels) == 0:
		v.leaveOut(fmt.Sprintf("each of its %d values is too rare to learn from", distinct))
	}
}

// isProse reports whether labels average more than three words.
func isProse(levels []string) bool {
	levels = levels[:min(len(levels), sampleRows)]
	spaces := 0
	for _, level := range levels {
		spaces += strings.Count(level, " ")
	}
	return spaces > 2*len(levels)
}

// judgeWholeNumbers deals with numeric identifiers, except that it only reports
// an unexplained counter, which may yet be a real input.
func (a *analyser) judgeWholeNumbers(v *variable) (counter bool) {
	words, span := splitName(v.Name), v.highest-v.lowest+1
	if !words.numbering() && span < min(manyLevels, float64(a.Rows)) {
		return false
	}
	sets := partitionNumbers(v.numbers)
	distinct := float64(len(sets.counts))
	if distinct < nearlyAll*float64(sets.filled()) || distinct < fewestForEvidence/2 {
		switch {
		case a.identifiesIndividuals(v, sets):
			v.setAsideAsIdentifier(sets)
		case words.identifier() && !words.calendar():
			a.readLabels(v)
			v.Reason += "; its name says that the numbers are codes (--numeric overrides)"
			a.judgeText(v)
		}
		return false
	}
	switch {
	case words.calendar() || isUnixTime(v, words):
	case words.identifier(), words.individual() && len(words) > 1,
		words.numbering() && (span <= 2*distinct || sameLength(v) || direction(v.numbers) != 0):
		v.leaveOut("an identifier: every value is different, and its name suggests one")
	case span <= 1.5*distinct:
		return true
	case v.lowest >= 1e5 && sameLength(v) && a.Rows >= 5*fewestForEvidence && a.unrelatedToTargets(v) && evenlySpread(v):
		v.leaveOut("an identifier: long numbers that are all different and say nothing of the target")
	}
	return false
}

func sameLength(v *variable) bool {
	return v.lowest > 0 && math.Floor(math.Log10(v.lowest)) == math.Floor(math.Log10(v.highest))
}

// evenlySpread reports whether each quarter of the range holds about a quarter
// of the values, as with issued numbers and few measurements.
func evenlySpread(v *variable) bool {
	var quarters [4]int
	for _, x := range v.numbers {
		if !math.IsNaN(x) {
			quarters[min(3, int(4*(x-v.lowest)/(v.highest-v.lowest)))]++
		}
	}
	return 2*slices.Min(quarters[:]) > slices.Max(quarters[:])
}

func (a *analyser) unrelatedToTargets(v *variable) bool {
	return len(a.targets) > 0 && len(a.currentInputs()) > 1 && !anyRelated(v, a.targets, a.sample)
}

// isSweep tells a quantity that was stepped through 1, 2, 3, … from a row
// counter: it explains much of a target that the other inputs cannot.
func (a *analyser) isSweep(v *variable, others []*variable) bool {
	if words := splitName(v.Name); len(words) == 0 || words[0] == "column" && len(others) > 0 && direction(v.numbers) != 0 {
		return false
	}
	if len(others) == 0 {
		return true
	}
	return slices.ContainsFunc(a.targets, func(target *variable) bool {
		_, fewClasses := fewValues(target.numbers, manyLevels)
		if fewClasses && direction(v.numbers) != 0 && anyRelated(target, others, a.sample) {
			return false // the file is more likely to be sorted by class
		}
		fit := newRoughFit(target, others, a.sample)
		without := fit.unexplained()
		fit.addCurve(v)
		return without > 0.02 && fit.unexplained() < 0.7*without
	})
}

// identifiesIndividuals tells a repeating identifier, whose values will be new
// at predict time, from a category with many levels, whose values will recur.
func (a *analyser) identifiesIndividuals(v *variable, sets partition) bool {
	words, levels := splitName(v.Name), len(sets.counts)
	designed, fewest := byDesign(sets), manyLevels
	if designed && words.individual() && (v.labels == nil || len(words) > 1 || serialLike(v.labels.levels)) {
		fewest = fewestForEvidence / 2
	}
	dense := v.highest-v.lowest < 1.5*float64(levels)
	effective := sets.effectiveSets()
	fewDominate := effective < float64(levels)/4 && effective < 2*manyLevels
	switch {
	case levels < fewest || fewDominate || words.has(categoryWords) || words.calendar():
		return false
	case words.identifier():
		return true
	case words.individual(): // a column of numbers called ticket may be its price
		return v.labels != nil || designed || dense && v.lowest <= 1 || sameLength(v) && v.lowest >= 1000
	case v.labels == nil:
		return dense && designed && a.hasFingerprint(v, sets)
	case levels >= 50 && sets.filled() < 3*levels:
		return true // too rare to learn from, but their rows still belong together
	}
	serial := serialLike(v.labels.levels)
	return serial && designed && sets.filled() <= 2*levels*levels || (serial || designed) && a.hasFingerprint(v, sets)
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

// byDesign reports whether the sets are of one size or lie in blocks, as
// repeated measurements do and categories drawn at random do not.
func byDesign(sets partition) bool {
	blocks := 1
	for row := 1; row < len(sets.codes); row++ {
		if sets.codes[row] != sets.codes[row-1] {
			blocks++
		}
	}
	usual, ofUsualSize := sets.counts[orderBy(sets.counts)[len(sets.counts)/2]], 0
	for _, n := range sets.counts {
		if n == usual {
			ofUsualSize++
		}
	}
	return 10*blocks <= 11*len(sets.counts) || 10*ofUsualSize >= 8*len(sets.counts)
}

// hasFingerprint reports whether some measurement is fixed within each set and
// differs between them, so that a network could recognise individuals by it.
// A smooth function of a numeric v, such as an angle's sine, does not count.
func (a *analyser) hasFingerprint(v *variable, sets partition) bool {
	return slices.ContainsFunc(a.variables, func(other *variable) bool {
		if other == v || other.Role != Numeric {
			return false
		}
		traits, fixed := valuePerSet(other.numbers, sets)
		if !fixed || len(partitionNumbers(traits).counts) < len(traits)/4 {
			return false
		}
		if v.labels != nil {
			return true
		}
		own, _ := valuePerSet(v.numbers, sets)
		inOrder := make([]float64, 0, len(traits))
		for _, set := range orderBy(own) {
			inOrder = append(inOrder, traits[set])
		}
		return stat.Correlation(inOrder[1:], inOrder[:len(inOrder)-1], nil) < 0.5
	})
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
