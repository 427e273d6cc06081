package search_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/search"
)

// The inputs, classes and counts are from Tables 1 and 3 of Aran, Yıldız and Alpaydın (2009).
func TestStatesVisitedWhereNoHiddenLayerWins(t *testing.T) {
	printed := []struct {
		name                     string
		inputs, classes, visited int
	}{
		{"artificial", 10, 2, 5}, {"australian", 42, 2, 5}, {"balance", 20, 3, 4}, {"breast", 9, 2, 5},
		{"bupa", 6, 2, 3}, {"credit", 46, 2, 5}, {"cylinder", 69, 2, 5}, {"dermatology", 34, 6, 5},
		{"ecoli", 7, 8, 4}, {"flags", 118, 8, 5}, {"flare", 23, 3, 4}, {"glass", 9, 6, 5},
		{"haberman", 3, 2, 5}, {"heart", 13, 2, 4}, {"hepatitis", 19, 2, 5}, {"horse", 97, 2, 5},
		{"iris", 4, 3, 5}, {"ionosphere", 34, 2, 5}, {"mushroom", 116, 2, 5}, {"ocr", 256, 10, 4},
		{"optdigits", 64, 10, 5}, {"pima", 8, 2, 4}, {"segment", 19, 7, 5}, {"tae", 56, 3, 5},
		{"thyroid", 47, 4, 5}, {"tictactoe", 27, 2, 5}, {"titanic", 8, 2, 4}, {"twonorm", 20, 2, 5},
		{"vote", 32, 2, 5}, {"wave", 21, 3, 4}, {"wine", 13, 3, 5}, {"yeast", 8, 10, 5},
		{"zoo", 16, 7, 5},
	}
	expect(t, "datasets", len(printed), "33")
	for _, dataset := range printed {
		result := explore(t, search.Space{Inputs: dataset.inputs, Outputs: dataset.classes}, search.MultiForward, script{})
		expect(t, dataset.name, fmt.Sprint(result.Winner().State, len(result.Visited)), fmt.Sprint("[] ", dataset.visited))
	}
}

func TestStrategiesOf2009(t *testing.T) {
	// The error falls until there are six units, but one unit is no better than none.
	levels := script{"[]": 0.5, "[1]": 0.5, "[2]": 0.4, "[3]": 0.35, "[4]": 0.3, "[5]": 0.25}
	space := search.Space{Inputs: 6, Outputs: 2, MaxUnits: 10}
	for strategy, want := range map[search.Strategy]string{
		search.OneForward:   "[[] [1]] -> []",
		search.OneBackward:  "[[10] [9] [8] [7] [6] [5]] -> [6]",
		search.Forward:      "[[] [2] [1] [3] [4] [5] [6] [7] [9]] -> [6]",
		search.Backward:     "[[10] [9] [8] [7] [6] [5] [3] []] -> [6]",
		search.MultiForward: "[[] [2] [4] [3] [5] [6] [7] [9]] -> [6]",
		search.BestForward:  "[[] [2] [4] [3] [5] [6] [7] [9] [8] [10]] -> [6]",
	} {
		expect(t, string(strategy), trace(explore(t, space, strategy, levels)), want)
	}
}

// Table 3 prints 46 units and 13 states for letter.
func TestLetterPathOf2009(t *testing.T) {
	levels := script{"[]": 0.5, "[45]": 0.3, "[23]": 0.4, "[24]": 0.4, "[25]": 0.4, "[26]": 0.4, "[21]": 0.4, "[10]": 0.4}
	result := explore(t, search.Space{Inputs: 16, Outputs: 26}, search.MultiForward, levels)
	expect(t, "winner and states", fmt.Sprint(result.Winner().State, len(result.Visited)), "[46] 13")
}

func TestOnlyFwdNeverReturnsToNoHiddenLayer(t *testing.T) {
	for strategy, want := range map[search.Strategy]string{
		search.Forward: "[1]", search.MultiForward: "[]", search.Backward: "[]", search.OneBackward: "[]",
	} {
		settings := settingsFor(t, search.Space{Inputs: 6, Outputs: 2}, strategy)
		settings.Start = []int{1}
		expect(t, string(strategy), run(t, script{}, settings).Winner().State, want)
	}
}

func TestTracesOf2003(t *testing.T) {
	sine := explore(t, search.Space{Inputs: 1, Outputs: 1}, search.MOST2003, script{"[]": 0.5})
	expect(t, "sine", trace(sine), "[[] [3] [4] [3 3]] -> [3]")

	ocr := explore(t, search.Space{Inputs: 256, Outputs: 10}, search.MOST2003, script{"[]": 0.5, "[10]": 0.5})
	expect(t, "ocr", trace(ocr), "[[] [10] [20] [11] [12] [16] [11 11]] -> [11]")

	optdigits := explore(t, search.Space{Inputs: 64, Outputs: 10}, search.MOST2003, script{"[]": 0.5, "[10]": 0.5, "[18]": 0.5, "[20]": 0.5})
	expect(t, "optdigits", trace(optdigits), "[[] [10] [18] [20] [37] [21] [22] [31] [21 21]] -> [21]")
}

