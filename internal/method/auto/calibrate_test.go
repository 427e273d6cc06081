package auto

import (
	"slices"
	"testing"
)

func TestSlopeUndoesOverconfidence(t *testing.T) {
	// The network says odds of 9 to 1, and is right at odds of 3 to 1: half the log-odds.
	said := []float64{-1.0986, 1.0986}
	cases := slices.Repeat([]evidence{{said, 1, 3}, {said, 0, 1}}, 2000)
	if slope := fitSlope(cases, []float64{0.5, 0.5}); slope < 0.49 || slope > 0.51 {
		t.Errorf("slope %v", slope)
	}
}
