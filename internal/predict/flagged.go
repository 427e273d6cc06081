package predict

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/words"
)

// A flagCount watches for a row that gets the positive class.
type flagCount struct {
	rows       atomic.Int64
	hasFlagged atomic.Bool
}

func (c *flagCount) add(outcomes []*metrics.Outcome) {
	c.rows.Add(int64(len(outcomes[0].Answers)))
	for _, o := range outcomes {
		if len(o.Classes) == 2 && slices.Contains(o.Answers, float64(o.Positive)) {
			c.hasFlagged.Store(true)
		}
	}
}

// Warnings speaks up if the job was given a threshold, and that has flagged none of many rows.
func (j *Job) Warnings() []string {
	const many = 100
	if j.flags == nil || j.flags.hasFlagged.Load() || j.flags.rows.Load() < many {
		return nil
	}
	return []string{fmt.Sprintf("PredictOptions.Threshold %v flags nobody: none of the %s rows is that likely to be of the positive class.",
		j.options.Threshold, words.Thousands(j.flags.rows.Load()))}
}
