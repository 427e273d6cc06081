package fit

import (
	"context"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/growth"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

// The methods that grow their own networks, whatever Spec.Hidden says. A fifth
// of the training rows is set aside to choose the size.
const (
	DNC     Method = "dnc"     // Dynamic Node Creation, trained as SGD is
	Cascade Method = "cascade" // Cascade-Correlation; Result.Hidden is a 1 for each unit
)

// fewestToSpare is the number of training rows below which none are set aside.
const fewestToSpare = 20

func trainRival(ctx context.Context, data *Dataset, spec Spec) (Result, error) {
	fold := data.Folds[spec.Fold]
	inner, err := setAside(data.Data, fold.Train, spec.seed())
	if err != nil {
		return Result{}, err
	}
	var result Result
	if spec.Recipe.Method == DNC {
		j := &job{data: data.Data, rows: inner.Train, recipe: spec.Recipe, seed: spec.seed()}
		net, err := j.createNodes(ctx, data.Shape(spec), inner.Test)
		if err != nil {
			return Result{}, err
		}
		result.Hidden, result.Weights = net.Hidden, net.Weights
	} else {
		cascade, err := growth.CascadeCorrelation(ctx, data.Data, inner.Train, inner.Test, spec.seed())
		if err != nil {
			return Result{}, err
		}
		result.Hidden, result.Weights = append([]int{}, slices.Repeat([]int{1}, cascade.Units)...), cascade.Weights
	}
	net, rows := Grown(spec.Recipe, result, data.Data, fold.Test)
	result.Parameters, result.Heads = len(result.Weights), Measure(net, rows, fold.Test)
	if result.Test = Mean(result.Heads); slices.ContainsFunc(result.Weights, notFinite) || notFinite(float32(result.Test.Squared)) {
		return Result{}, fmt.Errorf("the %s method diverged; look for extreme values in the table", spec.Recipe.Method)
	}
	return result, nil
}

// Grown returns a network, and the data to give it, that predict the chosen
// rows as a DNC or Cascade result does.
func Grown(recipe Recipe, result Result, data *network.Data, rows []int32) (*network.Network, *network.Data) {
	if recipe.Method == Cascade {
		return growth.Cascade{Units: len(result.Hidden), Weights: result.Weights}.Flatten(data, rows)
	}
	shape := network.Shape{Inputs: data.Inputs, Hidden: result.Hidden, Heads: data.Heads, Activation: recipe.Activation}
	return &network.Network{Shape: shape, Weights: result.Weights}, data
}

func (j *job) createNodes(ctx context.Context, shape network.Shape, validation []int32) (*network.Network, error) {
	dnc := growth.DNC{Descend: func(net *network.Network, watch func(int, float64) bool) error {
		j.net = net
		return j.descend(ctx, func(epoch int, training Losses) bool { return watch(epoch, training.Squared) })
	}}
	if len(validation) > 0 {
		dnc.Validate = func(net *network.Network) float64 { return Mean(Measure(net, j.data, validation)).Squared }
	}
	return dnc.Grow(shape, j.seed)
}

// setAside draws validation rows, with the same share of each of the first target's classes.
func setAside(data *network.Data, rows []int32, seed uint64) (resample.Fold, error) {
	if len(rows) < fewestToSpare {
		return resample.Fold{Train: rows}, nil
	}
	layout := resample.Layout{Rows: len(rows)}
	if data.Heads[0].Kind != network.Linear {
		for _, row := range rows {
			layout.Strata = append(layout.Strata, int32(data.Y[int(row)*len(data.Heads)]))
		}
	}
	folds, err := resample.Split(layout, resample.Plan{Kind: resample.Holdout, Share: 0.2}, seed)
	if err != nil {
		return resample.Fold{}, err
	}
	return resample.Fold{Train: resample.Gather(rows, folds[0].Train), Test: resample.Gather(rows, folds[0].Test)}, nil
}
