package study

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/mostnet/mostnet/internal/fit"
)

// A cachingRunner runs the fits of methods that work, one after another, on the same
// dataset. It runs each fit once, and charges its time to every method that asks.
type cachingRunner struct {
	runner fit.Runner

	mu    sync.Mutex
	known map[string]fit.Result // by the spec's JSON
	owed  time.Duration
}

// Run implements fit.Runner.
func (c *cachingRunner) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	var fresh []fit.Spec
	var places []int
	keys := make([]string, len(specs))
	finish := func(place int, result fit.Result) {
		c.mu.Lock()
		c.known[keys[place]], c.owed = result, c.owed+result.CPU
		c.mu.Unlock()
		done(place, result)
	}
	for place, spec := range specs {
		key, err := json.Marshal(spec)
		if err != nil {
			return err
		}
		keys[place] = string(key)
		c.mu.Lock()
		result, ok := c.known[keys[place]]
		c.mu.Unlock()
		if ok {
			finish(place, result)
		} else {
			fresh, places = append(fresh, spec), append(places, place)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return c.runner.Run(ctx, data, fresh, func(index int, result fit.Result) { finish(places[index], result) })
}

// settle returns the time charged since it was last called.
func (c *cachingRunner) settle() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	owed := c.owed
	c.owed = 0
	return owed
}
