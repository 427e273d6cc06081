package train

import (
	"cmp"
	"context"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/method/precise"
	"github.com/mostnet/mostnet/search"
)

// conclude follows the ordinary search with a precise one where the noise is
// low, applies any goal, and refits the network that results.
func (p *Plan) conclude(searching, refitting context.Context, found *finding, plain *crossval.Encoding, progress *progress) (*crossval.Final, error) {
	var final *crossval.Final
	var err error
	watch := progress.watch(p.Problem)
	if found.cut == "" {
		found.precise, err = p.beginPrecise(searching, found, plain)
	}
	switch {
	case err != nil || found.cut != "" && p.goal == nil:
	case p.goal != nil:
		final, err = p.meetGoal(searching, refitting, found, watch)
	case found.precise != nil:
		err = found.precise.Choose(searching, found.Choice, func(c *crossval.Candidate) { watch(c, found.Best) })
		watch(nil, found.Best)
	}
	cut, err := absorb(searching, err)
	if err != nil {
		return nil, err
	}
	found.cut = cmp.Or(found.cut, cut)
	progress.update(func(e *Event) { e.Stage = Refitting })
	switch {
	case final != nil:
		return final, nil
	case isPrecise(found.Best):
		final, err = found.precise.Refit(refitting, found.Best)
		cut, err = absorb(refitting, err)
	default:
		final, cut, err = p.refit(refitting, found.ordinary())
	}
	found.cut = cmp.Or(cut, found.cut)
	return final, err
}

// beginPrecise returns nil unless the default search has run its course and left little noise.
func (p *Plan) beginPrecise(ctx context.Context, found *finding, plain *crossval.Encoding) (*precise.Search, error) {
	if m := p.Method; m.Preset != presetAuto || m.Strategy != "" || m.Criterion != "" || found.Stopped != search.NoImprovement {
		return nil, nil
	}
	encodings := []*crossval.Encoding{plain}
	if first := found.Scored[0].Encoding; first != plain {
		encodings = append(encodings, first) // with long tails compressed
	}
	return precise.Begin(ctx, p.Problem, found.Best, encodings, precise.Options{
		Effort: p.Effort, MaxParameters: p.Goal.MaxParameters, Space: search.Space{MaxUnits: p.Method.MaxUnits, MaxLayers: p.Method.MaxLayers}, Fixed: p.Method.Hidden != nil,
	})
}

func isPrecise(c *crossval.Candidate) bool { return c.Recipe.Method == fit.SecondOrder }

// ordinary is the finding without its precise networks, which the preset knows nothing of.
func (f finding) ordinary() finding {
	f.Choice = new(*f.Choice)
	f.Scored = slices.DeleteFunc(slices.Clone(f.Scored), isPrecise)
	return f
}

// describe puts the loss and the winner's recipe into words.
func (f finding) describe() (loss, training string) {
	if !isPrecise(f.Best) {
		return f.preset.Describe(f.History)
	}
	loss, _ = f.preset.Describe(crossval.History{Scored: f.Scored[:1], Best: f.Scored[0]})
	return loss, precise.Training(f.Best)
}
