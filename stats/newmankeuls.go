package stats

import (
	"cmp"
	"math"
	"slices"
)

// A Grouping is the outcome of the Newman–Keuls range test.
type Grouping struct {
	Means    []float64 // of each method, in the order given
	MSE      float64   // the mean of the methods' sample variances
	DF       int       // its degrees of freedom: K(n−1) for K methods with n results each
	Critical []float64 // the studentized range's critical value for runs of 2, 3, …, K means
	Order    []int     // the methods by ascending mean
	Groups   [][]int   // runs of Order with no clear difference; they may overlap, and cover every method
}

// NewmanKeuls groups methods whose mean losses do not differ at level alpha.
// losses has a row per method, each with the same number of results.
func NewmanKeuls(losses [][]float64, alpha float64) (Grouping, error) {
	if err := cmp.Or(checkAlpha(alpha), Rule{}.check(losses...)); err != nil {
		return Grouping{}, err
	}
	methods, results := len(losses), len(losses[0])
	tolerance := tieShare * largest(losses...)
	g := Grouping{DF: methods * (results - 1)}
	for method, row := range losses {
		g.Means = append(g.Means, Mean(row))
		g.MSE += Variance(row) / float64(methods)
		g.Order = append(g.Order, method)
		if method > 0 {
			g.Critical = append(g.Critical, StudentizedRange(alpha, method+1, g.DF))
		}
	}
	if math.Sqrt(g.MSE) <= tolerance {
		g.MSE = 0
	}
	slices.SortStableFunc(g.Order, func(a, b int) int {
		if math.Abs(g.Means[a]-g.Means[b]) <= tolerance {
			return 0
		}
		return cmp.Compare(g.Means[a], g.Means[b])
	})

	// Each start's longest acceptable run is a group, unless an earlier one holds it.
	standardError, covered := math.Sqrt(g.MSE/float64(results)), -1
	for first := range methods {
		for last := methods - 1; last > covered; last-- {
			gap := g.Means[g.Order[last]] - g.Means[g.Order[first]]
			if last == first || gap <= g.Critical[last-first-1]*standardError+tolerance {
				g.Groups = append(g.Groups, slices.Clone(g.Order[first:last+1]))
				covered = last
			}
		}
	}
	return g, nil
}

// StudentizedRange is the value q that the range of so many normal means, over
// their standard error on df degrees of freedom, exceeds with probability alpha.
// It is NaN unless 0 < alpha < 1, groups ≥ 2 and df ≥ 1.
func StudentizedRange(alpha float64, groups, df int) float64 {
	if checkAlpha(alpha) != nil || groups < 2 || df < 1 {
		return math.NaN()
	}
	excess := func(logQ float64) float64 {
		return math.Log(max(studentizedTail(math.Exp(logQ), groups, float64(df)), 1e-300) / alpha)
	}
	low, high := 1.0, 1.0
	atLow := excess(low)
	atHigh := atLow
	for atLow < 0 && low > -40 {
		high, atHigh = low, atLow
		low--
		atLow = excess(low)
	}
	for atHigh >= 0 && high < 700 {
		low, atLow = high, atHigh
		high += 0.5
		atHigh = excess(high)
	}
	// The Illinois form of false position; the tail is nearly straight on these scales.
	for range 100 {
		next := high - atHigh*(high-low)/(atHigh-atLow)
		atNext := excess(next)
		if atNext*atHigh < 0 {
			low, atLow = high, atHigh
		} else {
			atLow /= 2
		}
		high, atHigh = next, atNext
		if math.Abs(atNext) < 1e-11 {
			break
		}
	}
	return math.Exp(high)
}

// studentizedTail averages rangeTail(q·s) over s = √(χ²/df). Both integrands are
// smooth and vanish at each end, where the trapezoid rule converges fastest.
func studentizedTail(q float64, groups int, df float64) float64 {
	// Over u = ln s the density is proportional to exp(df·(u − (e²ᵘ−1)/2)), which peaks at 0.
	step := min(0.08, 0.4/math.Sqrt(df))
	var tail, mass float64
	for _, direction := range []float64{step, -step} {
		for u := direction / 2; ; u += direction {
			density := math.Exp(df * (u - math.Expm1(2*u)/2))
			tail += density * rangeTail(q*math.Exp(u), groups)
			mass += density
			if density <= 1e-12*tail {
				break
			}
		}
	}
	return tail / mass
}

// rangeTail is the chance that the range of so many standard normal values exceeds width.
func rangeTail(width float64, groups int) float64 {
	const step, reach = 0.2, 8.0
	if width > 40 {
		return 0
	}
	others, sum := float64(groups-1), 0.0
	for highest := -reach; highest <= reach+width/2; highest += step {
		below := normalTail(-highest)
		someFarBelow := -math.Expm1(others * math.Log1p(-min(1, normalTail(width-highest)/below)))
		sum += math.Exp(others*math.Log(below)-highest*highest/2) * someFarBelow
	}
	return sum * step * float64(groups) / math.Sqrt(2*math.Pi)
}