func TestAnchorOf2003KeepsWhatGrowthWon(t *testing.T) {
	// A gap of 0.06 is too small to be clear, but one of 0.12 is not.
	winner := func(space search.Space, levels script) []int {
		settings := settingsFor(t, space, search.MOST2003)
		settings.Test = clearFromATenth
		return run(t, levels, settings).Winner().State
	}
	expect(t, "three units tie the anchor and have fewer connections",
		winner(search.Space{Inputs: 9, Outputs: 10, MaxLayers: 1}, script{"[]": 0.32, "[3]": 0.26}), "[3]")
	expect(t, "four units tie the anchor but have more connections",
		winner(search.Space{Inputs: 5, Outputs: 5, MaxLayers: 1}, script{"[]": 0.32, "[3]": 0.32, "[4]": 0.26}), "[5]")
}

func TestLoopGuardOf2003(t *testing.T) {
	// 12 gives way to 6, then 9 clearly beats 6. Eight units would do as well as nine, but are never tried.
	settings := settingsFor(t, search.Space{Inputs: 4, Outputs: 2, MaxLayers: 1}, search.MOST2003)
	settings.Start = []int{12}
	levels := script{"[12]": 0.3, "[6]": 0.3, "[7]": 0.3, "[3]": 0.4, "[5]": 0.4}
	expect(t, "trace", trace(run(t, levels, settings)), "[[12] [6] [3] [5] [7] [9] [10] [13]] -> [9]")

	// Two layers of three have fewer connections than one of nine, but are still tried.
	settings = settingsFor(t, search.Space{Inputs: 4, Outputs: 2}, search.MOST2003)
	settings.Start = []int{12}
	if got := trace(run(t, levels, settings)); !strings.Contains(got, "[13] [3 3]") {
		t.Errorf("trace %s", got)
	}
}

func TestThe2003SearchGoesOnAfterGrowingBack(t *testing.T) {
	// 6 slips to 5 and 4 by steps too small to be clear, and then clearly beats 4.
	settings := settingsFor(t, search.Space{Inputs: 4, Outputs: 2, MaxLayers: 1}, search.MOST2003)
	settings.Start, settings.Test = []int{6}, clearFromATenth
	result := run(t, script{"[3]": 0.9, "[4]": 0.52, "[5]": 0.46, "[6]": 0.4, "[7]": 0.4}, settings)
	expect(t, "trace", trace(result), "[[6] [3] [5] [4] [7] [9] [10] [13]] -> [9]")
}

// clearFromATenth is a test that rejects when the mean losses are 0.1 apart.
func clearFromATenth(favoured, challenger search.Visit[[]int]) (float64, error) {
	return math.Exp(-30 * max(0, favoured.Mean()-challenger.Mean())), nil
}

func TestNeighbours(t *testing.T) {
	space := search.Space{Inputs: 8, Outputs: 3, MaxUnits: 12, MaxLayers: 3}
	expect(t, "of two layers", space.Neighbours([]int{10, 1}, search.Operators()...),
		"[[5 1] [10] [9 1] [11 1] [10 2] [12 1] [10 1 1] [10 1 2] [10 1 3] [10 1 6]]")
	space.Allow = func(hidden []int) bool { return space.Connections(hidden) <= 45 }
	expect(t, "within 45 connections", space.Neighbours(nil, search.AddLayer), "[[3]]")
	expect(t, "backward start", settingsFor(t, space, search.Backward).Start, "[3]")
}

func TestEveryStrategyEndsInsideTheSpaceWhateverTheLosses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		space := search.Space{
			Inputs: 1 + random.IntN(40), Outputs: 1 + random.IntN(9),
			MaxUnits: 1 + random.IntN(20), MaxLayers: 1 + random.IntN(3), Measure: []search.Measure{search.ByUnits, search.ByConnections}[random.IntN(2)],
		}
		for _, strategy := range search.Strategies() {
			settings := settingsFor(t, space, strategy)
			settings.Test = func(_, _ search.Visit[[]int]) (float64, error) { return math.Pow(random.Float64(), 5), nil }
			var seen []string
			for _, visit := range run(t, script{}, settings).Visited {
				if !space.Contains(visit.State) || slices.Contains(seen, fmt.Sprint(visit.State)) {
					t.Fatalf("%s in %+v scored %v after %v", strategy, space, visit.State, seen)
				}
				seen = append(seen, fmt.Sprint(visit.State))
			}
		}
	}
}

func TestImpossibleSpacesAreRefused(t *testing.T) {
	for _, space := range []search.Space{{}, {Outputs: 1, MaxUnits: -1}, {Outputs: 1, Operators: []search.Operator{"grow"}}} {
		if _, err := space.Settings(search.Forward); err == nil {
			t.Errorf("%+v was accepted", space)
		}
	}
	if _, err := (search.Space{Outputs: 1}).Settings("sideways"); err == nil {
		t.Error("an unknown strategy was accepted")
	}
}
