package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"undofs/fsops"
	"undofs/internal/cli/terminal"
	"undofs/internal/config"
	"undofs/internal/message"
	"undofs/journal"
)

// env is what all commands share: the console, the common flags, the journal and the current directory.
type env struct {
	*terminal.Console
	options
	globalFlags *pflag.FlagSet
	shared      cobra.Command // holds the other flags of options, and is never run

	config  config.Config
	journal *journal.Journal
	cwd     string // canonical
	// changesFiles means that the command acts on the history, and does not just read it.
	changesFiles bool
}

// newCommand gives command the named flags of [options], and makes it call run with the journal open.
func (e *env) newCommand(command *cobra.Command, run func(context.Context, []string) error, flagNames ...string) *cobra.Command {
	for _, name := range flagNames {
		command.Flags().AddFlag(e.shared.Flags().Lookup(name))
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := rejectEmptyArguments(command, args); err != nil {
			return err
		}
		if err := cmp.Or(e.findCurrentDir(), e.openJournal()); err != nil {
			return err
		}
		e.changesFiles = slices.Contains(flagNames, "dry-run") && !e.dryRun
		e.StartProgress(command.Context())
		return e.addSelectionHint(run(command.Context(), args))
	}
	return command
}

func (e *env) findCurrentDir() error {
	cwd, err := os.Getwd()
	// A shell stays in a directory that an agent has deleted, which is when an undo is needed most.
	if pwd := os.Getenv("PWD"); errors.Is(err, os.ErrNotExist) && filepath.IsAbs(pwd) {
		cwd = pwd
		e.Warn("the current directory was deleted; once it is restored, enter it again with `" + message.QuoteCommand("cd", pwd) + "`")
	} else if err != nil {
		return fmt.Errorf("the current directory cannot be found: %w", err)
	}
	e.cwd = fsops.Canonical(cwd)
	return nil
}

// openJournal loads the configuration file, and opens the journal with its settings.
// It makes the paths of both absolute, since child processes run in other directories.
func (e *env) openJournal() (err error) {
	journal.DeferStopSignal()
	var stateErr error
	e.stateDir, stateErr = filepath.Abs(e.resolveStateDir())
	e.configPath, err = filepath.Abs(cmp.Or(fsops.ExpandHome(e.configPath), config.DefaultPath()))
	if err = cmp.Or(stateErr, err); err != nil {
		return err
	}
	if e.config, err = config.Load(e.configPath); err != nil {
		return err
	}
	e.journal, err = journal.Open(e.stateDir, journal.Options{
		Limits: e.limits, Defaults: e.config.Limits, Exclude: e.config.Exclude, Protect: e.config.Protect,
	})
	return err
}

// newChildProcess returns a detached process of this program, with args and this process's journal and global flags.
func (e *env) newChildProcess(args ...string) *exec.Cmd {
	args = append([]string{"undofs"}, args...)
	for _, flag := range e.listGlobalFlags() {
		args = append(args, "--"+flag.Name, flag.Value)
	}
	self, err := os.Executable()
	environment := append(os.Environ(), "UNDOFS_STATE_DIR="+e.stateDir)
	return &exec.Cmd{Path: self, Args: args, Env: environment, Err: err, SysProcAttr: newDetachedAttributes()}
}

// newFormatter returns a formatter whose suggested commands use this journal and
// cover the canonical path root. An empty root stands for every path.
func (e *env) newFormatter(root string) message.Formatter {
	const maxListedOnTerminal = 10
	formatter := message.Formatter{Dir: e.cwd}
	if !fsops.Within(root, e.cwd) {
		formatter.Flags = append(formatter.Flags, "--all")
	}
	if e.globalFlags.Changed("state-dir") {
		formatter.Flags = append(formatter.Flags, "--state-dir", e.journal.Dir())
	}
	if e.Out.Interactive {
		formatter.MaxListed = maxListedOnTerminal
	}
	return formatter
}

// tuneGCForScan raises GOGC, since a scan's small heap would be collected several times.
// A heap that is collected even so belongs to a large tree, so GOGC is lowered from then on.
func tuneGCForScan() {
	const initialPercent, largeHeapPercent = 400, 50
	debug.SetGCPercent(initialPercent)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, largeHeapPercent)
}

// withInterrupt returns a context that ends at Ctrl-C. A second signal ends the program at once.
func withInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// getInheritedSession returns the session ID that the environment gives, if any.
func getInheritedSession() string {
	return cmp.Or(os.Getenv("UNDOFS_SESSION"), os.Getenv("CLAUDE_CODE_SESSION_ID"))
}

// newOrigin returns the origin of a command's changes, in the inherited session or a new one.
func newOrigin() journal.Origin {
	// A new ID starts with a letter, so that it cannot be parsed as a change ID.
	session := strings.ToLower(strings.TrimLeft(rand.Text(), "234567") + rand.Text())[:8]
	return journal.Origin{Session: cmp.Or(getInheritedSession(), session), Client: "cli"}
}

// formatPath returns path quoted for a terminal, and relative to the current directory if it is inside that.
func (e *env) formatPath(path string) string {
	return message.QuoteName(message.MakeRelative(path, e.cwd))
}
