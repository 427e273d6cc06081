package train

import (
	"context"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/method/auto"
	"github.com/mostnet/mostnet/internal/method/papers"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// The presets.
const (
	presetAuto = "auto"
	preset2009 = "2009"
	preset2003 = "2003"
)

// A presetEntry is all that training knows of a preset.
type presetEntry struct {
	defaults      Method
	fiveByTwoTest stats.Test
	literal       bool // the columns are used just as they are
	loss          func(fit.Losses) float64
	// validation gives the rows that the search uses, and the folds if no resampling was named.
	validation func(auto.Effort, *network.Data) (rows, folds int)
	// adapt makes the choices that come before the search.
	adapt func(*Plan, context.Context, *crossval.Encoding) (*Plan, *crossval.Encoding, error)
	// adjust has the last word on the refitted networks.
	adjust func(*Plan, *crossval.Final)
	build  func(context.Context, *Plan, *crossval.Encoding) (crossval.Preset, error)
}

var presets = map[string]presetEntry{
	presetAuto: {
		defaults: Method{Correction: string(stats.NoCorrection)}, fiveByTwoTest: stats.FiveByTwoF,
		loss: auto.Loss, validation: auto.Effort.Validation, adapt: (*Plan).adapt, build: buildAuto, adjust: (*Plan).adjust,
	},
	preset2009: paper(Method{Strategy: string(search.MultiForward), Resampling: tenFold, Correction: string(stats.Bonferroni)}, stats.FiveByTwoT),
	preset2003: paper(Method{Strategy: string(search.MOST2003), Resampling: fiveByTwo, Correction: string(stats.NoCorrection)}, stats.FiveByTwoF),
}

func buildAuto(ctx context.Context, p *Plan, plain *crossval.Encoding) (crossval.Preset, error) {
	return auto.New(ctx, p.Problem, plain, auto.Options{
		Effort: auto.Efforts[p.Effort], Space: p.space(""), MaxParameters: p.Goal.MaxParameters,
		KeepStrategy: p.Method.Strategy != "", KeepComplexity: p.Method.Complexity != "", FixedLayers: p.Method.Hidden != nil,
	})
}

func paper(defaults Method, fiveByTwoTest stats.Test) presetEntry {
	return presetEntry{
		defaults: defaults, fiveByTwoTest: fiveByTwoTest, literal: true, loss: papers.Loss,
		validation: func(_ auto.Effort, data *network.Data) (rows, folds int) { return data.Rows, 0 },
		adapt: func(p *Plan, _ context.Context, plain *crossval.Encoding) (*Plan, *crossval.Encoding, error) {
			return p, plain, nil
		},
		adjust: func(*Plan, *crossval.Final) {},
		build: func(_ context.Context, p *Plan, plain *crossval.Encoding) (crossval.Preset, error) {
			return papers.Preset{Problem: p.Problem, Plain: plain}, nil
		},
	}
}
