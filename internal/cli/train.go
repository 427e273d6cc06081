package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/table"
)

type trainFlags struct {
	options       mostnet.Options
	files         table.Options
	run           runFlags
	saveTo        destination
	holdout, like string
	reading       string // the file flags as typed, for the next command
}

func (a *app) trainCommand() *cobra.Command {
	flags := trainFlags{saveTo: destination{model: "model.json"}}
	cmd := &cobra.Command{
		Use:   "train DATA... --target COL",
		Short: "Find the smallest good network for a table, and save it",
		Long: `Search for the smallest network that no larger one clearly beats, fit it on all
rows, and save it.

DATA is a CSV, TSV, JSON Lines, Excel, Parquet or ARFF file, a folder of Parquet
parts, or - for standard input. Several are joined by column name.

Ctrl-C stops the search and saves the best network so far.`,
		Example: `  mostnet train pumps.csv --target state
  mostnet train homes.xlsx --target price --ignore agent -o homes.json --report homes.html
  mostnet train june.csv --like may.json -o june.json --time-limit 10m`,
		Args: arguments("DATA..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.reading = givenFlags(cmd, fileFlags)
			return a.train(cmd.Context(), args, &flags)
		},
	}
	addTargetFlag(cmd, &flags.options.Targets)
	cmd.Flags().VarP(file(&flags.saveTo.model), "output", "o", "where to save the model (default model.json)")
	addReportFlag(cmd, &flags.saveTo.report)
	addRunFlags(cmd, &flags.options, &flags.run)
	cmd.Flags().Var(file(&flags.holdout), "holdout", "a test file, which is scored once at the end and never trained on")
	cmd.Flags().Var(file(&flags.saveTo.outOfFold), "out-of-fold", "also write each row's fold and held-out answer")
	a.addJSONFlag(cmd)
	addGoalFlags(cmd, &flags.options.Goal)
	addColumnFlags(cmd, &flags.options.Columns)
	addLikeFlag(cmd, &flags.like)
	addFileFlags(cmd, &flags.files)
	addMethodFlags(cmd, &flags.options.Method)
	return cmd
}

func (a *app) train(ctx context.Context, paths []string, flags *trainFlags) error {
	liftTimeLimit := a.enforceTimeLimit(&flags.run)
	inputs := append(slices.Clip(paths), flags.holdout, flags.like)
	if err := a.checkTraining(inputs, flags); err != nil {
		return err
	}

	run, err := a.claimRun(&flags.run, flags.saveTo.model)
	if err != nil {
		return err
	}
	defer run.end()
	progress := a.startProgress("reading " + inputName(paths[0]))
	defer progress.stop()
	data, err := readTables(paths, flags.files)
	if err != nil {
		return err
	}
	options := forTable(flags.options, data)
	if flags.holdout != "" {
		if options.Holdout, err = readTable(flags.holdout, flags.files); err != nil {
			return err
		}
	}
	// This waits for the first fit, so that a table that is refused gets one message.
	read := fmt.Sprintf("Read %s and %s from %s.", counted(data.Rows(), "row"), counted(len(data.Columns), "column"), data.Name)
	readingNotes := slices.Concat(data.Notes, notesOf(options.Holdout))
	var announced sync.Once
	announce := func() {
		progress.line("%s", read)
		a.remark(readingNotes, nil)
	}
	progress.update("looking at the columns")

	if ctx, options.Run, err = run.start(ctx); err != nil {
		return err
	}
	follow := progress.followSearch()
	options.Run.Progress = func(event mostnet.Event) {
		if event.Best != nil {
			liftTimeLimit() // the library winds down by itself, and quitting would now lose a model
		}
		announced.Do(announce)
		follow(event)
	}
	trained, err := mostnet.Train(ctx, data, options)
	liftTimeLimit()
	progress.stop()
	if err != nil {
		announced.Do(func() { a.remark(readingNotes, nil) }) // they may give the cause
		return err
	}

	summary, saveTo := trained.Summary(), flags.saveTo
	if summary.Stopped == model.Interrupted {
		saveTo = saveTo.sparingFinished(inputs)
	}
	if err := a.save(trained, saveTo); err != nil {
		return err
	}
	// This comes before the summary, since printing to a closed pipe ends the process.
	if !summary.StoppedEarly() {
		run.finish()
	}
	return a.endTraining(trained, paths[0], flags, saveTo)
}

// checkTraining finds every fault that can be found without reading the table.
func (a *app) checkTraining(inputs []string, flags *trainFlags) (err error) {
	if len(flags.options.Targets) == 0 && flags.like == "" {
		return usagef("say which column to predict with --target; mostnet inspect %s lists the columns", shellPath(inputs[0]))
	}
	if err := a.checkFiles(inputs, flags.saveTo.model, flags.saveTo.report, flags.saveTo.outOfFold); err != nil {
		return err
	}
	if _, err := chooseAnswerFormat("", flags.saveTo.outOfFold); err != nil {
		return err
	}
	flags.options.OutOfFold = flags.saveTo.outOfFold != ""
	if flags.options.Columns.Like, err = loadOptionalModel(flags.like); err != nil {
		return err
	}
	return flags.options.Validate()
}

// endTraining says what won, where it is and what to do next.
func (a *app) endTraining(trained *mostnet.Model, dataPath string, flags *trainFlags, saved destination) error {
	out := a.stdout
	if a.json || isStdout(saved.model) || isStdout(saved.report) || isStdout(saved.outOfFold) {
		out = a.stderr
	}
	inWords := !a.json && (out == a.stdout || !a.quiet)
	summary := trained.Summary()
	if inWords {
		if a.stderr.terminal && !a.quiet {
			a.stderr.blank()
		}
		printAccount(out, trained, briefAccount)
	}
	a.remark(summary.Notes, summary.Warnings)
	if saved.model != flags.saveTo.model {
		a.warn(flags.saveTo.model + " was left as it was, because this search was interrupted. The best model so far is in " + saved.model + ".")
	}
	if a.json {
		a.saved("the model", saved.model)
		a.saved("the report", saved.report)
		a.saved("the held-out answers", saved.outOfFold)
		return a.printModelJSON(trained)
	}
	if inWords && isFile(saved.model) {
		out.blank()
		out.line("Saved the model to %s.", saved.model)
		if isFile(saved.report) {
			out.line("Saved the report to %s.", saved.report)
		}
		if isFile(saved.outOfFold) {
			out.line("Saved the held-out answers to %s.", saved.outOfFold)
		}
		out.line("Next, predict with it, on this table or a new one:")
		out.line("  mostnet predict %s %s%s", shellPath(saved.model), shellPath(dataPath), flags.reading)
	}
	return nil
}
