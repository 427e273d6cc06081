package mostnet

import (
	"context"

	"github.com/mostnet/mostnet/internal/study"
	"github.com/mostnet/mostnet/internal/train"
	"github.com/mostnet/mostnet/table"
)

type (
	// A StudyResult holds each table's optimal architecture and each strategy's order and rank against it.
	StudyResult = study.Study
	// A CompareResult holds each method's error, size and time on each table.
	CompareResult = study.Comparison
	// StudyProgress says how far Study or Compare has got.
	StudyProgress = study.Progress
)

// StudyOptions tunes Study. The preset defaults to "2009", and Method.MaxUnits
// and Method.MaxLayers to 50 and 1, which make 51 architectures.
type StudyOptions struct {
	Options
	Strategies []string // nil means the 2009 paper's five
	// Sweep also tries every resampling, test, confidence and correction, except
	// those that Method fixes. Fits are shared by all settings with one resampling.
	Sweep    bool
	Progress func(StudyProgress) // never called concurrently; Run.Progress is not used
}

// Study scores every architecture on each table, orders them by MultiTest, and
// sees where each strategy would have ended. A deadline or an interruption gives
// the finished part, marked as incomplete.
func Study(ctx context.Context, tables []*table.Table, options StudyOptions) (*StudyResult, error) {
	plan, err := options.plan()
	if err != nil {
		return nil, err
	}
	return study.Run(ctx, tables, plan)
}

// Validate refuses impossible options without looking at any data. The error is an *OptionError.
func (o StudyOptions) Validate() error {
	plan, err := o.plan()
	if err != nil {
		return err
	}
	return plan.Validate()
}

func (o StudyOptions) plan() (study.Plan, error) {
	settings, err := o.openSettings()
	return study.Plan{Settings: settings, Strategies: o.Strategies, Sweep: o.Sweep, Progress: o.Progress}, err
}

// CompareOptions tunes Compare. Method applies to every search. Holdout, if set,
// takes the place of the outer folds, and each method is trained with ten seeds.
type CompareOptions struct {
	Options
	// Methods are "auto", "2009", "2003", a strategy such as "multifwd", "dnc",
	// "cascade", or fixed layers such as "fixed:10" or "fixed:10-5".
	Methods  []string
	Outer    string              // "10-fold" (any k), "5x2" or "holdout"; "" means 10-fold
	Progress func(StudyProgress) // never called concurrently; Run.Progress is not used
}

// Compare scores methods on the same outer folds. No method sees the rows that
// it is scored on. A deadline or an interruption gives the finished part, marked
// as incomplete.
func Compare(ctx context.Context, tables []*table.Table, options CompareOptions) (*CompareResult, error) {
	contest, err := options.contest()
	if err != nil {
		return nil, err
	}
	return study.Compare(ctx, tables, contest)
}

// Validate refuses impossible options without looking at any data. The error is an *OptionError.
func (o CompareOptions) Validate() error {
	contest, err := o.contest()
	if err != nil {
		return err
	}
	return contest.Validate()
}

func (o CompareOptions) contest() (study.Contest, error) {
	settings, err := o.openSettings()
	return study.Contest{Settings: settings, Methods: o.Methods, Outer: o.Outer, Progress: o.Progress}, err
}

// openSettings leaves the method's defaults open, as an experiment fills them in several ways.
func (o Options) openSettings() (train.Settings, error) {
	settings, err := o.settings()
	settings.Method = o.Method
	return settings, err
}
