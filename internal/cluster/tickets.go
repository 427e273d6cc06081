package cluster

import (
	"maps"
	"sync"
	"time"
)

// tickets tracks the fits that are queued or running. It lets a run have only
// enough of them to keep the workers busy, so that other users' fits get a turn.
type tickets struct {
	// room offers a value when another ticket may be issued.
	room chan struct{}

	lock   sync.Mutex
	open   map[uint64]ticket
	issued uint64
	jobs   int
}

// A ticket is one try at one job.
type ticket struct {
	from, to int // among its batch's specs
	tries    int
	specs    parcel
	outcomes chan<- outcome // has room for every ticket of the batch
	issued   time.Time
}

type outcome struct {
	ticket
	report
}

func newTickets() *tickets {
	t := &tickets{room: make(chan struct{}, 1), open: map[uint64]ticket{}}
	t.offerRoom()
	return t
}

// offerRoom allows each job a fit to run and one to take next, and a few more
// for workers that have yet to answer a roll call.
func (t *tickets) offerRoom() {
	if len(t.open) < 2*t.jobs+8 {
		select {
		case t.room <- struct{}{}:
		default:
		}
	}
}

func (t *tickets) change(apply func()) {
	t.lock.Lock()
	defer t.lock.Unlock()
	apply()
	t.offerRoom()
}

func (t *tickets) setJobs(jobs int) {
	t.change(func() { t.jobs = jobs })
}

func (t *tickets) workerJobs() int {
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.jobs
}

func (t *tickets) issue(fresh ticket) (number uint64) {
	t.change(func() {
		t.issued++
		number, fresh.issued = t.issued, time.Now()
		t.open[number] = fresh
	})
	return number
}

// settle passes on a ticket's first report, and drops any other.
func (t *tickets) settle(r report) {
	t.change(func() {
		if settled, open := t.open[r.Ticket]; open {
			delete(t.open, r.Ticket)
			settled.outcomes <- outcome{settled, r}
		}
	})
}

// withdraw closes a batch's tickets.
func (t *tickets) withdraw(outcomes chan<- outcome) {
	t.change(func() {
		maps.DeleteFunc(t.open, func(_ uint64, open ticket) bool { return open.outcomes == outcomes })
	})
}

func (t *tickets) isOpen(number uint64) bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	_, open := t.open[number]
	return open
}

func (t *tickets) openSince(moment time.Time) (numbers []uint64) {
	t.lock.Lock()
	defer t.lock.Unlock()
	for number, open := range t.open {
		if open.issued.Before(moment) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
