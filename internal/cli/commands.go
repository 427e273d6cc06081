package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// The headings under which commands are listed.
const (
	everydayCommands = "Everyday commands:"
	deployCommands   = "Deploying and long runs:"
	researchCommands = "Comparing methods:"
	otherCommands    = "Other commands:"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:  "mostnet",
		Long: "mostnet turns a table into the smallest neural network that no larger one\nclearly beats, and shows the evidence.",
		Example: `  mostnet train pumps.csv --target state
  mostnet predict model.json new-pumps.csv`,
		Version:                    a.version,
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       knownCommand,
		RunE:                       printHelp,
	}
	add := func(heading string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: heading, Title: heading})
		for _, cmd := range commands {
			cmd.GroupID = heading
			cmd.DisableFlagsInUseLine, cmd.Flags().SortFlags = true, false
			root.AddCommand(cmd)
		}
	}

	add(everydayCommands, a.trainCommand(), a.predictCommand(), a.evaluateCommand(), a.inspectCommand(), a.showCommand())
	add(deployCommands, a.exportCommand(), a.serveCommand(), a.driftCommand(), a.workerCommand())
	add(researchCommands, a.compareCommand(), a.studyCommand(), a.multitestCommand())
	add(otherCommands, a.versionCommand())
	root.AddCommand(bridgeCommand())

	a.setUpHelp(root)
	setUpCompletion(root)
	return root
}

// knownCommand refuses a first word that is no command, naming the nearest.
func knownCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := parent.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("there is no command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("there is no command %q", args[0])
}

// arguments checks a command's arguments against the names in its usage line,
// where [NAME] is optional and NAME... repeats.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := cmd.UseLine()
		if len(args) < len(names) && !strings.HasPrefix(names[len(args)], "[") {
			return fmt.Errorf("%s is missing from: %s", strings.TrimSuffix(names[len(args)], "..."), usage)
		}
		repeats := len(names) > 0 && strings.HasSuffix(names[len(names)-1], "...")
		if len(args) > len(names) && !repeats {
			return fmt.Errorf("%q is one argument too many for: %s", args[len(names)], usage)
		}
		return nil
	}
}
