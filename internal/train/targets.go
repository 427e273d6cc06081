package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/predict"
)

// mixed is the task when some targets are classes and others numbers.
const mixed = "mixed"

// largestTarget leaves room for errors and their sums to stay finite.
const largestTarget = 1e290

// Task names the kind of problem that the targets set; "" when there are none.
func Task(targets []objective.Target) string {
	task := ""
	for _, target := range targets {
		kind := target.Task()
		if task != "" && task != kind {
			return mixed
		}
		task = kind
	}
	return task
}

// decideTargets settles each two-class target's positive class and threshold.
func (s *session) decideTargets() error {
	twoClasses := false
	for head, target := range s.analysis.Targets {
		if !(math.Abs(target.Center)+target.Scale <= largestTarget) {
			return fmt.Errorf("%s: column %q holds numbers past %g, which is too large to predict; rescale it", s.name, target.Name, largestTarget)
		}
		if len(target.Classes) == 2 {
			twoClasses = true
			if err := s.decideRule(&target, classShares(s.data.Data, head)); err != nil {
				return err
			}
		}
		s.targets = append(s.targets, target)
	}
	if !twoClasses && (s.Goal.Positive != "" || s.Goal.Threshold != 0) {
		return fmt.Errorf("%s: --positive and --threshold need a target of exactly two classes, and %q is not one", s.name, s.targets[0].Name)
	}
	return nil
}

func (s *session) decideRule(target *objective.Target, shares []float64) error {
	target.Positive, target.Threshold = 1, 0.5
	if shares[0] < shares[1] {
		target.Positive = 0
	}
	for _, earlier := range cmp.Or(s.Earlier, &model.Model{}).Targets {
		if earlier.Name != target.Name || len(earlier.Classes) != 2 {
			continue
		}
		class := findClass(target.Classes, earlier.Classes[earlier.Positive])
		if class >= 0 && (s.Goal.Positive == "" || class == findClass(target.Classes, s.Goal.Positive)) {
			target.Positive, target.Threshold = class, earlier.Threshold
		}
	}
	if s.Goal.Positive != "" {
		if target.Positive = findClass(target.Classes, s.Goal.Positive); target.Positive < 0 {
			return fmt.Errorf("%s: column %q has no class %q for --positive; its classes are %q and %q",
				s.name, target.Name, s.Goal.Positive, target.Classes[0], target.Classes[1])
		}
	}
	target.Threshold = cmp.Or(s.Goal.Threshold, target.Threshold)
	return nil
}

func findClass(classes []string, label string) int {
	if class := slices.Index(classes, label); class >= 0 {
		return class
	}
	return slices.IndexFunc(classes, func(class string) bool { return strings.EqualFold(class, strings.TrimSpace(label)) })
}

// classShares is the weighted share of the rows in each class of a head.
func classShares(data *network.Data, head int) []float64 {
	shares := make([]float64, max(data.Heads[head].Size, 2))
	for row := range data.Rows {
		shares[int(data.Y[row*len(data.Heads)+head])] += data.Weight(int32(row)) / float64(data.Rows)
	}
	return shares
}

// checkHoldout finds now, and not after a long search, a holdout that cannot be scored.
func (s *session) checkHoldout() error {
	if s.Holdout == nil {
		return nil
	}
	shape := network.Shape{Inputs: s.data.Data.Inputs, Heads: s.data.Data.Heads, Activation: network.SiLU}
	untrained := &model.Model{
		Summary: model.Summary{Columns: s.analysis.Columns}, Transform: s.transform, Targets: s.targets,
		Networks: []network.Network{*network.New(shape, 0)},
	}
	_, err := predict.NewEngine(untrained).Evaluate(s.Holdout, nil)
	return err
}

// typicalInputs is the mean of each input.
func typicalInputs(data *network.Data) []float32 {
	sums := make([]float64, data.Inputs)
	for row := range slices.Chunk(data.X, data.Inputs) {
		for i, x := range row {
			sums[i] += float64(x)
		}
	}
	means := make([]float32, data.Inputs)
	for i, sum := range sums {
		means[i] = float32(sum / float64(data.Rows))
	}
	return means
}
