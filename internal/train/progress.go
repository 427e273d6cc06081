package train

import (
	"context"
	"time"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/search"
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

func (s *session) report(event Event) {
	if s.Run.Progress == nil {
		return
	}
	event.Stage, event.Fits, event.Best, event.Metric = s.stage, s.fits, s.best, "fraction wrong"
	if s.targets[0].Classes == nil {
		event.Metric = "RMSE"
	}
	s.Run.Progress(event)
}

func (s *session) reportStep(sofar *search.Result[[]int]) {
	s.best = new(s.describe(s.candidate(sofar.Winner().State)))
	s.report(Event{})
}

// cutShort is why a phase was ended early, as Summary.Stopped spells it.
type cutShort string

func (c cutShort) Error() string {
	if c == model.TimeLimit {
		return "the time limit came"
	}
	return "the run was interrupted"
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

// phases returns the contexts of the search and the refit, which end with a
// cutShort cause at a deadline or an interruption.
func (s Settings) phases(ctx context.Context) (searching, refitting context.Context, release func()) {
	r := s.Run
	refitting, stopRefit := context.WithCancelCause(ctx)
	searching, stopSearch := context.WithCancelCause(refitting)
	left := float64(time.Until(r.Deadline))
	watch := func(phase context.Context, stop context.CancelCauseFunc, share float64, grace time.Duration) {
		var deadline, graceOver <-chan time.Time
		if !r.Deadline.IsZero() {
			deadline = time.After(time.Duration(share * left))
		}
		for interrupt := r.Interrupt; phase.Err() == nil; {
			select {
			case <-interrupt:
				interrupt, graceOver = nil, time.After(grace)
			case <-graceOver:
				stop(cutShort(model.Interrupted))
			case <-deadline:
				stop(cutShort(model.TimeLimit))
			case <-phase.Done():
			}
		}
	}
	if !r.Deadline.IsZero() && left <= 0 {
		stopRefit(cutShort(model.TimeLimit))
	}
	share := searchShare
	if s.Method.Criterion != "" {
		share = criterionShare
	}
	go watch(searching, stopSearch, share, 0)
	go watch(refitting, stopRefit, refitShare, interruptGrace)
	return searching, refitting, func() { stopRefit(nil) }
}
