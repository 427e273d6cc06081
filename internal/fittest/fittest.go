// Package fittest helps to test implementations of fit.Runner.
package fittest

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

// Dataset returns a regression with two folds, the same at every call.
func Dataset(rows, inputs int) *fit.Dataset {
	random := rand.New(rand.NewPCG(1, 1))
	data := &network.Data{Rows: rows, Inputs: inputs, Heads: []network.Head{{Kind: network.Linear, Size: 1}}}
	var halves [2][]int32
	for row := range rows {
		for range inputs {
			data.X = append(data.X, random.Float32()*2-1)
		}
		data.Y = append(data.Y, data.X[row*inputs]*data.X[len(data.X)-1])
		halves[row%2] = append(halves[row%2], int32(row))
	}
	return &fit.Dataset{Data: data, Folds: []resample.Fold{{Train: halves[0], Test: halves[1]}, {Train: halves[1], Test: halves[0]}}}
}

// Specs returns different quick fits for a Dataset.
func Specs(count int) []fit.Spec {
	specs := make([]fit.Spec, count)
	for i := range specs {
		specs[i] = fit.Spec{
			Fold: i % 2, Hidden: []int{1 + i%8}, Attempt: i,
			Recipe: fit.Recipe{Method: fit.Adam, Activation: network.SiLU, Rate: 0.02, Steps: 4},
		}
	}
	return specs
}

// Results runs specs, checks that each is reported once, and clears the timings.
func Results(t testing.TB, runner fit.Runner, data *fit.Dataset, specs []fit.Spec) []fit.Result {
	t.Helper()
	results, reports := make([]fit.Result, len(specs)), make([]int, len(specs))
	err := runner.Run(t.Context(), data, specs, func(index int, result fit.Result) {
		result.CPU = 0
		results[index] = result
		reports[index]++
	})
	if err != nil {
		t.Fatal(err)
	}
	for index, count := range reports {
		if count != 1 {
			t.Fatalf("fit %d was reported %d times", index, count)
		}
	}
	return results
}

// MatchLocal checks that runner gives exactly what local threads give.
func MatchLocal(t testing.TB, runner fit.Runner, data *fit.Dataset, specs []fit.Spec) {
	t.Helper()
	if !reflect.DeepEqual(Results(t, runner, data, specs), Results(t, fit.NewPool(0), data, specs)) {
		t.Error("the results differ from those of local threads")
	}
}

// Await waits until happened is true, for long enough to allow for a busy machine.
func Await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
