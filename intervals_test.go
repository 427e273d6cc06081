package mostnet_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mostnet/mostnet"
)

func TestAColumnThatOnlySetsTheNoiseIsNeededOnlyForIntervals(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 7)), []string{"x,gauge,y"}
	for range 1500 {
		x, old := random.NormFloat64(), random.IntN(2)
		text = append(text, fmt.Sprintf("%.4f,%s,%.4f", x, []string{"new", "old"}[old], 3*x+(0.5+2*float64(old))*random.NormFloat64()))
	}
	data := readCSV(t, strings.Join(text, "\n"))
	m := train(t, data, mostnet.Options{Targets: []string{"y"}, Effort: mostnet.Quick})
	s, further := m.Summary(), m.IntervalInputs()
	if len(m.Inputs()) != 1 || len(further) != 1 || further[0].Name != "gauge" || s.IntervalParameters != 2 || s.Parameters != 4 {
		t.Fatalf("inputs %v and %v, and %d parameters of %d", m.Inputs(), further, s.IntervalParameters, s.Parameters)
	}

	bare := readCSV(t, "x\n1\n")
	if _, err := m.Predict(bare, mostnet.PredictOptions{}); err != nil {
		t.Error(err)
	}
	if _, err := m.Predict(bare, mostnet.PredictOptions{Interval: 0.9}); err == nil || !strings.Contains(err.Error(), `"gauge"`) {
		t.Errorf("an interval without the gauge gave %v", err)
	}

	answers, err := m.Predict(readCSV(t, "x,gauge\n1,new\n1,OLD\n1,borrowed\n"), mostnet.PredictOptions{Interval: 0.9})
	if err != nil {
		t.Fatal(err)
	}
	low, _ := answers.Columns[1].Numbers()
	high, _ := answers.Columns[2].Numbers()
	for row, want := range []float64{2 * 1.645 * 0.5, 2 * 1.645 * 2.5} {
		if width := high[row] - low[row]; width < 0.85*want || width > 1.15*want {
			t.Errorf("row %d has an interval %v wide, not about %v", row, width, want)
		}
	}
	if !saysSomewhere(answers.Notes, `"borrowed"`) {
		t.Errorf("the unseen gauge is not in %q", answers.Notes)
	}

	limited := train(t, data, mostnet.Options{Targets: []string{"y"}, Effort: mostnet.Quick, Goal: mostnet.Goal{MaxParameters: 3}})
	if got := limited.Summary().Parameters; got > 3 {
		t.Errorf("%d parameters", got)
	}
}
