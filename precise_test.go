package mostnet_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

var (
	// dewPoint is Magnus's formula, from 0 to 50 °C and 10% to 100% humidity.
	dewPoint = rule{inputs: 2, number: func(x []float64, _ *rand.Rand) float64 {
		celsius := 25 + 25*x[0]
		g := math.Log(0.55+0.45*x[1]) + 17.62*celsius/(243.12+celsius)
		return 243.12 * g / (17.62 - g)
	}}
	// nearlyLinear leaves a straight line a ten-thousandth of its variance.
	nearlyLinear = rule{inputs: 2, number: func(x []float64, r *rand.Rand) float64 {
		return 30*x[0] + 40*x[1] + 0.9*x[0]*x[1] + 0.02*r.NormFloat64()
	}}
)

func isSecondOrder(s mostnet.Summary) bool {
	return strings.Contains(s.Method.Training, "noise is low")
}

func TestNoiselessTableIsFittedCloselyAndItsEstimateHolds(t *testing.T) {
	skipWhenShort(t)
	m := train(t, dewPoint.table(t, 1000, 1), mostnet.Options{Method: mostnet.Method{Hidden: []int{8}}})
	rmse, s := dewPoint.onNewRows(t, m).Value, m.Summary()
	if ratio := s.Estimate[0].Value / rmse; rmse > 0.001 || ratio < 0.5 || ratio > 2 || !isSecondOrder(s) || s.GoalMet != nil {
		t.Errorf("RMSE %v, estimated as %v, by %s", rmse, s.Estimate[0].Value, s.Method.Training)
	}
}

func TestNearlyLinearTableGetsASmallLayer(t *testing.T) {
	skipWhenShort(t)
	m := train(t, nearlyLinear.table(t, 500, 1), mostnet.Options{})
	if rmse, s := nearlyLinear.onNewRows(t, m).Value, m.Summary(); rmse > 0.022 || s.Parameters > 17 {
		t.Errorf("RMSE %v with %v, where the noise is 0.02", rmse, s.Hidden)
	}
}

func TestLowNoiseDoesNotGrowALinearModel(t *testing.T) {
	skipWhenShort(t)
	for _, noise := range []float64{0, 0.01} {
		line := rule{inputs: 3, number: func(x []float64, r *rand.Rand) float64 { return 3*x[0] - 2*x[1] + x[2] + noise*r.NormFloat64() }}
		m := train(t, line.table(t, 200, 1), mostnet.Options{})
		if rmse, s := line.onNewRows(t, m).Value, m.Summary(); rmse > 1.05*noise+3e-4 || len(s.Hidden) > 0 {
			t.Errorf("noise %v: RMSE %v with %v", noise, rmse, s.Hidden)
		}
	}
}

func TestTighterGoalNeverGivesAWorseModel(t *testing.T) {
	skipWhenShort(t)
	data, last, lastSize := dewPoint.table(t, 400, 1), math.Inf(1), 0
	for _, limit := range []float64{3, 0.3, 0.03, 1e-9} {
		m := train(t, data, mostnet.Options{Effort: mostnet.Quick, Goal: mostnet.Goal{MaxError: limit, MaxParameters: 45}})
		rmse, s := dewPoint.onNewRows(t, m).Value, m.Summary()
		met := s.Goal[0].LargestError <= limit
		if rmse >= last || s.Parameters <= lastSize || met != (limit > 1e-9) || *s.GoalMet != met || warns(s, "goal was not met") == met {
			t.Errorf("limit %v: RMSE %v after %v, with %v; %+v, warnings %q", limit, rmse, last, s.Hidden, s.Goal, s.Warnings)
		}
		last, lastSize = rmse, s.Parameters
	}
}

