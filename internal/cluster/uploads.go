package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"weak"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/wire"
)

// uploads remembers which objects hold which tables and folds, without keeping
// them in memory.
type uploads struct {
	tables   uploadsOf[float32] // by the first of their inputs
	datasets uploadsOf[fit.Dataset]
}

type uploadsOf[T any] struct {
	lock    sync.Mutex
	byValue map[weak.Pointer[T]]*upload
}

type upload struct {
	name string
	turn turn
	sent bool
}

func (u *uploadsOf[T]) find(value *T) *upload {
	u.lock.Lock()
	defer u.lock.Unlock()
	if u.byValue == nil {
		u.byValue = map[weak.Pointer[T]]*upload{}
	}
	key := weak.Make(value)
	if u.byValue[key] == nil {
		u.byValue[key] = &upload{name: rand.Text(), turn: newTurn()}
	}
	return u.byValue[key]
}

// share puts data on the server unless it has been sent, and returns a job that
// names it. With recheck, it also sends again whatever the server no longer has.
func (c *Client) share(ctx context.Context, data *fit.Dataset, recheck bool) (job, error) {
	// Datasets that differ only in their targets or folds share their inputs.
	table, dataset, rest := c.uploads.tables.find(&data.Data.X[0]), c.uploads.datasets.find(data), *data
	rest.Data = new(*data.Data)
	rest.Data.X = nil
	err := c.send(ctx, table, recheck, func() []byte { return wire.Encode(data.Data.X) })
	if err == nil {
		err = c.send(ctx, dataset, recheck, func() []byte { return wire.Encode(rest) })
	}
	return job{Version: c.Version, Run: c.run, Table: table.name, Dataset: dataset.name}, err
}

func (c *Client) send(ctx context.Context, u *upload, recheck bool, encode func() []byte) error {
	return u.turn.take(ctx, func() error {
		if u.sent && !recheck {
			return nil
		}
		err := c.store(ctx, func() error {
			if _, _, err := c.findObject(ctx, c.run, u.name); !errors.Is(err, jetstream.ErrObjectNotFound) {
				return err
			}
			return c.putObject(ctx, c.run, u.name, encode())
		})
		u.sent = err == nil
		return err
	})
}

// store repeats a write to the run's object store, which it makes if need be.
// It waits for a server that is away, for as long as watchWorkers allows.
func (c *Client) store(ctx context.Context, write func() error) error {
	for tries := 1; ; {
		err := write()
		if errors.Is(err, jetstream.ErrBucketNotFound) {
			err = createSized(firstStoreBytes, func(maxBytes int64) error {
				_, err := c.stream.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: c.run.bucket(), TTL: lifetime, MaxBytes: maxBytes})
				return err
			})
			if err == nil {
				err = write()
			}
		}
		if err == nil {
			return nil
		}
		if c.conn.IsConnected() {
			if tries++; tries > maxTries {
				return fmt.Errorf("the cluster's server at %s cannot store this run's data; is its disk full? %w", c.address, err)
			}
		}
		if !pause(ctx, c.pace.tick) {
			return context.Cause(ctx)
		}
	}
}
