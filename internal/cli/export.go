package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet/internal/export"
)

type exportFlags struct{ format, output, name string }

var (
	exportFormats    = []string{"onnx", "c", "go", "python", "js"}
	exportExtensions = map[string]string{".onnx": "onnx", ".c": "c", ".h": "c", ".go": "go", ".py": "python", ".js": "js", ".mjs": "js"}
)

func (a *app) exportCommand() *cobra.Command {
	flags := exportFlags{output: standard}
	cmd := &cobra.Command{
		Use:   "export MODEL --format NAME -o FILE",
		Short: "Write a model as ONNX, C, Go, Python or JavaScript",
		Long: `Write a model for use without mostnet. The export includes the preprocessing, so
it takes raw cells, and the source formats need no libraries.`,
		Example: `  mostnet export model.json -o model.onnx
  mostnet export model.json --format c --name pump -o pump.c`,
		Args: arguments("MODEL"),
		RunE: func(_ *cobra.Command, args []string) error { return a.export(args[0], &flags) },
	}
	addFlags(cmd, everydayFlags, func(f *pflag.FlagSet) {
		f.Var(choice(&flags.format, exportFormats...), "format", alternatives(exportFormats)+" (default: as the output's name ends)")
		f.VarP(file(&flags.output), "output", "o", "where to write it (default: standard output)")
		f.Var(text(&flags.name, "NAME"), "name", "the prefix of the C names, or the Go package")
	})
	return cmd
}

func (a *app) export(path string, flags *exportFlags) error {
	format := cmp.Or(flags.format, exportExtensions[strings.ToLower(filepath.Ext(flags.output))])
	if format == "" {
		return usagef("say what to write with --format %s", alternatives(exportFormats))
	}
	if err := export.Validate(format, flags.name); err != nil {
		return usagef("--name: %w", err)
	}
	if format == "onnx" && isStdout(flags.output) && a.stdout.terminal {
		return usagef("ONNX is not text: name a file with -o")
	}
	if err := a.checkFiles([]string{path}, flags.output); err != nil {
		return err
	}
	loaded, err := loadModel(path)
	if err != nil {
		return err
	}
	err = a.writeOutput(flags.output, func(w io.Writer) error { return loaded.Export(w, format, flags.name) })
	if err == nil {
		a.saved("the export", flags.output)
	}
	return err
}
