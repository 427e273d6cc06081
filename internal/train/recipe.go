package train

import (
	"context"

	"github.com/mostnet/mostnet/internal/encode"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

// An effort says how much work the default search does.
type effort struct {
	folds      int
	steps      float64 // multiplies the length of each fit
	sampleRows int     // the most rows that the search uses
}

var efforts = map[string]effort{
	"quick":    {folds: 5, steps: 0.5, sampleRows: 20_000},
	"normal":   {folds: 10, steps: 1, sampleRows: 100_000},
	"thorough": {folds: 10, steps: 4, sampleRows: 500_000},
}

// validation gives the rows and folds that the search uses.
func (e effort) validation(_ *network.Data, layout resample.Layout) (rows, folds int) {
	if layout.Rows > 2000 {
		return e.sampleRows, 5
	}
	return e.sampleRows, e.folds
}

func (s *session) scaling() encode.Scaling { return encode.Standard }

func (s *session) useDefaultRecipe(_ context.Context) error {
	s.activation, s.training = network.SiLU, "SiLU units, Adam"
	s.loss = loss{"squared error (for classes, the Brier score)", func(l fit.Losses) float64 { return l.Squared }}
	s.recipe = func(_ []int, rows int) fit.Recipe {
		steps := efforts[s.Effort].steps * min(max(60*float64(rows)/32, 800), max(10_000, 5*float64(rows)/32))
		return fit.Recipe{Method: fit.Adam, Activation: network.SiLU, Rate: 0.02, Steps: int(steps), Penalty: 0.5}
	}
	return nil
}
