package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// explainFlagError rewords the flag parser's errors, naming the nearest flag to a misspelt one.
func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s %s: %w", invalid.GetFlag().Name, shellWord(invalid.GetValue()), invalid.Unwrap())
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return fmt.Errorf("--%s needs a value", bare.GetFlag().Name)
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if !cmd.HasParent() {
		if err := knownCommand(cmd, cmd.Flags().Args()); err != nil {
			return err
		}
	}
	name, dashes := unknown.GetSpecifiedName(), "--"
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		name, dashes = letters, "-"
	}
	// Cobra only looks for near matches among commands.
	flags := &cobra.Command{SuggestionsMinimumDistance: min(2, len(name)/3)}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flags.AddCommand(&cobra.Command{Use: flag.Name, Run: func(*cobra.Command, []string) {}})
	})
	if near := flags.SuggestionsFor(name); len(near) > 0 {
		return fmt.Errorf("there is no flag %s%s; did you mean --%s?", dashes, name, near[0])
	}
	return fmt.Errorf("there is no flag %s%s", dashes, name)
}

// checkDashes refuses a long flag with one dash. The parser would take
// -output=x to mean a file named "utput=x".
func checkDashes(root *cobra.Command, args []string) (*cobra.Command, error) {
	cmd, _, _ := root.Find(args)
	for _, arg := range args {
		if arg == "--" {
			break
		}
		word, _, _ := strings.Cut(arg, "=")
		if name, dashed := strings.CutPrefix(word, "-"); dashed && cmd.Flag(name) != nil {
			return cmd, fmt.Errorf("there is no flag %s; did you mean -%[1]s?", word)
		}
	}
	return cmd, nil
}
