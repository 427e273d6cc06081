package search_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// A script gives a network's mean loss, which is 0.2 unless listed.
type script map[string]float64

func (s script) Score(_ context.Context, states [][]int) ([][]float64, error) {
	losses := make([][]float64, len(states))
	for i, state := range states {
		for fold := range 10 {
			// Noise of the network's own, which cancels within each pair of folds.
			noise := 0.004 * math.Sin(float64((1+fold/2)*(1+search.Units(state)+7*len(state)))) * float64(1-fold%2*2)
			losses[i] = append(losses[i], cmp.Or(s[fmt.Sprint(state)], 0.2)+noise)
		}
	}
	return losses, nil
}

func expect[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

func settingsFor(t *testing.T, space search.Space, strategy search.Strategy) search.Settings[[]int] {
	t.Helper()
	settings, err := space.Settings(strategy)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func run[S any](t *testing.T, scorer search.Scorer[S], settings search.Settings[S]) *search.Result[S] {
	t.Helper()
	result, err := search.Run(t.Context(), scorer, settings)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func explore(t *testing.T, space search.Space, strategy search.Strategy, levels script) *search.Result[[]int] {
	t.Helper()
	return run(t, levels, settingsFor(t, space, strategy))
}

func trace[S any](result *search.Result[S]) string {
	var states []S
	for _, visit := range result.Visited {
		states = append(states, visit.State)
	}
	return fmt.Sprint(states, " -> ", result.Winner().State)
}

// line is a search over the indices of a list of criterion values. It fails on reaching one that is NaN.
func line(beam search.Beam, reach int, values ...float64) (search.Scorer[int], search.Settings[int]) {
	scorer := func(_ context.Context, states []int) (losses [][]float64, _ error) {
		for _, state := range states {
			if math.IsNaN(values[state]) {
				return losses, errBroken
			}
			losses = append(losses, []float64{values[state]})
		}
		return losses, nil
	}
	operators := func(from int, _ *search.Result[int]) (states []int) {
		for state := max(from-reach, 0); state <= min(from+reach, len(values)-1); state++ {
			states = append(states, state)
		}
		return states
	}
	return search.ScoreFunc[int](scorer), search.Settings[int]{
		Complexity: cmp.Compare[int], Operators: operators, Beam: beam, Rule: stats.Rule{Test: stats.NoTest},
	}
}

var errBroken = errors.New("broken")

func TestStopRules(t *testing.T) {
	scorer, settings := line(search.Breadth, 1, 9, 7, 5, 3, 4)
	ending := func() string {
		result := run(t, scorer, settings)
		return fmt.Sprint(trace(result), " ", result.Stopped)
	}
	expect(t, "unlimited", ending(), "[0 1 2 3 4] -> 3 no-improvement")
	settings.Target = new(5.0)
	expect(t, "target", ending(), "[0 1 2] -> 2 error-target")
	settings.MaxSteps = 1
	expect(t, "one step", ending(), "[0 1] -> 1 step-limit")
}

func TestBestFirstCrossesAPlateauWithinItsPatience(t *testing.T) {
	scorer, settings := line(search.BestFirst, 1, 5, 6, 6, 1, 2, 2, 2, 0)
	expect(t, "default patience", trace(run(t, scorer, settings)), "[0 1 2 3 4 5 6] -> 3")
	settings.Patience = 2
	expect(t, "less", trace(run(t, scorer, settings)), "[0 1 2] -> 0")
}

func TestAllVisitedRunsUntilNothingIsNew(t *testing.T) {
	scorer, settings := line(search.AllVisited, 1, 5, 6, 6, 1, 2)
	settings.Operators = func(_ int, sofar *search.Result[int]) []int { return []int{0, min(len(sofar.Visited), 4)} }
	var progress []int
	settings.OnStep = func(sofar *search.Result[int]) { progress = append(progress, sofar.Best) }
	result := run(t, scorer, settings)
	expect(t, "trace", trace(result), "[0 1 2 3 4] -> 3")
	expect(t, "progress", progress, "[0 0 0 3 3]")
	expect(t, "tests in the last step", len(result.Steps[3].Tests), "10")
}

func TestCycles(t *testing.T) {
	// 1 beats 0 and 2 beats 1, yet 2 does not beat 0.
	for beam, want := range map[search.Beam]string{search.Breadth: "2 cycle", search.SimplestFirst: "0 cycle"} {
		scorer, settings := line(beam, 0, 0, 0, 0)
		settings.Operators = func(from int, _ *search.Result[int]) []int { return []int{(from + 1) % 3} }
		settings.Test = func(favoured, challenger search.Visit[int]) (float64, error) {
			return float64(challenger.State - favoured.State - 1), nil
		}
		result := run(t, scorer, settings)
		expect(t, "ending", fmt.Sprint(result.Winner().State, " ", result.Stopped), want)
	}
}

func TestAFailureKeepsWhatWasFinished(t *testing.T) {
	for _, beam := range []search.Beam{search.Breadth, search.AllVisited, search.BestFirst, search.SimplestFirst} {
		scorer, settings := line(beam, 2, 9, 8, 7, 6, math.NaN())
		result, err := search.Run(t.Context(), scorer, settings)
		expect(t, "ending", fmt.Sprintln(trace(result), result.Stopped, errors.Is(err, errBroken)), "[0 1 2 3] -> 3 failed true\n")
	}
}

func TestAnEndedContextKeepsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	scorer, settings := line(search.Breadth, 1, 9, 8, 7, 6)
	settings.OnStep = func(sofar *search.Result[int]) {
		if len(sofar.Steps) == 1 {
			cancel()
		}
	}
	result, err := search.Run(ctx, scorer, settings)
	expect(t, "ending", fmt.Sprintln(trace(result), result.Stopped, err), "[0 1] -> 1 interrupted context canceled\n")
}

func TestUnusableSettingsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*search.Settings[int]){
		"no operators":       func(s *search.Settings[int]) { s.Operators = nil },
		"unknown beam":       func(s *search.Settings[int]) { s.Beam = 99 },
		"negative steps":     func(s *search.Settings[int]) { s.MaxSteps = -1 },
		"a t test, one loss": func(s *search.Settings[int]) { s.Rule.Test = stats.PairedT },
	} {
		scorer, settings := line(search.Breadth, 1, 2, 1)
		spoil(&settings)
		if result, err := search.Run(t.Context(), scorer, settings); err == nil || result.Stopped != search.Failed {
			t.Errorf("%s: stopped with %q and error %v", name, result.Stopped, err)
		}
	}
}
