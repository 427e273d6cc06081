package auto

import (
	"cmp"
	"slices"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

const (
	// probeWidth is the first width tried at each depth: wide enough to find most
	// structure, after which the search prunes or grows.
	probeWidth = 12
	// leapWidth is the jump past a plateau, which tables of at least leapRows get.
	leapWidth, leapRows = 32, 200
)

// The operators that Score treats specially.
const (
	leapOperator = "leap"
	trimOperator = "trim"
)

// Steer makes the default search one more setting of MOST's loop.
func (p *Preset) Steer(strategy search.Settings[crossval.Architecture], sofar *crossval.History) search.Settings[crossval.Architecture] {
	if p.KeepStrategy || p.FixedLayers {
		return strategy
	}
	strategy.Beam = search.AllVisited
	if !p.KeepComplexity {
		strategy.Complexity = p.complexity
	}
	strategy.Operators = func(crossval.Architecture, *search.Result[crossval.Architecture]) []crossval.Architecture {
		return p.propose(*sofar)
	}
	return strategy
}

// propose begins with equal layers, so that each depth has only a width to choose.
func (p *Preset) propose(sofar crossval.History) []crossval.Architecture {
	if !hasUsed(sofar, trimOperator) {
		if proposed := p.nextWidths(sofar); proposed != nil {
			return proposed
		}
		if proposed := p.leap(sofar); proposed != nil {
			return proposed
		}
	}
	return trim(sofar.Best.Hidden)
}

func hasUsed(sofar crossval.History, operator string) bool {
	return sofar.First(func(c *crossval.Candidate) bool { return c.Operator == operator }) != nil
}

// nextWidths proposes the next width at each depth.
func (p *Preset) nextWidths(sofar crossval.History) []crossval.Architecture {
	if len(sofar.Best.Hidden) == 0 && p.Tolerance == 0 && stats.Mean(sofar.Best.Losses) < gainPerGrowth*layerGrowth*p.negligible() {
		return nil // no layer could gain enough
	}
	var proposed []crossval.Architecture
	for depth := 1; depth <= p.Space.MaxLayers; depth++ {
		if w := p.widthSearch(sofar, depth); w.widest > 0 {
			if width := w.next(); width > 0 && !w.has(width) {
				proposed = append(proposed, w.state(width))
			}
		}
	}
	return proposed
}

// leap proposes one large network, trained another way, once small moves have
// stopped helping. A fine checkerboard or a spiral looks like noise until then.
func (p *Preset) leap(sofar crossval.History) []crossval.Architecture {
	if hasUsed(sofar, leapOperator) || p.Tolerable(sofar.Best) || p.Analysis.Rows < leapRows || stats.Mean(sofar.Best.Losses) < p.negligible() {
		return nil
	}
	w := p.widthSearch(sofar, min(2, p.Space.MaxLayers))
	width := min(leapWidth, w.widest)
	if width <= probeWidth || w.has(width) || !ablation.On("leap") {
		return nil
	}
	return []crossval.Architecture{{Hidden: w.state(width).Hidden, Operator: leapOperator}}
}

// trim takes a third from one layer at a time, once equal layers have had their turn.
func trim(from []int) []crossval.Architecture {
	var proposed []crossval.Architecture
	for layer, width := range from {
		if len(from) > 1 && width > 1 && ablation.On("trim") {
			hidden := slices.Clone(from)
			hidden[layer] -= max(1, width/3)
			proposed = append(proposed, crossval.Architecture{Hidden: hidden, Operator: trimOperator})
		}
	}
	return proposed
}

// complexity counts parameters, but puts no hidden layer first: it can be read
// as a formula. A tolerance asks for the smallest, so there it has no such place.
func (p *Preset) complexity(a, b crossval.Architecture) int {
	layered := min(len(a.Hidden), 1) - min(len(b.Hidden), 1)
	if p.Tolerance > 0 {
		layered = 0
	}
	return cmp.Or(layered, p.parameters(a)-p.parameters(b), slices.Compare(a.Hidden, b.Hidden))
}
