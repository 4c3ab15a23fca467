package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"undofs/internal/message"
	"undofs/journal/types"
)

func newRunCommand(e *env) *cobra.Command {
	command := e.newCommand(&cobra.Command{
		Use: "run -- COMMAND...", Short: "Run a command and journal what it changes here",
		Long: "Run a command, and record what it changed under the current directory as one\n" +
			"change, even if it fails. Its streams, signals and exit code pass through.",
		Args: cobra.MinimumNArgs(1),
	}, e.runCaptured)
	command.Flags().SetInterspersed(false)
	return command
}

func (e *env) runCaptured(ctx context.Context, args []string) error {
	tuneGCForScan()
	capture := types.Capture{Origin: newOrigin(), Call: rand.Text(), Project: e.cwd, PID: os.Getpid()}
	capture.Tool, capture.Command = "run", shellquote.Join(args...)
	_ = e.journal.WaitForDeferred(ctx, capture.Session, e.cwd) // fails only if ctx is canceled
	// If an agent's shell started this process, the command belongs to that agent's current turn.
	capture.Agent = &types.Agent{Session: capture.Session, Client: capture.Client}
	found, err := e.journal.BeginCapture(ctx, capture)
	if err != nil {
		return fmt.Errorf("the command was not run, since its changes could not be undone: %w", err)
	}
	e.Warn(message.FormatUnsavedPaths(found.Unsaved)...)
	e.StopProgress()

	// Signals stay caught until the change is recorded. An ignored signal stays ignored, so that the command inherits that.
	signals := make(chan os.Signal, 8)
	for _, relayed := range relayedSignals {
		if !signal.Ignored(relayed) {
			signal.Notify(signals, relayed)
		}
	}
	code := runChildProcess(e, args, signals)

	e.StartProgress(ctx)
	captured, err := e.journal.EndCapture(ctx, types.Capture{Call: capture.Call}, types.CallResult{})
	if err != nil {
		e.Warn("the command's changes are not recorded yet; the next scan finds them: " + message.AddHint(err).Error())
		return exitStatus(max(code, exitFailed))
	}
	e.Warn(message.FormatUnsavedPaths(captured.Unsaved)...)
	if captured.ID != 0 && e.Out.Interactive { // redirected streams get only the command's output
		e.Hint("Recorded as change %d: %s. To revert it, run `undofs undo %[1]d`.",
			captured.ID, message.FormatCount(captured.PathCount, "path"))
	}
	if warning := e.runRetention(ctx); warning != "" {
		e.Warn(warning)
	}
	return exitStatus(code)
}

// runChildProcess runs args to completion, and returns the exit code that a shell would report.
func runChildProcess(e *env, args []string, signals <-chan os.Signal) int {
	const cannotRun, notFound, signalled = 126, 127, 128
	command := exec.Command(args[0], args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Start(); err != nil {
		e.Warn(err.Error())
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return notFound
		}
		return cannotRun
	}
	go func() {
		for received := range signals {
			if !reachesChild(received) {
				_ = command.Process.Signal(received)
			}
		}
	}()
	_ = command.Wait() // ProcessState has the result
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal())
	}
	return command.ProcessState.ExitCode()
}
