// Package objective says what a target is: how outputs become its answers, and how they are judged.
package objective

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/network"
)

// The tasks.
const (
	Classification = "classification"
	Regression     = "regression"
	Mixed          = "mixed" // some targets are classes and others numbers
)

// MaxClasses is the most classes that a target may have.
const MaxClasses = 1000

// A Target is a column that the network predicts: one of Classes or, when there
// are none, the number Center+Scale·output.
type Target struct {
	Name    string   `json:"name"`
	Classes []string `json:"classes,omitempty"`
	Center  float64  `json:"center,omitempty"`
	Scale   float64  `json:"scale,omitempty"`
	Unit    string   `json:"unit,omitempty"`
	// MissingCodes are numbers that stood for "not measured" in training. A row that holds one has no label.
	MissingCodes []float64 `json:"missing_codes,omitempty"`
	Loss         Loss      `json:"loss,omitempty"` // "" is Squared
	// With LogLink the number is Scale·exp(output) instead, and at most Ceiling.
	Link        string  `json:"link,omitempty"`
	Ceiling     float64 `json:"ceiling,omitempty"`
	NonNegative bool    `json:"non_negative,omitempty"` // a number below 0 becomes 0
	// Exposure names the column by whose cell the number, which is then a rate, is multiplied.
	Exposure string `json:"exposure,omitempty"`
	// Of two classes, the answer is Classes[Positive] when its probability is at
	// least Threshold. Of more, it is the likeliest, and the first of any tie.
	Positive  int     `json:"positive,omitempty"`
	Threshold float64 `json:"threshold,omitempty"`
	// Margins gives a numeric target's prediction intervals, by rising coverage.
	Margins []Margin `json:"margins,omitempty"`
	Spread  *Spread  `json:"spread,omitempty"` // nil when they are as wide for every row
}

// Task is Classification or Regression.
func (t *Target) Task() string {
	if len(t.Classes) > 0 {
		return Classification
	}
	return Regression
}

// Task names the kind of problem that the targets set; "" when there are none.
func Task(targets []Target) string {
	task := ""
	for _, target := range targets {
		kind := target.Task()
		if task != "" && task != kind {
			return Mixed
		}
		task = kind
	}
	return task
}

// Head is the run of outputs that predicts the target.
func (t *Target) Head() network.Head {
	switch len(t.Classes) {
	case 0:
		return network.Head{Kind: network.Linear, Size: 1}
	case 2:
		return network.Head{Kind: network.Logistic, Size: 1}
	}
	return network.Head{Kind: network.Softmax, Size: len(t.Classes)}
}

// Width is the number of values that predict the target: a probability per class, or one number.
func (t *Target) Width() int {
	return max(len(t.Classes), 1)
}

// Value converts a numeric target's output to its units. The result is always finite.
func (t *Target) Value(output float32) float64 {
	if t.Link == LogLink {
		return min(t.Scale*math.Exp(float64(output)), t.Ceiling)
	}
	if t.NonNegative {
		return max(t.rescaled(output), 0)
	}
	return t.rescaled(output)
}

func (t *Target) rescaled(y float32) float64 {
	// The conversion stops the compiler from fusing the steps, which would round differently on some CPUs.
	return min(max(t.Center+float64(t.Scale*float64(y)), -math.MaxFloat64), math.MaxFloat64)
}

// Truth converts a value that the network was trained towards: to a class number, or to the target's units.
func (t *Target) Truth(y float32) float64 {
	if t.Classes != nil {
		return float64(y)
	}
	if t.NonNegative {
		return max(t.rescaled(y), 0) // rounding may have taken a 0 below
	}
	return t.rescaled(y)
}

// InUnits converts a mean of Losses.Error: to the RMSE in the target's units, or to the fraction wrong.
func (t *Target) InUnits(meanError float64) float64 {
	if t.Classes != nil {
		return meanError
	}
	return t.Scale * math.Sqrt(meanError)
}

// Class picks the answer from the classes' probabilities.
func (t *Target) Class(probabilities []float32) int {
	if len(probabilities) == 2 {
		if float64(probabilities[t.Positive]) >= t.Threshold {
			return t.Positive
		}
		return 1 - t.Positive
	}
	// Probabilities are in the order of their bits. With the class below those,
	// the largest integer gives the answer, and there is no branch to mispredict.
	var best uint64
	for class, p := range probabilities {
		best = max(best, uint64(math.Float32bits(p))<<32|uint64(^uint32(class)))
	}
	return int(^uint32(best))
}

// Validate checks a target that was read from a file.
func (t *Target) Validate() error {
	switch n := len(t.Classes); {
	case n == 1 || n > MaxClasses:
		return fmt.Errorf("it needs 2 to %d classes, not %d", MaxClasses, n)
	case n == 0 && (math.IsNaN(t.Center-t.Center) || math.IsNaN(t.Scale-t.Scale) || t.Scale <= 0):
		return errors.New("it needs a finite centre and a positive scale")
	case !t.Loss.Known() || t.Link != "" && t.Link != LogLink:
		return fmt.Errorf("there is no loss %q with the link %q", string(t.Loss), t.Link)
	case t.Link == LogLink && !(t.Ceiling > 0 && t.Ceiling <= math.MaxFloat64):
		return errors.New("its log link needs a finite ceiling above 0")
	case len(slices.Compact(slices.Sorted(slices.Values(t.Classes)))) < n:
		return errors.New("a class is listed twice")
	case t.Positive < 0 || t.Positive > 1:
		return fmt.Errorf("there is no positive class %d", t.Positive)
	case len(t.Classes) == 2 && !(t.Threshold > 0 && t.Threshold < 1):
		return fmt.Errorf("the threshold %v is not between 0 and 1", t.Threshold)
	}
	return t.validateIntervals()
}
