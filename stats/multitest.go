package stats

import (
	"cmp"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"
)

// A Ranking is the outcome of MultiTest. Models are numbered from 0, simplest
// first, and pairs come in the order (0,1), (0,2), …, (1,2), …
type Ranking struct {
	Order    []int     // the models, best first
	P        []float64 // one for each pair
	Adjusted []float64 // P after the correction
	Alpha    float64   // a pair is rejected when its adjusted p-value is at most this
}

// A Pair is one of MultiTest's tests.
type Pair struct {
	Simpler, Complex int
	P, Adjusted      float64
	Reject           bool // the complex model is significantly better
}

// MultiTest orders models by Yıldız and Alpaydın's method: the best is the
// simplest that no more complex model significantly beats, and the rest follow
// by removing it and asking again. losses has a row per model, simplest first.
func (r Rule) MultiTest(losses [][]float64) (Ranking, error) {
	p, err := r.TestPairs(losses)
	if err != nil {
		return Ranking{}, err
	}
	return r.RankPairs(len(losses), p)
}

// TestPairs is the first half of MultiTest: the uncorrected p-value of each pair.
func (r Rule) TestPairs(losses [][]float64) ([]float64, error) {
	if err := r.check(losses...); err != nil {
		return nil, err
	}
	r = r.withDefaults()
	models := len(losses)
	p := make([]float64, models*(models-1)/2)
	const pairsWorthAThread = 5000
	workers := min(runtime.GOMAXPROCS(0), 1+len(p)/pairsWorthAThread)
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			var scratch pair
			for i := worker; i < models; i += workers {
				for j := i + 1; j < models; j++ {
					p[pairIndex(models, i, j)] = scratch.test(r, losses[i], losses[j]).P
				}
			}
		})
	}
	running.Wait()
	return p, nil
}

// RankPairs is the second half of MultiTest. It corrects the pairs' p-values,
// which may come from any test, and orders the models by them.
func (r Rule) RankPairs(models int, p []float64) (Ranking, error) {
	if err := r.Validate(); err != nil {
		return Ranking{}, err
	}
	if models < 1 || len(p) != models*(models-1)/2 {
		return Ranking{}, fmt.Errorf("%d p-values are not one for each pair of %d models", len(p), models)
	}
	if i := slices.IndexFunc(p, func(p float64) bool { return !(p >= 0 && p <= 1) }); i >= 0 {
		return Ranking{}, fmt.Errorf("%v is not a p-value", p[i])
	}
	r = r.withDefaults()
	ranking := Ranking{P: p, Adjusted: r.Correction.Adjust(p), Alpha: r.Alpha}
	ranking.Order = Order(models, func(simpler, rival int) bool {
		return ranking.Adjusted[pairIndex(models, simpler, rival)] <= r.Alpha
	})
	return ranking, nil
}

// RankBy is MultiTest with a test of the caller's, which is given two models' indices and returns a p-value.
func (r Rule) RankBy(models int, test func(simpler, challenger int) (float64, error)) (Ranking, error) {
	var pValues []float64
	for simpler := range models {
		for challenger := simpler + 1; challenger < models; challenger++ {
			p, err := test(simpler, challenger)
			if err != nil {
				return Ranking{}, err
			}
			pValues = append(pValues, p)
		}
	}
	return r.RankPairs(models, pValues)
}

func pairIndex(models, i, j int) int { return i*(2*models-i-1)/2 + j - i - 1 }

// Pairs yields every test, in order.
func (r Ranking) Pairs() iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		next := 0
		for i := range r.Order {
			for j := i + 1; j < len(r.Order); j++ {
				if !yield(Pair{i, j, r.P[next], r.Adjusted[next], r.Adjusted[next] <= r.Alpha}) {
					return
				}
				next++
			}
		}
	}
}

// Position is a model's place in the order, the best being 1. The 2009 paper
// calls it the order of a search that ends on that model.
func (r Ranking) Position(model int) int { return slices.Index(r.Order, model) + 1 }

// Order sorts MultiTest's graph, best first. beaten reports whether a model
// loses to a more complex rival, and is asked only when simpler < rival.
func Order(models int, beaten func(simpler, rival int) bool) []int {
	defeats := make([]int, models) // by models not yet placed; -1 once placed
	for i := range models {
		for j := i + 1; j < models; j++ {
			if beaten(i, j) {
				defeats[i]++
			}
		}
	}
	order := make([]int, models)
	for place := range order {
		best := slices.Index(defeats, 0)
		order[place], defeats[best] = best, -1
		for i := range best {
			if defeats[i] > 0 && beaten(i, best) {
				defeats[i]--
			}
		}
	}
	return order
}

// A Finish is how one search ended.
type Finish struct {
	Order   int // the position of the model that it found
	Visited int // the number of states that it scored
}

// Ranks ranks searches from 1, by order and then by states visited. Searches
// that tie on both share the mean of their ranks.
func Ranks(finishes []Finish) []float64 {
	ranks := make([]float64, len(finishes))
	for i, own := range finishes {
		ranks[i] = 0.5
		for _, other := range finishes {
			// Each search ahead adds 1, and each level with it, itself included, a half.
			ranks[i] += float64(1+cmp.Or(cmp.Compare(own.Order, other.Order), cmp.Compare(own.Visited, other.Visited))) / 2
		}
	}
	return ranks
}
