package mostnet

import "sync/atomic"

// An orderedPool works on several tasks at once, and finishes them one at a time, in
// order, until one fails. Only one goroutine may add tasks.
type orderedPool struct {
	places chan struct{}
	last   chan error // yields the first failure so far, once the last task is finished
	failed atomic.Bool
}

func newOrderedPool(places int) *orderedPool {
	p := &orderedPool{places: make(chan struct{}, places), last: make(chan error, 1)}
	p.last <- nil
	return p
}

// add waits for a free place, and starts work, which returns the step that finishes it.
func (p *orderedPool) add(work func() (finish func() error)) {
	p.places <- struct{}{}
	earlier, own := p.last, make(chan error, 1)
	p.last = own
	go func() {
		finish := work()
		err := <-earlier
		if err == nil {
			err = finish()
		}
		p.failed.Store(err != nil)
		<-p.places
		own <- err
	}()
}

// wait returns the first failure, once every task has ended. It may be called once.
func (p *orderedPool) wait() error { return <-p.last }
