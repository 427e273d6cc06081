package mostnet

import "sync/atomic"

// A conveyor works on several tasks at once, and finishes them one at a time, in
// order, until one fails. Only one goroutine may add tasks.
type conveyor struct {
	places chan struct{}
	last   chan error // yields the first failure so far, once the last task is finished
	failed atomic.Bool
}

func newConveyor(places int) *conveyor {
	c := &conveyor{places: make(chan struct{}, places), last: make(chan error, 1)}
	c.last <- nil
	return c
}

// add waits for a free place, and starts work, which returns the step that finishes it.
func (c *conveyor) add(work func() (finish func() error)) {
	c.places <- struct{}{}
	earlier, own := c.last, make(chan error, 1)
	c.last = own
	go func() {
		finish := work()
		err := <-earlier
		if err == nil {
			err = finish()
		}
		c.failed.Store(err != nil)
		<-c.places
		own <- err
	}()
}

// wait returns the first failure, once every task has ended. It may be called once.
func (c *conveyor) wait() error { return <-c.last }
