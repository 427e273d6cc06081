package cluster

import (
	"time"

	"github.com/mostnet/mostnet/internal/fit"
)

const (
	// jobTime is the work that one message should carry: long beside a round trip, and short to wait for.
	jobTime        = 20 * time.Millisecond
	mostFitsPerJob = 32
)

// A cost is the most that any of some fits took, and sent back.
type cost struct {
	time  time.Duration
	bytes int
}

func costOf(results []fit.Result) *cost {
	const bytesPerWeight, otherBytes = 5, 256 // roughly, once encoded
	most := &cost{time: 1}
	for _, result := range results {
		most.time, most.bytes = max(most.time, result.CPU), max(most.bytes, bytesPerWeight*len(result.Weights)+otherBytes)
	}
	return most
}

// bundle says how many of the waiting fits to send in one message, judging by those that
// finished last. It leaves enough messages for every worker to get two, and keeps the reply to one.
func (c *Client) bundle(waiting int) int {
	last, jobs := c.lastCost.Load(), c.tickets.workerJobs()
	if last == nil || jobs == 0 {
		return 1
	}
	return max(1, min(int(jobTime/last.time), c.pieceSize()/last.bytes, waiting/(2*jobs), mostFitsPerJob))
}
