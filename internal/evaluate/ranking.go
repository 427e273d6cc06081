package evaluate

import (
	"fmt"

	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/internal/words"
)

// CompareRankings is Compare for the AUC. It applies to a rare class, whose accuracy hardly moves when a model fails.
func CompareRankings(estimate, scores metrics.Scores) (promise Promise, applies bool) {
	if !estimate.HasRareClass() || estimate.AUC == nil || scores.AUC == nil {
		return Promise{}, false
	}
	byAUC := func(s metrics.Scores) metrics.Scores {
		s.Value, s.Low, s.High = *s.AUC, s.AUCLow, s.AUCHigh
		return s
	}
	return Compare(byAUC(estimate), byAUC(scores)), true
}

func rankingWarnings(estimate, scores metrics.Scores) []string {
	if promise, _ := CompareRankings(estimate, scores); promise.Verdict == Worse {
		return []string{fmt.Sprintf("The AUC for %s is %s, %s.", words.Quote(scores.Target), words.Fraction(*scores.AUC), promise.Describe(words.Fraction))}
	}
	return nil
}
