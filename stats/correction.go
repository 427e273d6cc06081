package stats

import (
	"cmp"
	"slices"
)

// A Correction adjusts p-values so that a family of tests keeps its level.
type Correction string

// The corrections, for a family of M tests.
const (
	NoCorrection Correction = "none"
	Bonferroni   Correction = "bonferroni" // min(1, Mp)
	Holm         Correction = "holm"       // the running maximum of min(1, (M−i+1)pᵢ), smallest p first
)

// Corrections lists the corrections.
func Corrections() []Correction { return []Correction{NoCorrection, Bonferroni, Holm} }

// Adjust returns the adjusted p-values in the order given.
func (c Correction) Adjust(p []float64) []float64 {
	adjusted := slices.Clone(p)
	switch c {
	case Bonferroni:
		for i := range adjusted {
			adjusted[i] = min(1, float64(len(p))*p[i])
		}
	case Holm:
		holm(adjusted)
	case NoCorrection:
	}
	return adjusted
}

func holm(p []float64) {
	// Only the smallest p-values need sorting. If the first at or above bound is
	// adjusted to 1, the running maximum makes all later ones 1 as well.
	bound, small := 1.0, len(p)
	for _, candidate := range []float64{1e-4, 1e-2} {
		below := 0
		for _, value := range p {
			if value < candidate {
				below++
			}
		}
		if float64(len(p)-below)*candidate >= 1 {
			bound, small = candidate, below
			break
		}
	}
	ascending := make([]int, 0, small)
	for i, value := range p {
		if value < bound {
			ascending = append(ascending, i)
		} else {
			p[i] = 1
		}
	}
	slices.SortFunc(ascending, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	highest := 0.0
	for place, i := range ascending {
		highest = max(highest, min(1, float64(len(p)-place)*p[i]))
		p[i] = highest
	}
}
