package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mostnet/mostnet/internal/fit"
)

// cacheIdleTime is how long a table of a run that is still going stays in
// memory after a fit last asked for it.
const cacheIdleTime = 30 * time.Minute

// A cache holds what a worker has fetched, so that it fetches each table once.
type cache[T any] struct {
	lock    sync.Mutex
	entries map[objectName]*cacheEntry[T]
}

type objectName struct {
	run  runID
	name string
}

type cacheEntry[T any] struct {
	used  time.Time
	turn  turn
	value *T
}

func (w *worker) dataset(ctx context.Context, j job) (*fit.Dataset, error) {
	table, err := w.tables.get(ctx, objectName{j.Run, j.Table}, func() ([]float32, error) {
		return unpack[[]float32](ctx, w.link, j.Run, parcel{Object: j.Table})
	})
	if err != nil {
		return nil, err
	}
	return w.datasets.get(ctx, objectName{j.Run, j.Dataset}, func() (fit.Dataset, error) {
		dataset, err := unpack[fit.Dataset](ctx, w.link, j.Run, parcel{Object: j.Dataset})
		if err != nil {
			return dataset, err
		}
		if dataset.Data != nil {
			dataset.Data.X = *table
		}
		if err := dataset.Validate(); err != nil {
			return dataset, finalError{err}
		}
		return dataset, nil
	})
}

func (c *cache[T]) get(ctx context.Context, name objectName, fetch func() (T, error)) (value *T, err error) {
	c.lock.Lock()
	if c.entries == nil {
		c.entries = map[objectName]*cacheEntry[T]{}
	}
	entry := c.entries[name]
	if entry == nil {
		entry = &cacheEntry[T]{turn: newTurn()}
		c.entries[name] = entry
	}
	entry.used = time.Now()
	c.lock.Unlock()

	err = entry.turn.take(ctx, func() error {
		if entry.value == nil {
			fetched, err := fetch()
			if err != nil {
				return err
			}
			entry.value = &fetched
		}
		value = entry.value
		return nil
	})
	return value, err
}

// evict forgets what is idle, and all that belongs to runs that have ended.
func (c *cache[T]) evict(hasEnded func(runID) bool) {
	c.lock.Lock()
	names := slices.Collect(maps.Keys(c.entries))
	c.lock.Unlock()
	ended := map[runID]bool{} // found outside the lock, as asking takes a round trip
	for _, name := range names {
		if _, asked := ended[name.run]; !asked {
			ended[name.run] = hasEnded(name.run)
		}
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	maps.DeleteFunc(c.entries, func(name objectName, entry *cacheEntry[T]) bool {
		return ended[name.run] || time.Since(entry.used) > cacheIdleTime
	})
}
