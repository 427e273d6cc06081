package server

import (
	"io"
	"sync"
	"time"
)

// A logQueue passes lines to a writer in batches, from a goroutine of its own.
// If the writer stalls, as a full pipe does, lines are dropped and requests go on.
type logQueue struct {
	onDrop func()
	wake   chan struct{}
	stop   chan struct{}
	done   chan struct{}

	mu      sync.Mutex
	pending []byte
}

const (
	mostPendingLog = 4 << 20 // bytes
	logInterval    = 20 * time.Millisecond
	logTimeout     = time.Second // for the last lines
)

func newLogQueue(out io.Writer, onDrop func()) *logQueue {
	q := &logQueue{onDrop: onDrop, wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{})}
	go q.drain(out)
	return q
}

// Write takes one whole line.
func (q *logQueue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.pending) > mostPendingLog {
		q.onDrop()
		return len(line), nil
	}
	if len(q.pending) == 0 {
		select {
		case q.wake <- struct{}{}:
		default:
		}
	}
	q.pending = append(q.pending, line...)
	return len(line), nil
}

func (q *logQueue) drain(out io.Writer) {
	defer close(q.done)
	var lines []byte
	for stopped := false; !stopped; {
		select {
		case <-q.wake:
			time.Sleep(logInterval)
		case <-q.stop:
			stopped = true
		}
		q.mu.Lock()
		lines, q.pending = q.pending, lines[:0]
		q.mu.Unlock()
		if len(lines) > 0 {
			_, _ = out.Write(lines) // there is nowhere left to report a failure
		}
	}
}

// close writes the remaining lines, unless the writer has stalled.
func (q *logQueue) close() {
	close(q.stop)
	select {
	case <-q.done:
	case <-time.After(logTimeout):
	}
}
