package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/mostnet/mostnet/internal/wire"
)

// A Client is a run's coordinator: a fit.Runner that hands its fits to workers.
type Client struct {
	*link
	run        runID
	roster     roster
	tickets    *tickets
	uploads    uploads
	lastCost   atomic.Pointer[cost] // of the fits that finished last
	background sync.WaitGroup

	// working ends before the link does when the workers are gone, which leaves
	// Close able to clear up.
	working context.Context
	halt    context.CancelCauseFunc
}

// Dial joins the cluster as a coordinator. ctx bounds only the joining.
func Dial(ctx context.Context, config Config) (*Client, error) {
	l, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	c := &Client{link: l, run: runID(rand.Text()), tickets: newTickets()}
	c.working, c.halt = context.WithCancelCause(l.alive)
	c.roster.version = config.Version
	// Listening comes before storing anything, or a sweep would take the run for dead.
	if err := c.listen(); err != nil {
		l.close()
		return nil, l.explainConnectError(err)
	}
	c.background.Go(c.watchWorkers)
	c.background.Go(c.watchQueue)
	c.background.Go(func() { c.sweep(c.alive) })
	return c, nil
}

// Close removes the run's data from the server, unless ctx ends first, and disconnects.
func (c *Client) Close(ctx context.Context) {
	if c.conn.IsConnected() {
		ctx, cancel := context.WithTimeout(ctx, c.pace.silence)
		defer cancel()
		if err := c.clearAway(ctx, c.run); err != nil {
			c.logf("this run's data is still on the cluster's server (%v); a worker or the next run will remove it", err)
		}
	}
	c.close()
	c.background.Wait()
}

func (c *Client) listen() error {
	// A reply that is lost is asked for again.
	return errors.Join(
		subscribe(c.conn, c.run.reportSubject(), func(outcome report, message *nats.Msg) {
			c.tickets.settle(outcome)
			_ = message.Respond(nil)
		}),
		subscribe(c.conn, c.run.wantedSubject(), func(ticket uint64, message *nats.Msg) {
			_ = message.Respond(wire.Encode(c.tickets.isOpen(ticket)))
		}),
		subscribe(c.conn, c.run.presenceSubject(), func(worker presence, _ *nats.Msg) {
			c.tickets.setJobs(c.roster.add(worker))
		}),
	)
}

// subscribe passes over messages that are not a T.
func subscribe[T any](conn *nats.Conn, subject string, handle func(T, *nats.Msg)) error {
	_, err := conn.Subscribe(subject, func(message *nats.Msg) {
		if value, err := wire.Decode[T](message.Data); err == nil {
			handle(value, message)
		}
	})
	return err
}

// watchWorkers calls the roll, and fails the run when nobody is left to do it.
// It counts ticks, not time, so that a suspended laptop can carry on.
func (c *Client) watchWorkers() {
	limit, waited := c.pace.patience, time.Duration(0)
	for {
		_ = c.conn.PublishRequest(rollCallSubject, c.run.presenceSubject(), []byte(c.Version))
		if !pause(c.alive, c.pace.tick) {
			return
		}
		jobs := c.roster.expire(c.pace.silence)
		c.tickets.setJobs(jobs)
		if jobs > 0 {
			limit, waited = c.pace.outage, 0
			continue
		}
		if waited += c.pace.tick; waited >= limit {
			c.halt(fmt.Errorf("gave up after %v: %s", limit, c.describeWait()))
			return
		} else if waited == 4*c.pace.tick {
			c.logf("waiting up to %v: %s", limit, c.describeWait())
		}
	}
}

func (c *Client) describeWait() string {
	if !c.conn.IsConnected() {
		return fmt.Sprintf("the cluster's server at %s does not answer", c.address)
	}
	if others := c.roster.otherVersions(); len(others) > 0 {
		return fmt.Sprintf("the workers at %s run %q, and this is %q; use the same mostnet on every machine", c.address, others, c.Version)
	}
	return fmt.Sprintf("no workers are at %s; start one with: %s %s", c.address, c.WorkerCommand, c.address)
}

// watchQueue notices fits that the server refused or lost. A fit stays in the
// queue until its report is in, so an old open ticket means that the queue cannot be empty.
func (c *Client) watchQueue() {
	for pause(c.alive, c.pace.tick) {
		old := c.tickets.openSince(time.Now().Add(-c.pace.silence / 4))
		if len(old) == 0 || !c.conn.IsConnected() || !c.queueIsEmpty() {
			continue
		}
		problem := "the server lost it"
		if refusal := c.lastRefusal.Load(); refusal != nil {
			problem = fmt.Sprintf("the server did not queue it: %v", *refusal)
		}
		for _, ticket := range old {
			c.tickets.settle(report{Ticket: ticket, Problem: problem})
		}
	}
}

// queueIsEmpty is true too when there can be no queue, and false when the server is silent.
func (c *Client) queueIsEmpty() bool {
	ctx, cancel := context.WithTimeout(c.alive, c.pace.silence)
	defer cancel()
	queue, err := c.ensureQueue(ctx)
	if err != nil {
		return !errors.Is(err, context.DeadlineExceeded) && c.conn.IsConnected()
	}
	info, err := queue.Info(ctx, jetstream.WithSubjectFilter(c.run.fitSubject("*", "*")))
	return err == nil && len(info.State.Subjects) == 0
}
