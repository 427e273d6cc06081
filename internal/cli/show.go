package cli

import (
	"github.com/spf13/cobra"

	"github.com/mostnet/mostnet"
)

func (a *app) showCommand() *cobra.Command {
	var reportPath string
	cmd := &cobra.Command{
		Use:   "show MODEL",
		Short: "Say what a model is and why it won",
		Example: `  mostnet show model.json
  mostnet show model.json --report model.html`,
		Args: arguments("MODEL"),
		RunE: func(_ *cobra.Command, args []string) error { return a.show(args[0], reportPath) },
	}
	addReportFlag(cmd, &reportPath)
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) show(path, reportPath string) error {
	if err := a.checkFiles([]string{path}, reportPath); err != nil {
		return err
	}
	loaded, err := loadModel(path)
	if err != nil {
		return err
	}
	if err := a.writeReport(loaded, reportPath); err != nil || isStdout(reportPath) {
		return err
	}
	if a.json {
		return a.printModelJSON(loaded)
	}
	printAccount(a.stdout, loaded, fullAccount)
	summary := loaded.Summary()
	a.remark(summary.Notes, summary.Warnings)
	if isFile(reportPath) {
		a.stdout.blank()
		a.stdout.line("Saved the report to %s.", reportPath)
	}
	return nil
}

func (a *app) printModelJSON(m *mostnet.Model) error {
	return printJSON(a, struct {
		mostnet.Summary
		Importance []mostnet.Importance `json:"importance,omitempty"`
	}{m.Summary(), m.Importance()})
}
