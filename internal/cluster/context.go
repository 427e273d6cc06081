package cluster

import (
	"context"
	"time"
)

// abandonable is for calls into nats.go that outlast their context. Each still
// has a time limit of its own.
func abandonable[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value, none T
	finished := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		finished <- err
	}()
	select {
	case err := <-finished:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// pause waits for the duration, and reports whether ctx is still going.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// untilEither returns a context that ends with the first of two, and has its cause.
func untilEither(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() { stop(); cancel(nil) }
}

// A turn is a lock whose waiters leave when their context ends.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context, use func() error) error {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		return use()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
