package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/wire"
)

// A batch is one call of Run.
type batch struct {
	*Client
	data     *fit.Dataset
	specs    []fit.Spec
	done     func(int, fit.Result)
	subject  string
	template job
	outcomes chan outcome
	finished int
}

// Run implements fit.Runner.
func (c *Client) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	ctx, cancel := untilEither(ctx, c.working)
	defer cancel()
	b := &batch{
		Client: c, data: data, specs: specs, done: done,
		subject:  c.run.fitSubject(versionToken(c.Version), rand.Text()),
		outcomes: make(chan outcome, len(specs)),
	}
	if err := b.runAll(ctx); err != nil {
		// Workers drop the running fits at their next heartbeat, and any that the purge misses.
		c.tickets.withdraw(b.outcomes)
		go func() { _ = c.purge(c.alive, b.subject) }()
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (b *batch) runAll(ctx context.Context) (err error) {
	b.template, err = b.share(ctx, b.data, false)
	for queued := 0; err == nil && b.finished < len(b.specs); {
		room := b.tickets.room
		if queued == len(b.specs) {
			room = nil
		}
		select {
		case <-room:
			count := b.bundle(len(b.specs) - queued)
			err = b.queue(ctx, ticket{from: queued, to: queued + count})
			queued += count
		case next := <-b.outcomes:
			err = b.receive(ctx, next)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (b *batch) queue(ctx context.Context, t ticket) error {
	err := b.store(ctx, func() (err error) {
		t.specs, err = b.pack(ctx, b.run, wire.Encode(b.specs[t.from:t.to]))
		return err
	})
	if err != nil {
		return err
	}
	t.tries++
	t.outcomes = b.outcomes
	next := b.template
	next.Specs, next.Ticket = t.specs, b.tickets.issue(t)
	// watchQueue notices a fit that never reaches the queue.
	if _, err := b.stream.PublishAsync(b.subject, wire.Encode(next)); err != nil {
		b.lastRefusal.Store(&err)
	}
	return nil
}

func (b *batch) receive(ctx context.Context, o outcome) error {
	defer b.discard(ctx, b.run, o.specs)
	defer b.discard(ctx, b.run, o.Results)
	if o.Problem == "" {
		results, err := unpack[[]fit.Result](ctx, b.link, b.run, o.Results)
		if err == nil && len(results) != o.to-o.from {
			err = fmt.Errorf("there are %d results for %d fits", len(results), o.to-o.from)
		}
		if err == nil {
			b.lastCost.Store(costOf(results))
			b.finished += len(results)
			for i, result := range results {
				b.done(o.from+i, result)
			}
			return nil
		}
		o.Problem = fmt.Sprintf("reading its result: %v", err)
	}
	// The problem is quoted because it is another machine's text.
	if o.Final {
		return fmt.Errorf("a fit failed on the cluster: %q", o.Problem)
	}
	if o.tries == maxTries {
		return fmt.Errorf("a fit failed %d times on the cluster, the last time with: %q", o.tries, o.Problem)
	}
	if _, err := b.share(ctx, b.data, true); err != nil {
		return err
	}
	return b.queue(ctx, o.ticket)
}
