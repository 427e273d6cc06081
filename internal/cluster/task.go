package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/wire"
)

// A finalError would recur on any worker.
type finalError struct{ error }

// handle returns once the job has run, and delivers its report in the background.
// The message stays in the queue until the coordinator has that report.
func (w *worker) handle(workerCtx context.Context, message jetstream.Msg) {
	j, err := wire.Decode[job](message.Data())
	if err != nil || !j.Run.valid() {
		w.logf("dropped a message in the queue that is not a fit")
		_ = message.Term()
		return
	}
	ctx, stop := context.WithCancel(workerCtx)
	w.running.Go(func() {
		w.heartbeat(ctx, j, message)
		stop()
	})

	outcome := report{Ticket: j.Ticket}
	if outcome.Results, err = w.attempt(ctx, j, message); err != nil && ctx.Err() == nil {
		outcome.Problem, outcome.Final = err.Error(), errors.As(err, &finalError{})
		w.logf("a fit failed: %q", outcome.Problem)
	}
	w.running.Go(func() {
		defer stop()
		// If either answer is lost, the server hands the fit out again, which is harmless.
		if !w.deliver(ctx, j.Run, outcome) && workerCtx.Err() != nil {
			_ = message.Nak()
		} else {
			_ = message.Ack()
		}
	})
}

// heartbeat keeps the server from giving the fit to another worker. It returns
// when the fit is no longer wanted.
func (w *worker) heartbeat(ctx context.Context, j job, message jetstream.Msg) {
	for pause(ctx, w.pace.tick) {
		if !w.conn.IsConnected() {
			continue
		}
		_ = message.InProgress()
		reply, err := w.ask(ctx, j.Run.wantedSubject(), wire.Encode(j.Ticket))
		if w.isGone(err) {
			return
		}
		if err == nil {
			if wanted, err := wire.Decode[bool](reply.Data); err == nil && !wanted {
				return
			}
		}
	}
}

// deliver gives up on a coordinator that stays silent. Should it wake, it finds
// the fit gone from the queue, and queues it again.
func (w *worker) deliver(ctx context.Context, run runID, outcome report) bool {
	body := wire.Encode(outcome)
	for start := time.Now(); ctx.Err() == nil && time.Since(start) < w.pace.outage; pause(ctx, w.pace.tick) {
		if _, err := w.ask(ctx, run.reportSubject(), body); err == nil || w.isGone(err) {
			return true
		}
	}
	return false
}

func (w *worker) attempt(ctx context.Context, j job, message jetstream.Msg) (parcel, error) {
	if j.Version != w.Version {
		return parcel{}, finalError{fmt.Errorf("the fit is for %q, and this worker is %q", j.Version, w.Version)}
	}
	if delivery, err := message.Metadata(); err == nil && delivery.NumDelivered > maxTries {
		return parcel{}, finalError{fmt.Errorf("%d workers took the fit and none finished it; are they running out of memory?", maxTries)}
	}
	data, err := w.dataset(ctx, j)
	if err != nil {
		return parcel{}, fmt.Errorf("fetching the table: %w", err)
	}
	specs, err := unpack[[]fit.Spec](ctx, w.link, j.Run, j.Specs)
	if err != nil {
		return parcel{}, fmt.Errorf("reading the fit: %w", err)
	}
	results := make([]fit.Result, len(specs))
	for i, spec := range specs {
		if results[i], err = w.runChecked(ctx, data, spec); err != nil {
			return parcel{}, finalError{err}
		}
	}
	packed, err := w.pack(ctx, j.Run, wire.Encode(results))
	if err != nil {
		return parcel{}, fmt.Errorf("storing the result on the server: %w", err)
	}
	return packed, nil
}

// runChecked keeps one user's bad fit from ending a worker that others share.
func (w *worker) runChecked(ctx context.Context, data *fit.Dataset, spec fit.Spec) (result fit.Result, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("the fit crashed: %v", reason)
		}
	}()
	if err := spec.Validate(data); err != nil {
		return fit.Result{}, err
	}
	return w.runFit(ctx, data, spec)
}
