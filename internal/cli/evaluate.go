package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

type evaluateFlags struct {
	files       table.Options
	against     string
	failIfWorse bool
}

func (a *app) evaluateCommand() *cobra.Command {
	var flags evaluateFlags
	cmd := &cobra.Command{
		Use:   "evaluate MODEL DATA",
		Short: "Score a model on labelled rows, or test it against another",
		Example: `  mostnet evaluate model.json checked.csv
  mostnet evaluate new.json checked.csv --against old.json --fail-if-worse`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(_ *cobra.Command, args []string) error { return a.evaluate(args[0], args[1], &flags) },
	}
	addFlags(cmd, everydayFlags, func(f *pflag.FlagSet) {
		f.Var(file(&flags.against), "against", "a second model, for a paired test on the same rows")
		f.BoolVar(&flags.failIfWorse, "fail-if-worse", false, "exit with 1 when MODEL is clearly worse than that one")
	})
	a.addJSONFlag(cmd)
	addFileFlags(cmd, &flags.files)
	return cmd
}

func (a *app) evaluate(modelPath, dataPath string, flags *evaluateFlags) error {
	if flags.failIfWorse && flags.against == "" {
		return usagef("--fail-if-worse needs a second model: add --against MODEL2")
	}
	if err := a.checkFiles([]string{modelPath, dataPath, flags.against}); err != nil {
		return err
	}
	loaded, err := loadModel(modelPath)
	if err != nil {
		return err
	}
	rival, err := loadOptionalModel(flags.against)
	if err != nil {
		return err
	}
	data, err := readTable(dataPath, loaded.TableOptions(flags.files))
	if err != nil {
		return err
	}
	result, err := loaded.Evaluate(data, rival)
	if err != nil {
		return err
	}

	name, rivalName := inputName(modelPath), inputName(flags.against)
	if a.json {
		err = printJSON(a, result)
	} else {
		printEvaluation(a.stdout, result, inputName(dataPath))
		printContest(a.stdout, result, name, rivalName)
	}
	a.remark(data.Notes, result.Warnings)
	if err == nil && flags.failIfWorse && result.Against.Worse {
		return fmt.Errorf("%s is clearly worse than %s", name, rivalName)
	}
	return err
}

func printEvaluation(out *console, result *mostnet.Evaluation, dataName string) {
	for i, scores := range result.Scores {
		if i > 0 {
			out.blank()
		}
		printScores(out, scores, counted(scores.Rows, "row")+" of "+dataName, fullAccount.classes)
	}
}

func printContest(out *console, result *mostnet.Evaluation, name, rivalName string) {
	contest := result.Against
	if contest == nil {
		return
	}
	rows := [][]string{{"", name, rivalName}}
	for i, ours := range result.Scores {
		metric, write := headline(ours)
		rows = append(rows, []string{metric + " on " + ours.Target, write(ours.Value), write(contest.Scores[i].Value)})
		if theirs := contest.Scores[i]; ours.Classes != nil {
			rows = append(rows, []string{"squared error (Brier score)", number(ours.Brier), number(theirs.Brier)})
			if ours.AUC != nil && theirs.AUC != nil {
				rows = append(rows, []string{"AUC", fmt.Sprintf("%.3f", *ours.AUC), fmt.Sprintf("%.3f", *theirs.AUC)})
			}
		}
	}
	out.blank()
	out.line("Side by side, on the same rows:")
	out.table(rows)

	verdict, p := "There is no clear difference between %s and %s", min(contest.PWorse, contest.PBetter)
	if contest.Worse {
		verdict, p = "%s is clearly worse than %s", contest.PWorse
	} else if contest.Better {
		verdict, p = "%s is clearly better than %s", contest.PBetter
	}
	out.blank()
	out.paragraph("", fmt.Sprintf(verdict+" (%s, p = %.2g).", name, rivalName, contest.Test, p))
}
