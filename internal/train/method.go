package train

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// The resamplings with names of their own.
const (
	tenFold   = "10-fold"
	fiveByTwo = "5x2"
	holdout   = "holdout"
)

// resolve checks m and fills in its preset's defaults. With the auto preset,
// Strategy stays empty for the default search, and Resampling for folds that
// suit the table. With a holdout, Test is left for suit.
func (m *Method) resolve() error {
	m.Preset, m.Confidence = cmp.Or(m.Preset, presetAuto), cmp.Or(m.Confidence, 0.95)
	entry, known := presets[m.Preset]
	if !known {
		return fmt.Errorf("Method.Preset is auto, 2009 or 2003, not %q", m.Preset)
	}
	if err := m.checkGiven(); err != nil {
		return err
	}
	preset := entry.defaults
	if m.Operators != nil || (m.Criterion != "" && m.Hidden == nil) { // the default search has moves of its own, and needs folds
		preset.Strategy = cmp.Or(preset.Strategy, string(search.MultiForward))
	}
	m.Strategy, m.Correction = cmp.Or(m.Strategy, preset.Strategy), cmp.Or(m.Correction, preset.Correction)
	if err := m.resolveTest(preset.Resampling, entry.fiveByTwoTest); err != nil {
		return err
	}
	_, err := m.space(search.Strategy(m.Strategy)).Settings(search.Strategy(cmp.Or(m.Strategy, string(search.MultiForward))))
	return cmp.Or(err, m.Rule().Validate())
}

// checkGiven refuses numbers out of range, and options that contradict each other.
func (m *Method) checkGiven() error {
	searching := m.Strategy != "" || m.Start != nil || m.Operators != nil
	given := slices.Concat(layers(m.Hidden), layers(m.Start))
	switch {
	case !(m.Confidence > 0 && m.Confidence < 1):
		return fmt.Errorf("Method.Confidence must be between 0 and 1, not %v", m.Confidence)
	case m.MaxUnits < 0 || m.MaxUnits > network.MaxUnits:
		return fmt.Errorf("Method.MaxUnits must be from 1 to %d, not %d", network.MaxUnits, m.MaxUnits)
	case m.MaxLayers < 0 || m.MaxLayers > network.MaxLayers:
		return fmt.Errorf("Method.MaxLayers must be from 1 to %d, not %d", network.MaxLayers, m.MaxLayers)
	case m.MaxSteps < 0:
		return fmt.Errorf("Method.MaxSteps must be positive, not %d", m.MaxSteps)
	case !(m.ErrorTarget >= 0) || math.IsInf(m.ErrorTarget, 0):
		return fmt.Errorf("Method.ErrorTarget must be a positive number, not %v", m.ErrorTarget)
	case m.Hidden != nil && searching:
		return errors.New("Method.Hidden leaves nothing to search, so it cannot be combined with Method.Strategy, Method.Start or Method.Operators")
	case m.Criterion != "" && m.Test != "" && m.Test != string(stats.NoTest):
		return errors.New("Method.Criterion takes the place of a test, so it cannot be combined with Method.Test")
	case m.MaxLayers > 0 && len(given) > m.MaxLayers || m.MaxUnits > 0 && len(given) > 0 && slices.Max(given) > m.MaxUnits:
		return fmt.Errorf("a network with %s is past Method.MaxLayers or Method.MaxUnits", model.Describe(given))
	case m.Criterion != "":
		return stats.Criterion(m.Criterion).Validate()
	}
	return nil
}

// resamplingFor gives the resampling that a test is made for. Those not listed suit any.
var resamplingFor = map[stats.Test]string{
	stats.PairedT: tenFold, stats.FiveByTwoT: fiveByTwo, stats.FiveByTwoF: fiveByTwo, stats.McNemar: holdout,
}

