package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  mostnet version",
		Args:    arguments(),
		Run:     func(*cobra.Command, []string) { a.stdout.line("mostnet version %s", a.version) },
	}
}

// builtVersion is the module version, which names the commit in a build from a checkout.
func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
