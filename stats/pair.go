package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// tieShare is the share of the largest loss within which values count as equal.
const tieShare = 1e-12

// A pair holds two models' losses while they are tested. Its slices are reused,
// so MultiTest's millions of tests allocate nothing.
type pair struct {
	differences []float64 // favoured less challenger, over the largest loss; ties are exactly 0
	ranked      []rankedValue
	shares      []float64
}

func (p *pair) test(r Rule, favoured, challenger []float64) Result {
	scale := largest(favoured, challenger)
	switch {
	case r.Test == RankSum:
		return p.rankSum(favoured, challenger, tieShare*scale)
	case math.IsInf(scale, 1):
		return lowerMean(Mean(favoured) > Mean(challenger), len(favoured))
	}
	p.differences = p.differences[:0]
	for i := range favoured {
		p.differences = append(p.differences, snap(favoured[i]/scale-challenger[i]/scale))
	}
	d := p.differences
	folds := float64(len(d))
	switch r.Test {
	case PairedT:
		return pairedT(d, 0)
	case CorrectedT:
		if r.TestTrainRatio == 0 {
			return pairedT(d, 1/(folds-1))
		}
		return pairedT(d, r.TestTrainRatio)
	case FiveByTwoT:
		return studentT(d[0], snap(math.Sqrt(withinSplits(d)/5)), 5, len(d))
	case FiveByTwoF:
		return fiveByTwoF(d)
	case SignedRank:
		return p.signedRank()
	case Sign:
		return sign(d)
	case McNemar:
		return McNemarCounts(countSigns(d))
	default:
		return lowerMean(snap(Mean(d)) > 0, len(d))
	}
}

// Mean is the arithmetic mean of the values.
func Mean(values []float64) float64 { return total(values) / float64(len(values)) }

// Variance is the sample variance Σ(x−mean)²/(n−1), and 0 for a single value.
func Variance(values []float64) float64 {
	mean, sum := Mean(values), 0.0
	for _, v := range values {
		sum += (v - mean) * (v - mean)
	}
	return sum / float64(max(len(values)-1, 1))
}

// largest is the greatest absolute loss, or 1 when all are 0.
func largest(losses ...[]float64) float64 {
	scale := 0.0
	for _, folds := range losses {
		for _, loss := range folds {
			if size := math.Abs(loss); size > scale {
				scale = size
			}
		}
	}
	if scale == 0 {
		return 1
	}
	return scale
}

// snap turns rounding noise into 0, in a value measured against the largest loss.
func snap(x float64) float64 {
	if math.Abs(x) <= tieShare {
		return 0
	}
	return x
}

func lowerMean(challengerWins bool, folds int) Result {
	if challengerWins {
		return Result{Statistic: 1, P: 0, N: folds}
	}
	return Result{P: 1, N: folds}
}

func pairedT(d []float64, testTrainRatio float64) Result {
	folds := float64(len(d))
	deviation := snap(math.Sqrt(Variance(d)))
	return studentT(snap(Mean(d)), deviation*math.Sqrt(1/folds+testTrainRatio), folds-1, len(d))
}

// studentT takes the upper tail at difference/standardError. With no error, the
// difference's sign decides: a model that loses every fold by the same margin has lost.
func studentT(difference, standardError, df float64, folds int) Result {
	if standardError == 0 {
		result := Result{P: 1, N: folds, Degenerate: true}
		if difference != 0 {
			result.Statistic = math.Copysign(math.Inf(1), difference)
		}
		if difference > 0 {
			result.P = 0
		}
		return result
	}
	t := difference / standardError
	var tail float64
	if t*t < 1e-2 { // df/(df+t²) would round towards 1
		tail = (1 - mathext.RegIncBeta(0.5, df/2, t*t/(df+t*t))) / 2
	} else {
		tail = mathext.RegIncBeta(df/2, 0.5, df/(df+t*t)) / 2
	}
	if t < 0 {
		tail = 1 - tail
	}
	return Result{Statistic: t, P: tail, N: folds}
}

// withinSplits is the 5×2 tests' S.
func withinSplits(d []float64) float64 {
	sum := 0.0
	for i := 0; i < len(d); i += 2 {
		gap := snap(d[i] - d[i+1])
		sum += gap * gap / 2
	}
	return sum
}

func fiveByTwoF(d []float64) Result {
	squares := 0.0
	for _, difference := range d {
		squares += difference * difference
	}
	within := withinSplits(d)
	result := Result{P: 1, TwoSided: 1, N: len(d), Degenerate: within == 0}
	if squares > 0 {
		result.Statistic = squares / (2 * within)
		result.TwoSided = mathext.RegIncBeta(2.5, 5, 5/(5+10*result.Statistic))
	}
	if snap(Mean(d)) > 0 {
		result.P = result.TwoSided
	}
	return result
}

func countSigns(d []float64) (positive, negative int) {
	for _, difference := range d {
		if difference > 0 {
			positive++
		} else if difference < 0 {
			negative++
		}
	}
	return positive, negative
}

func sign(d []float64) Result {
	wins, defeats := countSigns(d)
	result := Result{Statistic: float64(wins), P: coinTail(wins, wins+defeats), N: wins + defeats, Degenerate: wins+defeats == 0}
	// Without this rule of the 2009 paper, no corrected test on ten folds could ever reject.
	if wins == len(d) && wins >= 10 {
		result.P = 0
	}
	return result
}

// McNemarCounts is McNemar's exact test, given the number of rows that only the
// favoured model got wrong and the number that only the challenger got wrong.
func McNemarCounts(onlyFavouredWrong, onlyChallengerWrong int) Result {
	rows := onlyFavouredWrong + onlyChallengerWrong
	return Result{
		Statistic:  float64(onlyFavouredWrong),
		P:          coinTail(onlyFavouredWrong, rows),
		TwoSided:   min(1, 2*coinTail(max(onlyFavouredWrong, onlyChallengerWrong), rows)),
		N:          rows,
		Degenerate: rows == 0,
	}
}

// coinTail is the chance of at least that many heads in so many fair tosses.
func coinTail(heads, tosses int) float64 {
	if heads <= 0 {
		return 1
	}
	// Counting is exact while the sums fit a float64, and a p-value such as 1/8 may equal the level.
	if tosses <= 50 {
		ways, total := 1.0, 0.0
		for n := tosses; n >= heads; n-- {
			total += ways
			ways = ways * float64(n) / float64(tosses-n+1)
		}
		return math.Ldexp(total, -tosses)
	}
	return mathext.RegIncBeta(float64(heads), float64(tosses-heads+1), 0.5)
}