// resolveTest fills in whichever of the test and the resampling is missing to
// suit the other, and refuses a pair that do not fit.
func (m *Method) resolveTest(presetResampling string, fiveByTwoTest stats.Test) error {
	test := stats.Test(m.Test)
	if m.Resampling == "" && (test != stats.PairedT || presetResampling != "") {
		m.Resampling = cmp.Or(resamplingFor[test], presetResampling)
	}
	plan, err := ParseResampling("Method.Resampling", m.Resampling)
	if err != nil {
		return err
	}
	madeFor, _ := ParseResampling("", resamplingFor[test])
	switch {
	case m.Criterion != "":
		test = stats.NoTest
	case test == "" && plan.Kind == resample.KFold:
		test = stats.PairedT
	case test == "" && plan.Kind == resample.FiveByTwo:
		test = fiveByTwoTest
	case resamplingFor[test] != "" && madeFor.Kind != plan.Kind:
		return fmt.Errorf("Method.Test %s does not fit Method.Resampling %s: it is made for %s", test, m.Resampling, resamplingFor[test])
	case test == stats.CorrectedT && plan.Kind == resample.Holdout:
		return fmt.Errorf("Method.Test %s does not fit Method.Resampling holdout: it corrects for the overlap of several folds", test)
	}
	m.Test = string(test)
	return nil
}

// suit settles what resolve could not without the table.
func (m *Method) suit(p *crossval.Problem, weighted bool) error {
	classes := objective.Task(p.Targets) == objective.Classification
	if m.Test == "" {
		m.Test = string(stats.SignedRank)
		if classes && !weighted {
			m.Test = string(stats.McNemar)
		}
	}
	test := stats.Test(m.Test)
	switch losses := max(p.Folds, min(crossval.HoldoutBlocks, len(p.All[0].Test))); {
	case test == stats.McNemar && (!classes || weighted):
		return &OptionError{errors.New("Method.Test mcnemar counts misclassified rows, so it takes neither a numeric target nor Columns.Weight; try Method.Test signed-rank")}
	case p.Folds == 1 && test.CheckFolds(losses) != nil:
		return fmt.Errorf("%s: only one row can be held out, which is too few for the %s test", p.Name, test)
	}
	return nil
}

// ParseResampling reads the value of an option that names a resampling. "" is ten-fold.
func ParseResampling(option, name string) (resample.Plan, error) {
	switch name {
	case "":
		return resample.Plan{Kind: resample.KFold}, nil
	case fiveByTwo:
		return resample.Plan{Kind: resample.FiveByTwo}, nil
	case holdout:
		return resample.Plan{Kind: resample.Holdout}, nil
	}
	count, isFolds := strings.CutSuffix(name, "-fold")
	if folds, err := strconv.Atoi(count); isFolds && err == nil && folds >= 2 {
		return resample.Plan{Kind: resample.KFold, Folds: folds}, nil
	}
	return resample.Plan{}, fmt.Errorf("%s is K-fold with K at least 2, 5x2 or holdout, not %q", option, name)
}

// Rule gives the method's test, level and correction.
func (m *Method) Rule() stats.Rule {
	return stats.Rule{Test: stats.Test(m.Test), Alpha: 1 - m.Confidence, Correction: stats.Correction(m.Correction)}
}

// space is the networks that the search may visit. Unless limits were given, it has room for the start.
func (m *Method) space(strategy search.Strategy) search.Space {
	space := search.Space{Inputs: 1, Outputs: 1, MaxUnits: m.MaxUnits, MaxLayers: m.MaxLayers, Measure: search.Measure(m.Complexity)}
	if start := layers(m.Start); strategy != "" && len(start) > 0 {
		space.MaxUnits = cmp.Or(space.MaxUnits, max(search.DefaultMaxUnits, slices.Max(start)))
		if len(start) > strategy.MaxLayers() {
			space.MaxLayers = cmp.Or(space.MaxLayers, len(start))
		}
	}
	for _, name := range m.Operators {
		space.Operators = append(space.Operators, search.Operator(name))
	}
	return space
}
