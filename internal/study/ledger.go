package study

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/mostnet/mostnet/internal/fit"
)

// A ledger runs the fits of methods that work, one after another, on the same
// dataset. It runs each fit once, and charges its time to every method that asks.
type ledger struct {
	runner fit.Runner

	mu    sync.Mutex
	known map[string]fit.Result // by the spec's JSON
	owed  time.Duration
}

func newLedger(runner fit.Runner) *ledger {
	return &ledger{runner: runner, known: map[string]fit.Result{}}
}

// Run implements fit.Runner.
func (l *ledger) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	var fresh []fit.Spec
	var places []int
	keys := make([]string, len(specs))
	finish := func(place int, result fit.Result) {
		l.mu.Lock()
		l.known[keys[place]], l.owed = result, l.owed+result.CPU
		l.mu.Unlock()
		done(place, result)
	}
	for place, spec := range specs {
		key, err := json.Marshal(spec)
		if err != nil {
			return err
		}
		keys[place] = string(key)
		l.mu.Lock()
		result, ok := l.known[keys[place]]
		l.mu.Unlock()
		if ok {
			finish(place, result)
		} else {
			fresh, places = append(fresh, spec), append(places, place)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return l.runner.Run(ctx, data, fresh, func(index int, result fit.Result) { finish(places[index], result) })
}

// settle returns the time charged since it was last called.
func (l *ledger) settle() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	owed := l.owed
	l.owed = 0
	return owed
}
