package train

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/model"
)

// A Stage is a part of a training run.
type Stage int

// The stages, in order.
const (
	Searching Stage = iota
	Refitting
)

// An Event reports progress.
type Event struct {
	Stage  Stage
	Fits   int              // finished so far
	Tried  *model.Candidate // the candidate just scored, if any
	Best   *model.Candidate // the best so far, once there is one
	Metric string           // what a candidate's Error is: "fraction wrong" or "RMSE"
}

// progress is a runner that counts fits, and reports each change to the run's state.
type progress struct {
	runner fit.Runner
	report func(Event) // may be nil

	mu    sync.Mutex
	state Event
}

func (p *progress) update(change func(*Event)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.state)
	if p.report != nil {
		p.report(p.state)
	}
	p.state.Tried = nil
}

// Run implements fit.Runner.
func (p *progress) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	return p.runner.Run(ctx, data, specs, func(index int, result fit.Result) {
		done(index, result)
		p.update(func(e *Event) { e.Fits++ })
	})
}

// watch follows a search that is about to start.
func (p *progress) watch(problem *crossval.Problem) func(tried, best *crossval.Candidate) {
	p.state.Metric = "fraction wrong"
	if problem.Targets[0].Classes == nil {
		p.state.Metric = "RMSE"
	}
	return func(tried, best *crossval.Candidate) {
		p.update(func(e *Event) {
			if tried != nil {
				e.Tried = new(describe(problem, tried))
			} else {
				e.Best = new(describe(problem, best))
			}
		})
	}
}

// CutShort is why a phase was ended early, as Summary.Stopped spells it.
type CutShort string

func (c CutShort) Error() string {
	if c == model.TimeLimit {
		return "the time limit came"
	}
	return "the run was interrupted"
}

// absorb tells an error that is only a deadline or an interruption from any other.
func absorb(ctx context.Context, err error) (CutShort, error) {
	if cut, ok := errors.AsType[CutShort](context.Cause(ctx)); ok && err != nil {
		return cut, nil
	}
	return "", err
}

const (
	// searchShare of the time to a deadline goes to the search, and the refit ends
	// at refitShare. The rest is for scoring and saving.
	searchShare, refitShare = 0.8, 0.97
	// criterionShare is less, because the winner has yet to be scored on any fold.
	criterionShare = 0.5
	// interruptGrace is how long an interrupted run still tries to refit.
	interruptGrace = 2 * time.Second
)

// phases returns the contexts of the search and the refit.
func (s Settings) phases(ctx context.Context) (searching, refitting context.Context, release func()) {
	share := searchShare
	if s.Method.Criterion != "" {
		share = criterionShare
	}
	refitting, release = s.Run.Phase(ctx, refitShare, interruptGrace)
	searching, _ = s.Run.Phase(refitting, share, 0)
	return searching, refitting, release
}

// Phase returns a context that ends, with a CutShort as its cause, after that
// share of the time to the deadline, or that long after an interruption.
func (r Run) Phase(ctx context.Context, share float64, grace time.Duration) (phase context.Context, release func()) {
	phase, stop := context.WithCancelCause(ctx)
	var deadline, graceOver <-chan time.Time
	if left := time.Until(r.Deadline); left > 0 {
		deadline = time.After(time.Duration(share * float64(left)))
	} else if !r.Deadline.IsZero() {
		stop(CutShort(model.TimeLimit))
	}
	go func() {
		for interrupt := r.Interrupt; phase.Err() == nil; {
			select {
			case <-interrupt:
				interrupt, graceOver = nil, time.After(grace)
			case <-graceOver:
				stop(CutShort(model.Interrupted))
			case <-deadline:
				stop(CutShort(model.TimeLimit))
			case <-phase.Done():
			}
		}
	}()
	return phase, func() { stop(nil) }
}
