package mostnet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

// faults has about one fault in twenty rows. It grows likelier with heat, and less likely with oil.
func faults(t *testing.T, rows int, seed uint64) *table.Table {
	t.Helper()
	random, text := rand.New(rand.NewPCG(seed, 7)), []string{"heat,oil,fault"}
	for range rows {
		heat, oil := random.NormFloat64(), random.NormFloat64()
		text = append(text, fmt.Sprintf("%.4f,%.4f,%v", heat, oil, random.Float64() < 1/(1+math.Exp(3.7-heat+oil))))
	}
	return readCSV(t, strings.Join(text, "\n"))
}

func trainOnFaults(t *testing.T, seed uint64, goal mostnet.Goal, like *mostnet.Model) *mostnet.Model {
	t.Helper()
	return train(t, faults(t, 3000, seed), mostnet.Options{
		Targets: []string{"fault"}, Goal: goal, Columns: mostnet.Columns{Like: like}, Method: mostnet.Method{Hidden: []int{0}, Resampling: "3-fold"},
	})
}

func ownDecision(scores mostnet.Scores) mostnet.Decision {
	return scores.Thresholds[slices.IndexFunc(scores.Thresholds, func(d mostnet.Decision) bool { return d.Chosen })]
}

func saysSomewhere(messages []string, text string) bool {
	return strings.Contains(strings.Join(messages, "\n"), text)
}

func TestThresholdsArePickedForRecallOrPrecision(t *testing.T) {
	for _, goal := range []mostnet.Goal{{MinRecall: 0.8}, {MinPrecision: 0.25}, {MinRecall: 0.5, MinPrecision: 0.15}} {
		m := trainOnFaults(t, 1, goal, nil)
		s := m.Summary()
		d := ownDecision(s.Estimate[0])
		if d.Threshold != m.Outputs()[0].Threshold || d.Recall < goal.MinRecall || d.Precision < goal.MinPrecision || d.Recall != s.Estimate[0].Recall[1].Recall || !*s.GoalMet {
			t.Errorf("%+v: got %+v", goal, d)
		}
		if d.Recall > goal.MinRecall+0.02 && d.Precision > goal.MinPrecision+0.02 {
			t.Errorf("%+v is met with too much to spare: %+v", goal, d)
		}
		later := trainOnFaults(t, 2, mostnet.Goal{}, m).Summary()
		if again := ownDecision(later.Estimate[0]); again.Threshold == d.Threshold || again.Recall < goal.MinRecall || again.Precision < goal.MinPrecision {
			t.Errorf("%+v: retraining gave %+v", goal, again)
		}
	}
}

func TestAThresholdGoalThatCannotBeMetSaysSo(t *testing.T) {
	s := trainOnFaults(t, 1, mostnet.Goal{MinRecall: 0.9, MinPrecision: 0.9}, nil).Summary()
	if *s.GoalMet || !saysSomewhere(s.Warnings, "No threshold meets") || ownDecision(s.Estimate[0]).Recall < 0.9 {
		t.Errorf("warnings %q, and %+v", s.Warnings, ownDecision(s.Estimate[0]))
	}
}

func TestThresholdGoalsAreChecked(t *testing.T) {
	for want, options := range map[string]mostnet.Options{
		"cannot be given with": {Targets: []string{"fault"}, Goal: mostnet.Goal{MinRecall: 0.8, Threshold: 0.3}},
		"between 0 and 1":      {Targets: []string{"fault"}, Goal: mostnet.Goal{MinPrecision: 80}},
		"exactly two classes":  {Targets: []string{"heat"}, Goal: mostnet.Goal{MinRecall: 0.8}},
	} {
		if _, err := mostnet.Train(t.Context(), faults(t, 300, 1), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAThresholdThatFlagsNobodyIsNoted(t *testing.T) {
	m := trainOnFaults(t, 1, mostnet.Goal{Threshold: 0.999}, nil)
	if notes := m.Summary().Notes; !saysSomewhere(notes, "0.999 flags nobody") {
		t.Errorf("training noted %q", notes)
	}
	for threshold, want := range map[float64]bool{0.998: true, 0.1: false} {
		answers, err := m.Predict(faults(t, 200, 2), mostnet.PredictOptions{Threshold: threshold})
		if err != nil || saysSomewhere(answers.Notes, "flags nobody") != want {
			t.Errorf("at %v: notes %q, error %v", threshold, answers.Notes, err)
		}
	}
}

func TestPositiveReasonsOnlyPushTowardsThePositiveClass(t *testing.T) {
	m, rows := trainOnFaults(t, 1, mostnet.Goal{}, nil), readCSV(t, "heat,oil\n1,3\n-3,-1\n-1,1\n2,-1\n")
	answers, err := m.Predict(rows, mostnet.PredictOptions{Explain: 2, PositiveReasons: true})
	if err != nil {
		t.Fatal(err)
	}
	for row, want := range [][2]string{{"heat", ""}, {"oil", ""}, {"", ""}, {"heat", "oil"}} {
		for rank, name := range want {
			codes, levels := answers.Columns[1+2*rank].Labels()
			effects, _ := answers.Columns[2+2*rank].Numbers()
			if got := append([]string{""}, levels...)[codes[row]+1]; got != name || (effects[row] > 0) != (name != "") || math.IsNaN(effects[row]) != (name == "") {
				t.Errorf("row %d, reason %d is %q with the effect %v; want %q", row, rank+1, got, effects[row], name)
			}
		}
	}
	if _, err := m.Predict(rows, mostnet.PredictOptions{PositiveReasons: true}); err == nil {
		t.Error("PositiveReasons was taken without Explain")
	}
}

func TestAHoldoutThatIsRankedWorseGetsAWarning(t *testing.T) {
	swapped := faults(t, 2000, 2)
	swapped.Columns[0].Name, swapped.Columns[1].Name = "oil", "heat"
	for holdout, want := range map[*table.Table]bool{faults(t, 2000, 2): false, swapped: true} {
		options := mostnet.Options{Targets: []string{"fault"}, Holdout: holdout, Method: mostnet.Method{Hidden: []int{0}, Resampling: "3-fold"}}
		if warnings := train(t, faults(t, 3000, 1), options).Summary().Warnings; saysSomewhere(warnings, `The AUC for "fault"`) != want {
			t.Errorf("the warnings are %q", warnings)
		}
	}
}
