// This runs the Go exports that NAME.json files in the current directory hold cells for.
// The test adds a main function that calls run for each.
package main

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"strconv"
	"time"
)

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run[Row, Prediction any](name string, predict func(Row) Prediction) {
	var cells [][]string
	check(0, json.Unmarshal(check(os.ReadFile(name+".json")), &cells))
	rows, values := make([]Row, len(cells)), make([][]any, len(cells))
	for i := range rows {
		for column, cell := range cells[i] {
			switch field := reflect.ValueOf(&rows[i]).Elem().Field(column).Addr().Interface().(type) {
			case *string:
				*field = cell
			case *float64:
				*field = check(strconv.ParseFloat(cell, 64))
			case *time.Time:
				if seconds := check(strconv.ParseFloat(cell, 64)); !math.IsNaN(seconds) {
					*field = time.UnixMicro(int64(seconds * 1e6))
				}
			}
		}
		for _, field := range reflect.ValueOf(predict(rows[i])).Fields() {
			if field.Kind() != reflect.Array {
				values[i] = append(values[i], field.Interface())
				continue
			}
			for class := range field.Len() {
				values[i] = append(values[i], field.Index(class).Interface())
			}
		}
	}
	var times []time.Duration
	for range check(strconv.Atoi(os.Args[1])) {
		start := time.Now()
		for _, row := range rows {
			predict(row)
		}
		times = append(times, time.Since(start))
	}
	check(0, json.NewEncoder(os.Stdout).Encode(map[string]any{"Nanoseconds": times, "Values": values}))
}
