package cluster

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// A roster lists the workers that have answered lately.
type roster struct {
	version string

	lock    sync.Mutex
	workers map[string]sighting
	jobs    int // how many fits the workers of our version run at once
}

type sighting struct {
	presence
	at time.Time
}

// add notes a worker, and returns the roster's jobs.
func (r *roster) add(worker presence) int {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.workers == nil {
		r.workers = map[string]sighting{}
	}
	r.jobs += r.jobsOf(worker) - r.jobsOf(r.workers[worker.Worker].presence)
	r.workers[worker.Worker] = sighting{worker, time.Now()}
	return r.jobs
}

// expire forgets workers that have been silent, and returns the roster's jobs.
func (r *roster) expire(silence time.Duration) int {
	r.lock.Lock()
	defer r.lock.Unlock()
	for name, worker := range r.workers {
		if time.Since(worker.at) > silence {
			r.jobs -= r.jobsOf(worker.presence)
			delete(r.workers, name)
		}
	}
	return r.jobs
}

func (r *roster) jobsOf(worker presence) int {
	if worker.Version != r.version {
		return 0
	}
	return max(worker.Jobs, 0)
}

func (r *roster) otherVersions() []string {
	r.lock.Lock()
	defer r.lock.Unlock()
	versions := map[string]bool{}
	for _, worker := range r.workers {
		versions[worker.Version] = true
	}
	delete(versions, r.version)
	return slices.Sorted(maps.Keys(versions))
}