func TestEachTargetHasItsOwnLimit(t *testing.T) {
	skipWhenShort(t)
	data := dewPoint.table(t, 300, 1)
	var products []float64
	for row, x := range numbers(t, data, "x0") {
		products = append(products, x*numbers(t, data, "x1")[row])
	}
	data = must(table.New("two", append(data.Columns, table.Numbers("z", products))...))(t)
	options := mostnet.Options{Targets: []string{"z", "y"}, Effort: mostnet.Quick, Goal: mostnet.Goal{Tolerances: []float64{0.002, 0}, MaxErrors: []float64{0, 5}}}
	s := train(t, data, options).Summary()
	if z, y := s.Goal[0], s.Goal[1]; !*s.GoalMet || z.Target != "z" || z.Error > 0.002 || y.Error < 0.002 || y.LargestError > 5 || z.Error != s.Estimate[0].Value {
		t.Errorf("got %+v", s.Goal)
	}
}

func TestImpossibleGoalsAreRefused(t *testing.T) {
	for words, goal := range map[string]mostnet.Goal{
		"2 values for 1 target": {Tolerances: []float64{1, 2}},
		"is for numbers":        {MaxError: 1},
		"positive number":       {MaxErrors: []float64{math.NaN()}},
		"a limit for each":      {Tolerance: 1, Tolerances: []float64{1}},
	} {
		_, err := mostnet.Train(t.Context(), plane.table(t, 60, 1), mostnet.Options{Targets: []string{"y"}, Goal: goal})
		if _, ok := errors.AsType[*mostnet.OptionError](err); !ok || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v: got %v, want %q", goal, err, words)
		}
	}
}

func TestPreciseSearchKeepsWithinTheLimits(t *testing.T) {
	skipWhenShort(t)
	options := mostnet.Options{Effort: mostnet.Quick, Method: mostnet.Method{MaxUnits: 5, MaxLayers: 1, Committee: 2}}
	s := train(t, dewPoint.table(t, 200, 1), options).Summary()
	tooLarge := func(c mostnet.Candidate) bool { return len(c.Hidden) > 1 || len(c.Hidden) == 1 && c.Hidden[0] > 5 }
	if !isSecondOrder(s) || s.Committee != 2 || slices.ContainsFunc(s.Visited, tooLarge) {
		t.Errorf("%s tried %+v", s.Method.Training, s.Visited)
	}
}

func TestInterruptedGoalStillUsesTheNetworksThatWereFitted(t *testing.T) {
	skipWhenShort(t)
	interrupt := make(chan struct{})
	stop := sync.OnceFunc(func() { close(interrupt) })
	run := mostnet.Run{Interrupt: interrupt, Progress: func(e mostnet.Event) {
		if e.Tried != nil && e.Tried.Error < 0.15 {
			stop()
		}
	}}
	s := train(t, curved.table(t, 400, 1), mostnet.Options{Goal: mostnet.Goal{Tolerance: 0.2}, Run: run}).Summary()
	if !s.StoppedEarly() || !*s.GoalMet {
		t.Errorf("stopped by %q with %v: %+v", s.Stopped, s.Hidden, s.Goal)
	}
}

func TestPreciseFitTakesManyLabelsAndLeavesOutUselessColumns(t *testing.T) {
	skipWhenShort(t)
	random := rand.New(rand.NewPCG(1, 1))
	var probes []string
	var volts, useless, y []float64
	for range 700 {
		probe, v := random.IntN(14), 2*random.Float64()
		probes, volts, useless = append(probes, fmt.Sprint("probe ", probe)), append(volts, v), append(useless, random.Float64())
		y = append(y, (3+math.Sin(float64(probe)))*v-0.2*v*v)
	}
	data := must(table.New("probes", table.Texts("probe", probes), table.Numbers("volts", volts), table.Numbers("useless", useless), table.Numbers("y", y)))(t)
	m := train(t, data, mostnet.Options{Effort: mostnet.Quick, Goal: mostnet.Goal{Tolerance: 0.002}})
	if s := m.Summary(); !*s.GoalMet || len(m.Inputs()) != 2 || s.Parameters > 60 {
		t.Errorf("%d parameters on %d columns: %+v", s.Parameters, len(m.Inputs()), s.Goal)
	}
}
