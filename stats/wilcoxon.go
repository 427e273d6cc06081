package stats

import (
	"cmp"
	"math"
	"slices"
)

// maxExactSignedRank bounds the exact count, whose cost is cubic.
const maxExactSignedRank = 300

type rankedValue struct {
	value   float64
	counted bool // whether its rank goes into the statistic
	doubled int  // twice its rank, which is whole even when ties are averaged
}

// rank sorts and ranks the values. It returns twice the sum of the counted
// ranks, and Σ(t³−t) over the sizes t of the groups of ties.
func rank(values []rankedValue, tolerance float64) (doubledSum int, ties float64) {
	slices.SortFunc(values, func(a, b rankedValue) int { return cmp.Compare(a.value, b.value) })
	for start := 0; start < len(values); {
		end := start + 1
		for end < len(values) && values[end].value-values[start].value <= tolerance {
			end++
		}
		for i := start; i < end; i++ {
			values[i].doubled = start + 1 + end
			if values[i].counted {
				doubledSum += values[i].doubled
			}
		}
		size := float64(end - start)
		ties += size*size*size - size
		start = end
	}
	return doubledSum, ties
}

func normalTail(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

func (p *pair) rankSum(favoured, challenger []float64, tolerance float64) Result {
	p.ranked = p.ranked[:0]
	for i := range favoured {
		p.ranked = append(p.ranked, rankedValue{value: favoured[i], counted: true}, rankedValue{value: challenger[i]})
	}
	doubledSum, ties := rank(p.ranked, tolerance)
	k, n := float64(len(favoured)), float64(len(p.ranked))
	result := Result{Statistic: float64(doubledSum) / 2, P: 1, N: len(favoured)}
	variance := k * k / 12 * (n + 1 - ties/(n*(n-1)))
	if variance <= 0 {
		result.Degenerate = true
		return result
	}
	result.P = normalTail((result.Statistic - k*(n+1)/2 - 0.5) / math.Sqrt(variance))
	return result
}

// RankSumExact is the exact p-value of the RankSum test: the share of all ways
// to deal the ranks that give the favoured model a sum at least as large as its
// own. The cost grows with the fourth power of the number of folds.
func RankSumExact(favoured, challenger []float64) (float64, error) {
	if err := (Rule{Test: RankSum}).check(favoured, challenger); err != nil {
		return 0, err
	}
	var p pair
	observed := int(2 * p.test(Rule{Test: RankSum}, favoured, challenger).Statistic)
	folds := len(favoured)
	// ways[n][s] counts the sets of n ranks whose doubled sum is s.
	ways := make([][]float64, folds+1)
	for n := range ways {
		ways[n] = make([]float64, 4*folds*n+1)
	}
	ways[0][0] = 1
	for _, value := range p.ranked {
		for n := folds; n > 0; n-- {
			for sum, count := range ways[n-1] {
				ways[n][sum+value.doubled] += count
			}
		}
	}
	return total(ways[folds][observed:]) / total(ways[folds]), nil
}

func (p *pair) signedRank() Result {
	p.ranked = p.ranked[:0]
	for _, difference := range p.differences {
		if difference != 0 {
			p.ranked = append(p.ranked, rankedValue{value: math.Abs(difference), counted: difference > 0})
		}
	}
	doubledSum, ties := rank(p.ranked, tieShare)
	count := len(p.ranked)
	result := Result{Statistic: float64(doubledSum) / 2, N: count, Degenerate: count == 0}
	if count > maxExactSignedRank {
		n := float64(count)
		result.P = normalTail((result.Statistic - n*(n+1)/4 - 0.5) / math.Sqrt(n*(n+1)*(2*n+1)/24-ties/48))
		return result
	}
	// shares[s] is the share of sign assignments whose positive ranks have the doubled sum s.
	p.shares = append(p.shares[:0], make([]float64, count*(count+1)+1)...)
	p.shares[0] = math.Ldexp(1, -count)
	reached := 0
	for _, value := range p.ranked {
		for sum := reached; sum >= 0; sum-- {
			p.shares[sum+value.doubled] += p.shares[sum]
		}
		reached += value.doubled
	}
	result.P = min(1, total(p.shares[doubledSum:]))
	return result
}

func total(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum
}
