package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/mostnet/mostnet/internal/bridge"
	"github.com/mostnet/mostnet/internal/safefile"
)

func bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "bridge",
		Short:   "Answer the Python package on standard input and output",
		Example: "  mostnet bridge",
		Hidden:  true,
		Args:    arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer safefile.Abandon() // the caller may leave in the middle of a write
			return bridge.Serve(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
}
