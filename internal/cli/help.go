package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The headings under which flags are listed.
const (
	everydayFlags = "Everyday"
	goalFlags     = "Goal"
	columnFlags   = "Columns"
	fileFlags     = "Files"
	methodFlags   = "Method"
	longRunFlags  = "Long runs"
)

var flagHeadings = []string{everydayFlags, goalFlags, columnFlags, fileFlags, methodFlags, longRunFlags}

const headingKey = "heading"

// addFlags gives cmd the flags that define makes, listed in that order under
// heading. A flag that is added in any other way counts as an everyday one.
func addFlags(cmd *cobra.Command, heading string, define func(*pflag.FlagSet)) {
	flags := newFlagSet()
	define(flags)
	flags.VisitAll(func(flag *pflag.Flag) { _ = flags.SetAnnotation(flag.Name, headingKey, []string{heading}) })
	cmd.Flags().AddFlagSet(flags)
}

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	return flags
}

func (a *app) setUpHelp(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	root.PersistentFlags().BoolVarP(&a.quiet, "quiet", "q", false, "print no progress or notes")
	root.PersistentFlags().BoolP("help", "h", false, "print this help")
	root.Flags().Bool("version", false, "print the version")
	root.SetHelpCommandGroupID(otherCommands)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Short, help.Example = "Explain a command", "  mostnet help train"
	help.Args = func(_ *cobra.Command, args []string) error {
		parent, rest, _ := root.Find(args)
		return knownCommand(parent, rest)
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		_, err := fmt.Fprint(cmd.OutOrStderr(), a.usage(cmd))
		return err
	})
}

func printHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func (a *app) usage(cmd *cobra.Command) string {
	var help strings.Builder
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&help, "Usage:\n  %s COMMAND\n", cmd.CommandPath())
	} else {
		fmt.Fprintf(&help, "Usage:\n  %s\n", cmd.UseLine())
	}
	if cmd.HasExample() {
		fmt.Fprintf(&help, "\nExamples:\n%s\n", cmd.Example)
	}
	for _, group := range append(slices.Clone(cmd.Groups()), &cobra.Group{Title: "Commands:"}) {
		var list strings.Builder
		for _, child := range cmd.Commands() {
			if child.GroupID == group.ID && !child.Hidden {
				fmt.Fprintf(&list, "  %-12s%s\n", child.Name(), child.Short)
			}
		}
		if list.Len() > 0 {
			fmt.Fprintf(&help, "\n%s\n%s", group.Title, &list)
		}
	}
	for _, heading := range flagHeadings {
		title := heading
		if heading == everydayFlags && !flagsUnder(cmd, goalFlags).HasFlags() {
			title = "Flags"
		}
		if flags := flagsUnder(cmd, heading); flags.HasAvailableFlags() {
			fmt.Fprintf(&help, "\n%s:\n%s", title, flags.FlagUsagesWrapped(min(a.stdout.width(), 100)))
		}
	}
	return help.String()
}

func flagsUnder(cmd *cobra.Command, heading string) *pflag.FlagSet {
	flags := newFlagSet()
	add := func(flag *pflag.Flag) {
		if cmp.Or(strings.Join(flag.Annotations[headingKey], ""), everydayFlags) == heading {
			flags.AddFlag(flag)
		}
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	return flags
}

// givenFlags repeats, for a shell, the flags under heading that were typed.
func givenFlags(cmd *cobra.Command, heading string) string {
	var words strings.Builder
	flagsUnder(cmd, heading).VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			return
		}
		words.WriteString(" --" + flag.Name)
		if value := flag.Value.String(); value != flag.NoOptDefVal {
			words.WriteString("=" + shellWord(value))
		}
	})
	return words.String()
}
