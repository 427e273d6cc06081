// Package cli is the mostnet command: flags, files, progress and wording around
// the library.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/train"
)

// The exit codes.
const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// An app is what the commands of one process share.
type app struct {
	version        string
	started        time.Time
	stdout, stderr *console
	json, quiet    bool
	signals        signals
}

// Main runs the process's command line and returns its exit code. An empty
// version means the one that Go recorded in the binary.
func Main(version string) int {
	a := &app{
		version: cmp.Or(version, builtVersion()),
		started: time.Now(),
		stdout:  newConsole(os.Stdout),
		stderr:  newConsole(os.Stderr),
	}
	a.watchSignals()

	// Whatever fails before a command has begun is a fault in the command line.
	begun := false
	root := a.rootCommand()
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		begun = err == nil
		return err
	}
	cmd, err := checkDashes(root, os.Args[1:])
	if err == nil {
		cmd, err = root.ExecuteC()
	}
	if err = cmp.Or(err, a.stdout.err); err == nil {
		return exitSuccess
	}
	a.stderr.line("mostnet: %s", withFlags(err.Error()))
	if begun && !isUsage(err) {
		return exitFailure
	}
	a.stderr.line("See %s --help", cmd.CommandPath())
	return exitUsage
}

// A usageError is a fault in the command line, as against the files it names.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

func isUsage(err error) bool {
	_, ours := errors.AsType[usageError](err)
	_, library := errors.AsType[*mostnet.OptionError](err)
	_, internal := errors.AsType[*train.OptionError](err)
	return ours || library || internal
}

// note tells the user of a choice or a step, unless --quiet is given.
func (a *app) note(text string) {
	if !a.quiet {
		a.stderr.paragraph("Note: ", withFlags(text))
	}
}

// warn tells the user of something that bears on the result, even with --quiet.
func (a *app) warn(text string) {
	a.stderr.paragraph("Warning: ", withFlags(text))
}

// logEvent prints one line of a server's or a cluster's log, unless --quiet is given.
func (a *app) logEvent(text string) {
	if !a.quiet {
		a.stderr.line("%s", text)
	}
}

// remark passes on the library's notes and warnings.
func (a *app) remark(notes, warnings []string) {
	if a.stdout.terminal && a.stderr.terminal && len(notes)+len(warnings) > 0 {
		a.stderr.blank()
	}
	for _, text := range notes {
		a.note(text)
	}
	for _, text := range warnings {
		a.warn(text)
	}
}

// saved says where an output went, when that is a file.
func (a *app) saved(what, path string) {
	if !a.quiet && isFile(path) {
		a.stderr.line("Saved %s to %s.", what, path)
	}
}
