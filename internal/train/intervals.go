package train

import (
	"slices"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/interval"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/resample"
)

// addIntervals gives m's numeric targets their intervals, from the held-out outcomes of some rows. all has a feature for every input, used or not.
func (p *Plan) addIntervals(m *model.Model, all feature.Transform, rows []int32, outcomes []*metrics.Outcome) {
	if objective.Task(m.Targets) == objective.Classification {
		return
	}
	analysis, columns := p.Problem.Analysis, slices.Clone(all)
	for i, f := range columns {
		if used := m.Transform.Index(f.Column); used >= 0 {
			columns[i] = m.Transform[used]
		}
	}
	evidence := interval.Evidence{Rows: rows, Times: resample.Gather(analysis.Layout.Times, rows), Columns: columns, Cells: analysis.Cells(columns)}
	m.Targets = slices.Clone(m.Targets)
	for head, outcome := range outcomes {
		if target := &m.Targets[head]; target.Classes == nil {
			evidence.Outcome, evidence.NonNegative, evidence.MaxParameters = outcome, target.NonNegative, p.roomForSpread(m)
			target.Margins, target.Spread = interval.Fit(&evidence)
		}
	}
}

// roomForSpread is how many parameters one target's intervals may add. A goal asks for
// the smallest model that meets it, and the papers' presets for the papers' networks.
func (p *Plan) roomForSpread(m *model.Model) int {
	const leastRoom = 16
	if p.goal != nil || p.isComparison || p.Method.Preset != presetAuto || !ablation.On("spread") {
		return 0
	}
	room := max(leastRoom, m.Parameters()/4/len(m.Targets))
	if limit := p.Goal.MaxParameters; limit > 0 {
		return min(room, limit-m.Parameters())
	}
	return room
}
