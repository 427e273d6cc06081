// Package diagnose condenses a model's out-of-fold results into the bins that
// its report draws.
package diagnose

import (
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
)

// A Fold is a network, and rows that it did not see.
type Fold struct {
	Network *network.Network
	Rows    []int32
}

// Run describes how m does on the folds' rows.
func Run(_ *model.Model, _ *network.Data, _ []Fold, _ uint64) model.Diagnostics {
	return model.Diagnostics{}
}
