package study

import (
	"cmp"
	"slices"

	"github.com/mostnet/mostnet/internal/train"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
)

// maxArchitectures bounds an exhaustive search, since MultiTest's cost is quadratic.
const maxArchitectures = 6000

// A Plan says what to study.
type Plan struct {
	Settings   train.Settings // not yet resolved; the preset defaults to 2009
	Strategies []string       // nil means the 2009 paper's five
	Sweep      bool           // also try each value of the factors that Settings leaves open
	Progress   func(Progress)
}

// Validate refuses an impossible plan without looking at any data.
func (p Plan) Validate() error {
	_, err := p.resolve()
	return err
}

// A design is a checked Plan.
type design struct {
	strategies []search.Strategy
	main       train.Settings
	sweep      []train.Settings
}

func (p Plan) resolve() (design, error) {
	method := &p.Settings.Method
	method.Preset, method.MaxUnits, method.MaxLayers = cmp.Or(method.Preset, "2009"), cmp.Or(method.MaxUnits, 50), cmp.Or(method.MaxLayers, 1)
	d := design{strategies: search.Strategies()[:5]}
	if p.Strategies == nil && method.Strategy != "" {
		p.Strategies = []string{method.Strategy}
	}
	if len(p.Strategies) > 0 {
		d.strategies = nil
	}
	for _, name := range p.Strategies {
		if !slices.Contains(search.Strategies(), search.Strategy(name)) {
			return d, refuse("there is no strategy called %q: choose from %v", name, search.Strategies())
		}
		d.strategies = append(d.strategies, search.Strategy(name))
	}
	method.Strategy = string(search.MultiForward)
	var err error
	if d.main, err = p.Settings.Resolve(); err != nil {
		return d, err
	}
	switch {
	case method.Committee > 1 || p.Settings.Goal.LimitsError() || p.Settings.Holdout != nil:
		return d, refuse("a study scores single networks by resampling, so it takes no Method.Committee, Goal.Tolerance, Goal.MaxError or Options.Holdout")
	case p.Settings.Goal.Loss != "":
		return d, refuse("a study scores numbers by their squared error, so it takes no Goal.Loss")
	case len(architectures(method.MaxUnits, method.MaxLayers)) > maxArchitectures:
		return d, refuse("Method.MaxLayers %d with Method.MaxUnits %d makes more than %d architectures; lower one of them",
			method.MaxLayers, method.MaxUnits, maxArchitectures)
	case p.Sweep && method.Criterion != "":
		return d, refuse("StudyOptions.Sweep varies the resampling and the test, and Method.Criterion takes their place")
	case p.Sweep:
		d.sweep = sweep(p.Settings)
	}
	return d, refuseRepeats("StudyOptions.Strategies", p.Strategies)
}

// sweep lists the settings of the 2009 paper's section 3.3, and the tests added
// since. A factor that was given keeps its value.
func sweep(given train.Settings) []train.Settings {
	var all []train.Settings
	for _, resampling := range levels(given.Method.Resampling, "10-fold", "5x2") {
		for _, test := range levels(stats.Test(given.Method.Test), stats.Tests()...) {
			confidences := levels(given.Method.Confidence, 0.95, 0.99, 0.995, 0.999)
			corrections := levels(stats.Correction(given.Method.Correction), stats.Corrections()...)
			if test == stats.NoTest {
				confidences, corrections = confidences[:1], corrections[:1]
			}
			for _, confidence := range confidences {
				for _, correction := range corrections {
					settings, m := given, given.Method
					m.Resampling, m.Test, m.Confidence, m.Correction = resampling, string(test), confidence, string(correction)
					settings.Method = m
					// A test that does not fit the resampling is left out. So is McNemar's, whose losses differ.
					if settings, err := settings.Resolve(); err == nil && (test != stats.McNemar || given.Method.Test != "") {
						all = append(all, settings)
					}
				}
			}
		}
	}
	return all
}

func levels[T comparable](given T, all ...T) []T {
	var open T
	if given == open {
		return all
	}
	return []T{given}
}

// architectures lists every network within the limits, but stops once past maxArchitectures.
func architectures(maxUnits, maxLayers int) [][]int {
	all := [][]int{{}}
	for next := 0; len(all[next]) < maxLayers && len(all) <= maxArchitectures; next++ {
		for units := 1; units <= maxUnits; units++ {
			all = append(all, append(slices.Clone(all[next]), units))
		}
	}
	return all
}
