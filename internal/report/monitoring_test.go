package report

import (
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/drift"
	"github.com/mostnet/mostnet/internal/evaluate"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/internal/resample"
)

// addMonitoringPages adds an evaluation of fresh rows for some samples, and the drift of rows that are all alike.
func addMonitoringPages(t testing.TB, pages map[string]string) {
	t.Helper()
	for name, by := range map[string]string{"hostile": hostileNames[1], "extreme scales": "frequency", "dates": "time"} {
		m := trained(t, name)
		engine := predict.NewEngine(m)
		fresh, _ := drawSample(t, name, 3)
		evaluation, err := evaluate.Run(engine, fresh, evaluate.Options{Against: engine, By: by})
		check(t, err)
		var evaluated, drifted strings.Builder
		check(t, Evaluation(&evaluated, evaluation, m, Names{hostileNames[0], hostileNames[8], hostileNames[1]}))

		stream := drift.NewMonitor(engine).NewStream()
		chunk, err := stream.Read(fresh.Select(append(make([]int32, 200), resample.AllRows(50)...)))
		check(t, err)
		stream.Add(chunk)
		check(t, Drift(&drifted, stream.Result(), hostileNames[0], hostileNames[8]))
		pages["evaluation of "+name], pages["drift of "+name] = evaluated.String(), drifted.String()
	}
}

func TestMonitoringPagesShowTheirFindings(t *testing.T) {
	for name, wanted := range map[string][]string{
		"drift of extreme scales": {"What has moved", "Stuck at 9", "in training", "That moves each answer for offset"},
		"evaluation of dates":     {"no clear difference", "training estimate", "Calibration", "2024-03"},
	} {
		for _, want := range wanted {
			if !strings.Contains(samplePages(t)[name], want) {
				t.Errorf("the %s does not say %q", name, want)
			}
		}
	}
}
