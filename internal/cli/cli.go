// Package cli is the command line: one file for each command, which parses its
// flags, calls the journal and prints the result. [Run] is the entry point.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"undofs/internal/cli/terminal"
	"undofs/internal/message"
)

// version is set when a release is built.
var version string

func getVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

// The exit codes.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitRefused = 3 // nothing changed, because of a conflict or because everything was skipped
)

// usageError is a mistake in the command line.
type usageError struct{ error }

func newUsageError(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus ends the program with an exit code and no message.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Run executes the command line args and returns the exit code.
func Run(args []string) int {
	e := &env{Console: terminal.Open()}
	defer func() {
		if e.journal != nil {
			e.journal.Close()
		}
	}()
	root := newRootCommand(e)
	isParsed := false // any error before that is a usage error
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		isParsed = err == nil
		return err
	}
	root.SetArgs(args)
	command, err := root.ExecuteContextC(context.Background())
	err = cmp.Or(err, e.Close())
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	}
	e.Fail(message.AddHint(err).Error())
	if isParsed && !errors.As(err, new(usageError)) {
		return exitFailed
	}
	e.Inform(fmt.Sprintf("See `%s --help`.", command.CommandPath()))
	if slices.Contains(args, "hook") && (command == root || command.Name() == "hook") {
		return exitFailed // 2 would block the agent's call
	}
	return exitUsage
}
