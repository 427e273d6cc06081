package mostnet_test

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

func ExampleTrain() {
	pumps, err := table.ReadFile("examples/pumps.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := mostnet.Train(context.Background(), pumps, mostnet.Options{Targets: []string{"state"}})
	if err != nil {
		log.Fatal(err)
	}
	estimate := model.Summary().Estimate[0]
	fmt.Println("beats a constant answer:", estimate.Low > estimate.Baseline)
	// model.Bytes() is the file to save.

	// Output: beats a constant answer: true
}

func ExampleTrain_goValues() {
	var hours, litres []float64
	for i := range 100 {
		hours, litres = append(hours, float64(i*7%24)), append(litres, 2*float64(i*7%24)+math.Sin(float64(i)))
	}
	trips, err := table.New("trips", table.Numbers("hours", hours), table.Numbers("litres", litres))
	if err != nil {
		log.Fatal(err)
	}
	fits := 0
	model, err := mostnet.Train(context.Background(), trips, mostnet.Options{
		Targets: []string{"litres"},
		Run:     mostnet.Run{Progress: func(e mostnet.Event) { fits = e.Fits }},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("hidden layers:", model.Summary().Hidden, "heard of progress:", fits > 0)
	// Output: hidden layers: [] heard of progress: true
}

//go:embed testdata/models/two-classes.json
var pumpModel []byte

func ExampleModel_Predict() {
	model, err := mostnet.Load(pumpModel)
	if err != nil {
		log.Fatal(err)
	}
	rows, err := table.ParseJSON("request", []byte(`[{"site": "moon", "speed": 1500, "vibration": 2, "temperature": null, "power": 10}]`))
	if err != nil {
		log.Fatal(err)
	}
	answers, err := model.Predict(rows, mostnet.PredictOptions{Notes: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(table.AppendJSONRow(nil, answers, 0)))
	// Output: {"state":"worn","notes":"site: unseen; temperature: missing"}
}

func ExampleModel_PredictRow() {
	model, err := mostnet.Load(pumpModel)
	if err != nil {
		log.Fatal(err)
	}
	for _, input := range model.Inputs() {
		fmt.Println(input.Name, input.Role)
	}
	// Each goroutine keeps its own slices, and may share the model.
	probabilities := make([]float64, 2)
	if err := model.PredictRow([]float64{1500, 2, math.NaN(), 10}, []string{"north"}, probabilities); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %.1f\n", model.Outputs()[0].Classes[1], probabilities[1])
	// Output:
	// site categorical
	// speed numeric
	// vibration numeric
	// temperature numeric
	// power numeric
	// worn: 1.0
}

func ExampleNewPredictor() {
	type Pump struct {
		Site             string
		RPM              int `mostnet:"speed"`
		Vibration, Power float64
		Temperature      *float64 // nil is a blank
	}
	model, err := mostnet.Load(pumpModel)
	if err != nil {
		log.Fatal(err)
	}
	predictor, err := mostnet.NewPredictor[Pump](model)
	if err != nil {
		log.Fatal(err)
	}
	pump := Pump{Site: "moon", RPM: 1500, Vibration: 2, Power: 10}
	answer, err := predictor.Predict(&pump)
	if err != nil {
		log.Fatal(err)
	}
	notes, _ := predictor.AppendNotes(nil, &pump) // it can fail only as Predict does
	fmt.Println(answer.Class, notes)
	// Output: worn [{site unseen} {temperature missing}]
}
