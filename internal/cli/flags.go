package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/search"
	"github.com/mostnet/mostnet/stats"
	"github.com/mostnet/mostnet/table"
)

// This file holds the flags that several commands share.

func (a *app) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON object in place of the text")
}

func addTargetFlag(cmd *cobra.Command, targets *[]string) {
	cmd.Flags().VarP(columns(targets), "target", "t", "the column to predict; repeat it for several")
}

func addReportFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().Var(file(path), "report", "also write the evidence as one HTML page")
}

// addRunFlags adds the flags of a command that runs many fits.
func addRunFlags(cmd *cobra.Command, o *mostnet.Options, run *runFlags) {
	cmd.Flags().Var(choice(&o.Effort, "quick", "normal", "thorough"), "effort", "quick, normal (the default) or thorough")
	cmd.Flags().Var(duration(&run.timeLimit), "time-limit", "end within this time, such as 10m, with the best so far")
	cmd.Flags().Var(seed(&o.Seed), "seed", "for the folds and the first weights (default 0)")
	cmd.Flags().VarP(count(&run.jobs, 0), "jobs", "j", "fits to run at once (default: one per core)")
	addClusterFlags(cmd, &run.cluster, "run the fits on the workers of this NATS server")
	run.command = cmd
}

func addGoalFlags(cmd *cobra.Command, goal *mostnet.Goal) {
	addFlags(cmd, goalFlags, func(f *pflag.FlagSet) {
		f.Var(count(&goal.MaxParameters, 1), "max-parameters", "never use more learned numbers than this")
		f.Var(limits(&goal.Tolerance, &goal.Tolerances), "tolerance", "take the smallest network whose error (RMSE, or fraction wrong) is at most this; or a list, one per target")
		f.Var(limits(&goal.MaxError, &goal.MaxErrors), "max-error", "the same for the largest error on any held-out row")
		f.Var(text((*string)(&goal.Loss), "NAME", "auto", "squared", "absolute", "poisson", "gamma", "tweedie", "quantile:0.9"), "loss",
			"for a numeric target: auto (the default), squared, absolute, poisson, gamma, tweedie or quantile:Q")
		f.Var(text(&goal.Positive, "LABEL"), "positive", "the class of interest, of two (default: the rarer)")
		f.Var(probability(&goal.Threshold), "threshold", "answer with that class from this probability up (default 0.5)")
		f.Var(probability(&goal.MinRecall), "min-recall", "pick that threshold so as to find this share of the class, such as 0.8")
		f.Var(probability(&goal.MinPrecision), "min-precision", "pick it so that this share of the rows flagged are of the class")
	})
}

func addColumnFlags(cmd *cobra.Command, c *mostnet.Columns) {
	addFlags(cmd, columnFlags, func(f *pflag.FlagSet) {
		f.Var(choice(&c.Task, "classification", "regression"), "task", "classification or regression (default: judge from the target)")
		f.Var(columns(&c.Ignore), "ignore", "leave these columns out; repeat the flag, or list them with commas")
		f.Var(columns(&c.Keep), "keep", "use these, even if they look like identifiers or leaks")
		f.Var(columns(&c.Numeric), "numeric", "read these as numbers")
		f.Var(columns(&c.Categorical), "categorical", "read these as labels")
		f.Var(columns(&c.Text), "text", "read these as bags of words or tags")
		f.Var(column(&c.Weight), "weight", "holds each row's weight")
		f.Var(column(&c.Exposure), "exposure", "the target is proportional to it, as claims are to the years insured")
		f.Var(column(&c.Group), "group", "rows that share its value are held out together")
		f.Var(column(&c.OrderBy), "order-by", "validate on rows that are later in this column")
		f.Var(named(&c.RandomSplit, map[string]bool{"random": true}), "split", "random, to never group or order the folds unasked")
	})
}

func addLikeFlag(cmd *cobra.Command, path *string) {
	addFlags(cmd, columnFlags, func(f *pflag.FlagSet) {
		f.Var(file(path), "like", "take the targets, the roles and the task from an earlier model")
	})
}

func addFileFlags(cmd *cobra.Command, o *table.Options) {
	dateOrders := map[string]table.DateOrder{"day-first": table.DayFirst, "month-first": table.MonthFirst}
	addFlags(cmd, fileFlags, func(f *pflag.FlagSet) {
		f.Var(separator(&o.Separator), "separator", "between cells: a character, or tab (default: detect)")
		f.Var(decimalMark(&o.Decimal), "decimal", "the decimal mark: point or comma (default: detect)")
		f.Var(named(&o.DateOrder, dateOrders), "date-order", "for dates such as 01/02/2024: day-first or month-first (default: detect)")
		f.Var(text(&o.Encoding, "NAME", "utf-8", "utf-16", "windows-1252", "shift_jis", "gbk"), "encoding", "such as windows-1252 (default: UTF-8, or as a byte-order mark says)")
		f.Var(text(&o.Sheet, "NAME"), "sheet", "the sheet of an Excel workbook, by name or number")
		f.BoolVar(&o.NoHeader, "no-header", false, "the first row holds data, not column names")
	})
}

// addMethodFlags adds every method flag but those named in without.
func addMethodFlags(cmd *cobra.Command, m *mostnet.Method, without ...string) {
	f := newFlagSet()
	// The 2003 search is chosen with --preset.
	strategies := spelt(slices.DeleteFunc(search.Strategies(), func(s search.Strategy) bool { return s == search.MOST2003 }))
	operators := spelt(search.Operators())

	pick(f, &m.Preset, "preset", "defaults for the flags below", "auto", "2009", "2003")
	pick(f, &m.Strategy, "strategy", "how to search", strategies...)
	f.Var(resampling(&m.Resampling), "resampling", "how to hold rows out: 10-fold (any k), 5x2 or holdout")
	pick(f, &m.Test, "test", "how to compare two networks", spelt(stats.Tests())...)
	f.Var(probability(&m.Confidence), "confidence", "how sure the test must be that a larger network is better (default 0.95)")
	pick(f, &m.Correction, "correction", "for running many tests", spelt(stats.Corrections())...)
	pick(f, &m.Criterion, "criterion", "in place of resampling and a test", spelt(stats.Criteria())...)
	f.Var(layers(&m.Hidden), "hidden", "these layers, such as 10,5, and no search; 0 is no hidden layer")
	f.Var(count(&m.Committee, 1), "committee", "average this many networks (default 1)")
	f.BoolVar(&m.AnyGain, "any-gain", false, "take a larger network for any gain that the test confirms, however small")
	f.Var(layers(&m.Start), "start", "the layers that the search starts from")
	f.Var(choices(&m.Operators, operators...), "operators", "the search's moves, from "+alternatives(operators))
	pick(f, &m.Complexity, "complexity", "what makes one network simpler", "units", "connections")
	f.Var(count(&m.MaxUnits, 1), "max-units", "the most units in one layer")
	f.Var(count(&m.MaxLayers, 1), "max-layers", "the most hidden layers")
	f.Var(amount(&m.ErrorTarget), "error-target", "stop once the mean loss is at most this")
	f.Var(count(&m.MaxSteps, 1), "max-steps", "stop after this many moves")

	addFlags(cmd, methodFlags, func(kept *pflag.FlagSet) {
		f.VisitAll(func(flag *pflag.Flag) {
			if !slices.Contains(without, flag.Name) {
				kept.AddFlag(flag)
			}
		})
	})
}

// pick adds a flag that takes one of a few words.
func pick[T ~string](f *pflag.FlagSet, target *T, name, purpose string, words ...string) {
	f.Var(choice(target, words...), name, purpose+": "+alternatives(words))
}
