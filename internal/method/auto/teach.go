package auto

import (
	"cmp"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/stats"
)

// A student has up to mostTeachers, each with at most worstTeacher times the incumbent's loss.
const mostTeachers, worstTeacher = 3, 1.1

// teachers picks the best few networks that read the columns as the incumbent does. It is nil unless there are several.
func (p *Preset) teachers(sofar crossval.History) []*crossval.Candidate {
	best := sofar.Best
	teachers := slices.DeleteFunc(slices.Clone(sofar.Scored), func(c *crossval.Candidate) bool {
		return c.Columns != best.Columns || c.Taught || len(c.Hidden) == 0 || len(c.Results) < p.Folds ||
			stats.Mean(c.Losses) > worstTeacher*stats.Mean(best.Losses)
	})
	slices.SortStableFunc(teachers, func(a, b *crossval.Candidate) int { return cmp.Compare(stats.Mean(a.Losses), stats.Mean(b.Losses)) })
	if len(teachers) < 2 {
		return nil
	}
	return teachers[:min(len(teachers), mostTeachers)]
}
