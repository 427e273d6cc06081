// Command onefit runs one second-order fit of sigmoid units, for precision.py.
// It reads a JSON array of rows from standard input, each with its target last, and
// prints the RMSE on the second half and the CPU seconds of fitting the first.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/method/precise"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/resample"
)

func main() {
	units, seed := flag.Int("units", 8, "hidden units"), flag.Uint64("seed", 0, "for the starts")
	flag.Parse()
	var rows [][]float32
	if err := json.NewDecoder(os.Stdin).Decode(&rows); err != nil || len(rows) < 2 {
		log.Fatalf("standard input must be a JSON array of rows: %v", err)
	}
	data := &network.Data{Rows: len(rows), Inputs: len(rows[0]) - 1, Heads: []network.Head{{Kind: network.Linear, Size: 1}}}
	for _, row := range rows {
		data.X, data.Y = append(data.X, row[:data.Inputs]...), append(data.Y, row[data.Inputs])
	}
	all := resample.AllRows(data.Rows)
	dataset := &fit.Dataset{Data: data, Folds: []resample.Fold{{Train: all[:data.Rows/2], Test: all[data.Rows/2:]}}}
	spec := fit.Spec{Hidden: []int{*units}, Seed: *seed}
	spec.Recipe = precise.Recipe("normal", dataset.Shape(spec).Parameters(), network.Sigmoid)
	result, err := fit.Run(context.Background(), dataset, spec)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(math.Sqrt(result.Test.Squared), result.CPU.Seconds())
}
