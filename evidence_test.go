package mostnet_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/fit"
)

func TestARealButSlightGainIsReportedAndCanBeTaken(t *testing.T) {
	skipWhenShort(t)
	data := slight.table(t, 10_000, 0)
	s := train(t, data, mostnet.Options{Effort: "quick"}).Summary()
	if len(s.Hidden) > 0 || strings.Contains(s.Why, "no larger one") || !strings.Contains(s.Why, "% lower") || !strings.Contains(s.Why, "Method.AnyGain") {
		t.Errorf("hidden %v: %s", s.Hidden, s.Why)
	}
	overruled := false
	for _, step := range s.Steps {
		for _, test := range step.Tests {
			gain := 1 - stat.Mean(s.Visited[test.Complex].Losses, nil)/stat.Mean(s.Visited[test.Simpler].Losses, nil)
			if math.Abs(test.Gain-gain) > 1e-9 || test.Reject != (test.Outcome == "better") || test.Reject && (test.P > 0.05 || gain < test.Required) {
				t.Errorf("%+v, with a gain of %v", test, gain)
			}
			overruled = overruled || test.P < 0.05 && test.Gain < test.Required && test.Outcome == "too small a gain"
		}
	}
	if !overruled {
		t.Errorf("no comparison keeps the test's own p-value: %+v", s.Steps)
	}
	if taken := train(t, data, mostnet.Options{Effort: "quick", Method: mostnet.Method{AnyGain: true}}).Summary(); len(taken.Hidden) == 0 {
		t.Errorf("with AnyGain: %s", taken.Why)
	}
}

func TestAHoldoutThatContradictsTheEstimateLeadsTheWarnings(t *testing.T) {
	shifted := rule{inputs: 4, number: func(x []float64, r *rand.Rand) float64 { return linear.number(x, r) + 4 }}
	s := train(t, linear.table(t, 40, 1), mostnet.Options{Holdout: shifted.table(t, 200, 2)}).Summary()
	if !warns(s, "too few") || !strings.Contains(s.Warnings[0], "holdout") || !strings.Contains(s.Warnings[0], "estimate") {
		t.Errorf("warnings %q", s.Warnings)
	}
}

func TestARunCutShortDoesNotBlameTheColumns(t *testing.T) {
	interrupt := make(chan struct{})
	stop := sync.OnceFunc(func() { close(interrupt) })
	// Without a hidden layer nothing is learnt, and every fit that has one waits to be stopped.
	stalling := stallingRunner{stop}
	options := mostnet.Options{Targets: []string{"y"}, Run: mostnet.Run{Interrupt: interrupt}}
	s := must(mostnet.Train(fit.WithRunner(t.Context(), stalling), fuzzyXOR.table(t, 150, 3), options))(t).Summary()
	if !warns(s, "a whole search may do better") || warns(s, "may hold nothing") {
		t.Errorf("warnings %q", s.Warnings)
	}
}

type stallingRunner struct{ stop func() }

func (s stallingRunner) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	if slices.ContainsFunc(specs, func(spec fit.Spec) bool { return len(spec.Hidden) > 0 }) {
		s.stop()
		<-ctx.Done()
	}
	return fit.NewPool(0).Run(ctx, data, specs, done)
}
