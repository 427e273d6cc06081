package precise

import (
	"context"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
)

const (
	// A depth is given up once its parameters have doubled, by at least stallUnits units a layer, without saving stallGain of its loss.
	stallUnits, stallGain = 4, 0.1
	// rounding is about the loss below which float32 decides, rather than the size.
	rounding = 1e-10
	// Up to cheapParameters, each network tries both activations. Larger ones keep that of their depth's best.
	cheapParameters = 60
)

// A Ladder offers ever larger networks of equal layers, at every depth. It implements goal.Family.
type Ladder struct {
	*Search
	largest int // in parameters
	spacing int // each width is larger than the last by this fraction of it, or by 1
	depths  []*depth
}

// A depth is the networks that have so many layers.
type depth struct {
	next []int               // nil once there are no more
	best *crossval.Candidate // the last to save stallGain
}

// Ladder offers nearly every width, as far as Levenberg-Marquardt goes.
func (s *Search) Ladder() *Ladder { return s.ladder(fit.MarquardtParameters, 8) }

func (s *Search) ladder(largest, spacing int) *Ladder {
	l := &Ladder{Search: s, largest: largest, spacing: spacing}
	for layers := 0; !s.Fixed && layers <= s.Space.MaxLayers; layers++ {
		if first := slices.Repeat([]int{layers + layers/2}, layers); l.allows(first, largest) {
			l.depths = append(l.depths, &depth{next: append([]int{}, first...)})
		}
	}
	// The probe may lie between the rungs, or past them all.
	l.depths = append(l.depths, &depth{next: append([]int{}, s.probe.Hidden...)})
	return l
}

func (l *Ladder) smallest() *depth {
	var smallest *depth
	for _, d := range l.depths {
		if d.next != nil && (smallest == nil || l.size(d.next) < l.size(smallest.next)) {
			smallest = d
		}
	}
	return smallest
}

// Next is the parameters of the next network, or 0.
func (l *Ladder) Next() int {
	if d := l.smallest(); d != nil {
		return l.size(d.next)
	}
	return 0
}

// Screen fits the next network on its first folds.
func (l *Ladder) Screen(ctx context.Context) (*crossval.Candidate, error) {
	d, probe := l.smallest(), l.depths[len(l.depths)-1]
	hidden, activations := d.next, []network.Activation{network.Sigmoid, network.SiLU}
	if d.best != nil && l.size(hidden) > l.Committee*cheapParameters {
		activations = []network.Activation{d.best.Recipe.Activation}
	}
	d.next = nil
	c, err := l.screen(ctx, hidden, []*crossval.Encoding{l.encoding}, activations...)
	if err != nil {
		return nil, err
	}
	if d.best == nil || l.screeningLoss(c)+rounding < (1-stallGain)*(l.screeningLoss(d.best)+rounding) {
		d.best = c
	}
	if slices.Equal(hidden, probe.next) {
		probe.next = nil
	}
	if d == probe || len(hidden) == 0 {
		return c, nil
	}
	stalled := l.size(hidden) >= 2*l.size(d.best.Hidden) && hidden[0] >= d.best.Hidden[0]+stallUnits
	if wider := slices.Repeat([]int{hidden[0] + max(1, hidden[0]/l.spacing)}, len(hidden)); !stalled && l.allows(wider, l.largest) {
		d.next = wider
	}
	return c, nil
}
