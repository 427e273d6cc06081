package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/study"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// experimentFlags are what study and compare share.
type experimentFlags struct {
	options                 *mostnet.Options
	progress                *func(mostnet.StudyProgress)
	files                   table.Options
	run                     runFlags
	output, report, holdout string
}

func (a *app) addExperimentFlags(cmd *cobra.Command, flags *experimentFlags) {
	cmd.Flags().VarP(file(&flags.output), "output", "o", "also save the result here, as JSON")
	addReportFlag(cmd, &flags.report)
	addRunFlags(cmd, flags.options, &flags.run)
	a.addJSONFlag(cmd)
	addFlags(cmd, goalFlags, func(f *pflag.FlagSet) {
		f.Var(count(&flags.options.Goal.MaxParameters, 1), "max-parameters", "try no network with more parameters (learned numbers) than this")
	})
	addColumnFlags(cmd, &flags.options.Columns)
	addFileFlags(cmd, &flags.files)
	addMethodFlags(cmd, &flags.options.Method, "strategy", "hidden", "committee")
}

// An experiment is a long command over several tables, with a result of type R.
type experiment[R any] struct {
	validate func() error
	run      func(context.Context, []*table.Table) (R, error)
	outline  func(R) (study.Ending, []study.Table)
	print    func(*console, R)
	page     func(io.Writer, R) error
}

func (e experiment[R]) execute(ctx context.Context, a *app, paths []string, flags *experimentFlags) error {
	liftTimeLimit := a.enforceTimeLimit(&flags.run)
	inputs := append([]string{flags.holdout}, paths...)
	if err := cmp.Or(e.validate(), a.checkFiles(inputs, flags.output, flags.report)); err != nil {
		return err
	}
	run, err := a.claimRun(&flags.run, flags.output)
	if err != nil {
		return err
	}
	defer run.end()
	progress := a.startProgress("reading")
	defer progress.stop()
	tables, err := flags.read(paths, progress)
	if err != nil {
		return err
	}
	a.remark(slices.Concat(notesOf(tables...), notesOf(flags.options.Holdout)), nil)
	if ctx, flags.options.Run, err = run.start(ctx); err != nil {
		return err
	}
	*flags.progress = progress.followExperiment
	result, err := e.run(ctx, tables)
	liftTimeLimit()
	progress.stop()
	if err != nil {
		return err
	}
	if err := e.deliver(a, result, flags); err != nil {
		return err
	}
	if ending, _ := e.outline(result); ending.Complete {
		run.finish()
	}
	return nil
}

func (flags *experimentFlags) read(paths []string, progress *progress) (tables []*table.Table, err error) {
	for _, path := range paths {
		progress.update("reading " + inputName(path))
		data, err := readTable(path, flags.files)
		if err != nil {
			return nil, err
		}
		tables = append(tables, data)
	}
	*flags.options = forTable(*flags.options, tables[0])
	if flags.holdout != "" {
		flags.options.Holdout, err = readTable(flags.holdout, flags.files)
	}
	return tables, err
}

// deliver prints the result before it saves it, so that a full disk does not lose hours of work.
func (e experiment[R]) deliver(a *app, result R, flags *experimentFlags) error {
	result = words.Reworded(result, withFlags)
	ending, tables := e.outline(result)
	if a.json {
		if err := printJSON(a, result); err != nil {
			return err
		}
	} else if !isStdout(flags.output) && !isStdout(flags.report) {
		e.print(a.stdout, result)
	}
	a.remarkOnExperiment(ending, tables)
	for _, output := range []struct {
		what, path string
		write      func(io.Writer, R) error
	}{{"the result", flags.output, writeJSON[R]}, {"the report", flags.report, e.page}} {
		if output.path == "" {
			continue
		}
		// A finished result is never replaced by an interrupted one.
		if _, err := os.Stat(output.path); err == nil && ending.Stopped == model.Interrupted {
			output.path = marked(output.path, ".interrupted")
		}
		if err := a.writeOutput(output.path, func(w io.Writer) error { return output.write(w, result) }); err != nil {
			return err
		}
		a.saved(output.what, output.path)
	}
	return nil
}

func writeJSON[R any](w io.Writer, result R) error { return json.NewEncoder(w).Encode(result) }

func (a *app) remarkOnExperiment(ending study.Ending, tables []study.Table) {
	var notes, warnings []string
	for _, t := range tables {
		for _, note := range t.Notes {
			notes = append(notes, t.Name+": "+note)
		}
		for _, warning := range t.Warnings {
			warnings = append(warnings, t.Name+": "+warning)
		}
	}
	if !ending.Complete {
		cause := "The run was interrupted"
		if ending.Stopped == model.TimeLimit {
			cause = "The time limit came"
		}
		warnings = append(warnings, cause+", so this is only the finished part. Unfinished: "+strings.Join(ending.Unfinished, ", ")+".")
	}
	a.remark(notes, warnings)
}

func (p *progress) followExperiment(event mostnet.StudyProgress) {
	place := fmt.Sprintf("%s (%d of %d)", event.Dataset, event.Number, event.Datasets)
	if event.Finished {
		p.line("Finished %s at %s, after %s.", place, elapsed(p.app.started), counted(event.Fits, "fit"))
	}
	p.update(place + ": " + event.Doing + "; " + counted(event.Fits, "fit"))
}

// heading opens a dataset's part of the text.
func heading(out *console, t study.Table, more string) {
	if !t.Complete {
		more += " (unfinished)"
	}
	out.line("%s: %s, %s%s", t.Name, t.Task, counted(t.Rows, "row"), more)
}

// meanAndDeviation writes a classifier's error as a percentage, and any other as it is.
func meanAndDeviation(task string, mean, deviation float64) string {
	write := number
	if task == "classification" {
		write = percent
	}
	if deviation == 0 { // as with a criterion, or a single fold
		return write(mean)
	}
	return write(mean) + " ± " + write(deviation)
}

func printGroups(out *console, by string, groups [][]string) {
	var listed []string
	for _, group := range groups {
		listed = append(listed, "{"+strings.Join(group, ", ")+"}")
	}
	if len(listed) > 0 {
		out.paragraph("  ", "Newman–Keuls groups, lowest "+by+" first: "+strings.Join(listed, " "))
	}
}
