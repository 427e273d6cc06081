package drift

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/mostnet/mostnet/internal/model"
)

const (
	// level bounds the chance that rows from the training distribution raise any
	// alarm. It is divided among all the tests (Bonferroni).
	level = 0.01
	// leastEffect is the smallest change in a share that counts, as Cohen's h: from
	// 50% to 54%, from 5% to 7%, or from nothing to 0.16%. With enough rows any change is significant.
	leastEffect = 0.08
)

// A proportion is some rows out of more.
type proportion struct{ rows, of int }

func (p proportion) share() float64 { return float64(p.rows) / float64(max(p.of, 1)) }

// The aspects of a distribution that are tested.
type aspect int

const (
	blanks  aspect = iota
	outside        // unknown labels, or numbers beyond the training range
	shape
)

// A span is a run of bins, from first up to but not including end.
type span struct{ first, end int }

// An event is that a row falls in some bins, given that it falls in others.
type event struct {
	aspect
	bins, given span
}

func (e event) in(rows []int) proportion {
	return proportion{total(rows[e.bins.first:e.bins.end]), total(rows[e.given.first:e.given.end])}
}

// events lists what is tested. For numbers, single bins show a stuck value, bins
// up to an edge show a shift, and the middle bins show a change of scale.
func (s *series) events() []event {
	bins := s.Bins()
	filled := span{model.OutsideBin, bins}
	all := []event{{blanks, span{model.BlankBin, model.OutsideBin}, span{0, bins}}, {outside, span{model.OutsideBin, model.FirstBin}, filled}}
	if s.feature.IsTime() {
		return all
	}
	if s.Edges == nil {
		groups := span{bins - s.Groups, bins}
		for bin := model.FirstBin; bin < bins; bin++ {
			given := filled
			if bin >= groups.first { // together they hold rare labels, which training overstates
				given = groups
			}
			all = append(all, event{shape, span{bin, bin + 1}, given})
		}
		return all
	}
	all = append(all, event{outside, span{bins - 1, bins}, filled})
	for bin := model.FirstBin; bin < bins-1 && len(s.Means) > 1; bin++ {
		all = append(all, event{shape, span{bin, bin + 1}, filled}, event{shape, span{filled.first, bin + 1}, filled})
		if end := bins + model.OutsideBin - bin; bin > model.FirstBin && end > bin+1 {
			all = append(all, event{shape, span{bin, end}, filled})
		}
	}
	return all
}

// A change is an event whose share has moved by more than chance explains.
type change struct {
	event
	then, now proportion
}

// changes tests new counts against the series, with a chance of at most alpha of a false alarm.
func (s *series) changes(rows []int, alpha float64) []change {
	events := s.events()
	var tests [shape + 1]float64
	for _, e := range events {
		tests[e.aspect]++
	}
	var found []change
	for _, e := range events {
		then, now := e.in(s.Rows), e.in(rows)
		expected, bound := then, alpha/float64(len(tests))/tests[e.aspect]
		if e.aspect == outside {
			expected.rows = min(then.rows+s.Marginal, then.of)
		}
		direction := differs(expected, now, bound, s.leastEffect)
		// A model answers its own training rows too surely, and the folds' models are not
		// quite the final one. New answers have moved only if they differ from both.
		agrees := s.HeldOut == nil || differs(e.in(s.HeldOut), now, bound, s.leastEffect) == direction
		if agrees && (direction > 0 || direction < 0 && e.aspect != outside) {
			found = append(found, change{e, then, now})
		}
	}
	return found
}

// differs gives 1 or -1 when now's share is clearly above or below then's, and otherwise 0.
func differs(then, now proportion, alpha, leastEffect float64) int {
	effect := 2 * (math.Asin(math.Sqrt(now.share())) - math.Asin(math.Sqrt(then.share())))
	switch {
	case then.of == 0 || now.of == 0:
	case effect >= leastEffect && 2*fisher(then, now) <= alpha:
		return 1
	case effect <= -leastEffect && 2*fisher(now, then) <= alpha:
		return -1
	}
	return 0
}

// fisher is the one-sided p-value of Fisher's exact test, given that high has the higher share.
func fisher(low, high proportion) float64 {
	a, b, c, d := float64(high.rows), float64(high.of-high.rows), float64(low.rows), float64(low.of-low.rows)
	term := math.Exp(combin.LogGeneralizedBinomial(a+b, a) + combin.LogGeneralizedBinomial(c+d, c) - combin.LogGeneralizedBinomial(a+b+c+d, a+c))
	p := 0.0
	for ; term > p*1e-9; a, b, c, d = a+1, b-1, c-1, d+1 {
		p += term
		term *= b * c / ((a + 1) * (d + 1))
	}
	return p
}

// distance is the largest change in the share of any event, like the Kolmogorov–Smirnov statistic.
func (s *series) distance(rows []int) (largest float64) {
	for _, e := range s.events() {
		then, now := e.in(s.Rows), e.in(rows)
		if then.of > 0 && now.of > 0 {
			largest = max(largest, math.Abs(now.share()-then.share())*proportion{now.of, total(rows)}.share())
		}
	}
	return largest
}
