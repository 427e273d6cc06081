package train

import (
	"math"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// With enough rows any gain is significant, so the default search also puts a price on size.
const (
	// growthPrice is the share of the stake that growing e-fold must save.
	growthPrice = 0.03
	// A new layer is charged as at least this much growth; the first, even where it needs fewer weights.
	layerGrowth = 0.5
	// leastStake is a share of the loss, for when the columns explain next to nothing.
	leastStake = 0.15
	// negligibleShare of a constant answer's loss is too small to grow a network for.
	negligibleShare = 0.01
)

// price is how much loss a network must save to be worth growing to. It rises
// with the logarithm of the growth, and is a share of what is at stake: the loss
// that is left or, where the signal is weak, the part that has been explained.
func (s *session) price(from, to *candidate, loss float64) float64 {
	growth := math.Log(float64(s.parameters(to.hidden)) / float64(s.parameters(from.hidden)))
	stake := min(loss+s.negligible(), max(s.constantLoss-loss, leastStake*loss))
	if len(to.hidden) > len(from.hidden) && (growth > 0 || len(from.hidden) == 0) {
		growth = max(growth, layerGrowth)
	}
	price := growthPrice * growth * stake
	if len(from.hidden) == 0 && s.targets[0].Classes != nil && s.analysis.Rows < fewRows {
		// Mere confidence must not buy a layer: it has to be worth about one more row right.
		price += 2 * s.constantLoss / float64(s.analysis.Rows)
	}
	return price
}

func (s *session) negligible() float64 { return negligibleShare * s.constantLoss }

// gain is the loss that moving between two candidates saves, on the folds that both have, less its price.
func (s *session) gain(from, to *candidate) float64 {
	folds := min(len(from.losses), len(to.losses))
	a, b := stats.Mean(from.losses[:folds]), stats.Mean(to.losses[:folds])
	return a - b - s.price(from, to, min(a, b))
}

func (s *session) worthwhile(favoured, challenger search.Visit[[]int]) bool {
	return favoured.Mean()-challenger.Mean() > s.price(s.candidate(favoured.State), s.candidate(challenger.State), challenger.Mean())
}

// measureConstant scores the average answer, as a network with biases alone.
func (s *session) measureConstant() {
	constant := &candidate{hidden: []int{}}
	net := &network.Network{Shape: s.shape(constant.hidden)}
	net.Weights = make([]float32, net.Inputs*net.Outputs())
	for h, head := range net.Heads {
		biases := []float64{0}
		if head.Kind != network.Linear {
			biases = priorLogits(head, classShares(s.data.Data, h))
		}
		for _, bias := range biases {
			net.Weights = append(net.Weights, float32(bias))
		}
	}
	for _, fold := range s.data.Folds[:s.folds] {
		constant.results = append(constant.results, fit.Result{Weights: net.Weights, Test: fit.Mean(fit.Measure(net, s.data.Data, fold.Test))})
	}
	s.constantLosses = s.losses(constant)
	s.constantLoss = stats.Mean(s.constantLosses)
}
