package train

import (
	"context"

	"github.com/mostnet/mostnet/internal/ablation"
	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/network"
)

// An adaptation is what was chosen before the search.
type adaptation struct {
	notes      []string
	choseLink  bool
	treatment  treatment
	unlevelled []float32 // the real targets, if the search is given them with the level's movements taken out
}

// adapt gives a plan and an encoding like p and plain, with the objectives
// chosen and, for rows in time order, the treatment of a moving level.
func (p *Plan) adapt(ctx context.Context, plain *crossval.Encoding) (*Plan, *crossval.Encoding, error) {
	plain, notes, err := p.chooseObjectives(ctx, plain)
	if err != nil {
		return nil, nil, err
	}
	adapted, problem := *p, *p.Problem
	adapted.Problem, adapted.notes, adapted.choseLink, problem.Targets = &problem, notes, notes != nil, plain.Targets
	if p.Problem.Analysis.Layout.Times == nil || !ablation.On("moving-levels") {
		return &adapted, plain, nil
	}
	if adapted.treatment, err = adapted.chooseTreatment(ctx, plain); err != nil {
		return nil, nil, err
	}
	adapted.Problem, plain = treated(adapted.Problem, plain, adapted.treatment)
	adapted.shape, adapted.notes = plain.Data.Shape(nil, network.SiLU), append(adapted.notes, adapted.treatment.String())
	adapted.unlevelled = plain.Data.Y
	if t := adapted.treatment; t.hold > 0 && t.trend == infer.NoTrend && ablation.On("level-targets") {
		adapted.notes = append(adapted.notes, "The networks tried were scored with the level's movements taken out; the estimate includes them.")
		plain, err = levelled(ctx, adapted.Problem, plain, t.hold)
	}
	return &adapted, plain, err
}

// adjust sets the level of the refitted networks' answers.
func (p *Plan) adjust(final *crossval.Final) {
	if p.treatment.hold > 0 {
		p.holdLevel(final)
	} else if p.Problem.Analysis.Layout.Times == nil && p.goal == nil { // a goal was judged on the answers as they are
		balanceTotals(final)
	}
}
