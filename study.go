package mostnet

import (
	"cmp"
	"context"

	"github.com/mostnet/mostnet/internal/mirror"
	"github.com/mostnet/mostnet/internal/study"
	"github.com/mostnet/mostnet/table"
)

// StudyOptions tunes Study. The preset defaults to "2009", and Method.MaxUnits
// and Method.MaxLayers to 50 and 1, which make 51 architectures.
type StudyOptions struct {
	Options
	Strategies []string // nil means the 2009 paper's five
	// Sweep also tries every resampling, test, confidence and correction, except
	// those that Method fixes. Fits are shared by all settings with one resampling.
	Sweep    bool
	Progress func(StudyProgress) // never called concurrently; Run.Progress hears only the count of fits
}

// Study scores every architecture on each table, orders them by MultiTest, and
// sees where each strategy would have ended. A deadline or an interruption gives
// the finished part, marked as incomplete.
func Study(ctx context.Context, tables []*table.Table, options StudyOptions) (*StudyResult, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	result, err := study.Run(ctx, tables, options.plan(ctx))
	return mirror.To[*StudyResult](result), public(err)
}

// Validate refuses impossible options without looking at any data. The error is an *OptionError.
func (o StudyOptions) Validate() error {
	return cmp.Or(o.Options.Validate(), public(o.plan(context.Background()).Validate()))
}

func (o StudyOptions) plan(ctx context.Context) study.Plan {
	return study.Plan{Settings: o.settings(ctx), Strategies: o.Strategies, Sweep: o.Sweep, Progress: o.follow(o.Progress)}
}

// CompareOptions tunes Compare. Method applies to every search. Holdout, if set,
// takes the place of the outer folds, and each method is trained with ten seeds.
type CompareOptions struct {
	Options
	// Methods are "auto", "2009", "2003", a strategy such as "multifwd", "dnc",
	// "cascade", or fixed layers such as "fixed:10" or "fixed:10-5".
	Methods  []string
	Outer    Resampling          // "" means TenFold
	Progress func(StudyProgress) // never called concurrently; Run.Progress hears only the count of fits
}

// Compare scores methods on the same outer folds. No method sees the rows that
// it is scored on. A deadline or an interruption gives the finished part, marked
// as incomplete.
func Compare(ctx context.Context, tables []*table.Table, options CompareOptions) (*CompareResult, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	result, err := study.Compare(ctx, tables, options.contest(ctx))
	return mirror.To[*CompareResult](result), public(err)
}

// Validate refuses impossible options without looking at any data. The error is an *OptionError.
func (o CompareOptions) Validate() error {
	return cmp.Or(o.Options.Validate(), public(o.contest(context.Background()).Validate()))
}

func (o CompareOptions) contest(ctx context.Context) study.Contest {
	return study.Contest{Settings: o.settings(ctx), Methods: o.Methods, Outer: string(o.Outer), Progress: o.follow(o.Progress)}
}

// follow passes an experiment's progress to its own listener and to Run.Progress.
func (o Options) follow(listener func(StudyProgress)) func(study.Progress) {
	return func(progress study.Progress) {
		if listener != nil {
			listener(StudyProgress(progress))
		}
		if o.Run.Progress != nil {
			o.Run.Progress(Event{Fits: progress.Fits})
		}
	}
}
