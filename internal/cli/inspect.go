package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

type inspectFlags struct {
	options mostnet.Options
	files   table.Options
	like    string
}

func (a *app) inspectCommand() *cobra.Command {
	var flags inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect DATA... [--target COL]",
		Short: "Say how each column would be read and used, without training",
		Long: `Say how each column would be read and used, without training. Name the target to
see the task too, and any column that gives the answer away.`,
		Example: `  mostnet inspect pumps.csv
  mostnet inspect pumps.csv --target state --categorical site`,
		Args: arguments("DATA..."),
		RunE: func(_ *cobra.Command, args []string) error { return a.inspect(args, &flags) },
	}
	addTargetFlag(cmd, &flags.options.Targets)
	a.addJSONFlag(cmd)
	addColumnFlags(cmd, &flags.options.Columns)
	addLikeFlag(cmd, &flags.like)
	addFileFlags(cmd, &flags.files)
	return cmd
}

func (a *app) inspect(paths []string, flags *inspectFlags) (err error) {
	if err := a.checkFiles(append(slices.Clip(paths), flags.like)); err != nil {
		return err
	}
	if flags.options.Columns.Like, err = loadOptionalModel(flags.like); err != nil {
		return err
	}
	data, err := readTables(paths, flags.files)
	if err != nil {
		return err
	}
	found, err := mostnet.Inspect(data, forTable(flags.options, data))
	if err != nil {
		return err
	}
	found.Notes = slices.Insert(found.Notes, 0, data.Notes...)
	if a.json {
		a.remark(nil, found.Warnings)
		return printJSON(a, found)
	}
	a.stdout.line("%s has %s and %s:", data.Name, describeRows(found.Rows, found.DistinctRows), counted(len(found.Columns), "column"))
	printColumns(a.stdout, found.Columns, fullAccount.columns)
	if found.Task != "" {
		a.stdout.blank()
		a.stdout.line("Training would be %s, with %s and %s folds.", found.Task, counted(found.Inputs, "network input"), found.Scheme)
	}
	a.remark(found.Notes, found.Warnings)
	return nil
}
