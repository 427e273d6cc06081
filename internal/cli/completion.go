package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet/table"
)

// setUpCompletion lets the shell complete every flag's value.
func setUpCompletion(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			value, ok := flag.Value.(interface{ completions() []string })
			if !ok || flag.Value.Type() == filePlaceholder {
				return
			}
			complete := cobra.FixedCompletions(value.completions(), cobra.ShellCompDirectiveNoFileComp)
			if flag.Value.Type() == columnPlaceholder {
				complete = completeColumns
			}
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // fails only on a second registration
		})
	}
	root.SetCompletionCommandGroupID(otherCommands)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print a tab-completion script for bash, zsh, fish or PowerShell"
	completion.Example = "  source <(mostnet completion bash)"
	completion.Args, completion.RunE = knownCommand, printHelp
}

// completeColumns offers the column names of the table on the command line.
func completeColumns(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if strings.Contains(cmd.Use, "MODEL") && len(args) > 0 {
		args = args[1:]
	}
	if len(args) == 0 || !isFile(args[0]) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	reader, err := openTable(args[0], table.Options{})
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer func() { _ = reader.Close() }()
	return slices.DeleteFunc(reader.Names(), drivesTerminal), cobra.ShellCompDirectiveNoFileComp
}
