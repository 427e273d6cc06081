// Package stats compares models by their losses on shared folds: pairwise
// tests, corrections for many comparisons, MultiTest, Newman–Keuls groups, and
// criteria that need no resampling.
//
// Every pairwise test is one-sided. It takes the losses of a favoured model,
// usually the simpler, and of a challenger; a small p-value says that the
// challenger is better. Values within 1e-12 of the largest loss are tied.
package stats

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Test names a pairwise test.
type Test string

// The pairwise tests. Below, d is the favoured model's losses less the
// challenger's, with mean m and sample variance v over k folds. The 5×2 tests
// take ten losses, the two halves of each split side by side, and S is half the
// sum of the squared gaps between each split's two differences.
const (
	PairedT    Test = "t"           // m/√(v/k), on k−1 degrees of freedom
	CorrectedT Test = "corrected-t" // Nadeau and Bengio's m/√(v(1/k+ρ)), where ρ is test size over training size
	FiveByTwoT Test = "5x2-t"       // Dietterich's d₁/√(S/5), on 5 degrees of freedom
	FiveByTwoF Test = "5x2-f"       // Alpaydın's Σd²/2S on 10 and 5; p is 1 unless m > 0, and is not halved
	RankSum    Test = "rank-sum"    // Wilcoxon's unpaired test, by the normal approximation
	SignedRank Test = "signed-rank" // Wilcoxon's paired test, exact up to 300 differences
	Sign       Test = "sign"        // counts wins; winning all of ten or more folds gives p = 0
	McNemar    Test = "mcnemar"     // exact, on one 0 or 1 loss for each held-out row
	NoTest     Test = "none"        // p is 0 when m > 0, and otherwise 1
)

// Tests lists the pairwise tests.
func Tests() []Test {
	return []Test{PairedT, CorrectedT, FiveByTwoT, FiveByTwoF, RankSum, SignedRank, Sign, McNemar, NoTest}
}

// A Rule says when one model counts as better than another. The zero value is
// the paired t test at 0.05 with no correction.
type Rule struct {
	Test       Test       // "" means PairedT
	Alpha      float64    // significance level, one minus the confidence; 0 means 0.05
	Correction Correction // applied by MultiTest; "" means NoCorrection

	// TestTrainRatio is CorrectedT's ρ; 0 means 1/(k−1), as in k-fold cross-validation.
	TestTrainRatio float64
}

func (r Rule) withDefaults() Rule {
	r.Test = cmp.Or(r.Test, PairedT)
	r.Alpha = cmp.Or(r.Alpha, 0.05)
	r.Correction = cmp.Or(r.Correction, NoCorrection)
	return r
}

// Validate reports an unknown name or a number out of range.
func (r Rule) Validate() error {
	r = r.withDefaults()
	if !(r.TestTrainRatio >= 0) || math.IsInf(r.TestTrainRatio, 0) {
		return fmt.Errorf("the ratio of test rows to training rows must be positive, not %v", r.TestTrainRatio)
	}
	return cmp.Or(checkName("test", r.Test, Tests()), checkName("correction", r.Correction, Corrections()), checkAlpha(r.Alpha))
}

// Significant reports whether a p-value rejects at the rule's level.
func (r Rule) Significant(p float64) bool { return p <= r.withDefaults().Alpha }

func checkAlpha(alpha float64) error {
	if alpha > 0 && alpha < 1 {
		return nil
	}
	return fmt.Errorf("the significance level must lie between 0 and 1, not %v", alpha)
}

func checkName[Name ~string](kind string, name Name, known []Name) error {
	if slices.Contains(known, name) {
		return nil
	}
	names := make([]string, len(known))
	for i, k := range known {
		names[i] = string(k)
	}
	return fmt.Errorf("there is no %s called %q: choose from %s", kind, name, strings.Join(names, ", "))
}

// CheckFolds reports whether the test can work on that many losses per model.
func (t Test) CheckFolds(folds int) error {
	switch {
	case folds < 1:
		return errors.New("there are no losses to compare")
	case (t == FiveByTwoT || t == FiveByTwoF) && folds != 10:
		return fmt.Errorf("the %s test needs the 10 losses of 5×2 cross-validation, not %d", t, folds)
	case t != NoTest && t != McNemar && folds < 2:
		return fmt.Errorf("the %s test needs at least 2 folds, not %d", cmp.Or(t, PairedT), folds)
	}
	return nil
}

// check reports whether the rule can be applied to these models' losses.
func (r Rule) check(losses ...[]float64) error {
	if len(losses) == 0 {
		return errors.New("there are no models to compare")
	}
	if err := cmp.Or(r.Validate(), r.Test.CheckFolds(len(losses[0]))); err != nil {
		return err
	}
	for model, folds := range losses {
		if len(folds) != len(losses[0]) {
			return fmt.Errorf("model %d has %d losses but model 1 has %d", model+1, len(folds), len(losses[0]))
		}
		for fold, loss := range folds {
			// A criterion is +Inf where it is undefined, and is compared without a test.
			unusable := math.IsNaN(loss) || math.IsInf(loss, -1) || math.IsInf(loss, 1) && r.Test != NoTest
			if unusable {
				return fmt.Errorf("loss %d of model %d is %v", fold+1, model+1, loss)
			}
			if r.Test == McNemar && loss != 0 && loss != 1 {
				return fmt.Errorf("the mcnemar test needs a loss of 0 or 1 for each row, but loss %d of model %d is %v", fold+1, model+1, loss)
			}
		}
	}
	return nil
}

// A Result is the outcome of one pairwise test.
type Result struct {
	Statistic  float64 // t, F, a rank sum or the challenger's wins; a t or F with no variance is 0 or infinite
	P          float64 // one-sided: small when the challenger is better
	TwoSided   float64 // for FiveByTwoF and McNemar; otherwise 0
	N          int     // the folds or rows counted, which for SignedRank, Sign and McNemar leaves out ties
	Degenerate bool    // the losses had no spread, so P follows a convention
}

// Compare tests whether challenger has a lower expected loss than favoured.
func (r Rule) Compare(favoured, challenger []float64) (Result, error) {
	if err := r.check(favoured, challenger); err != nil {
		return Result{}, err
	}
	var p pair
	return p.test(r.withDefaults(), favoured, challenger), nil
}
