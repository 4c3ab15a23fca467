package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// commandTimeout limits one git process, which a FIFO among its files would block indefinitely.
const commandTimeout = 20 * time.Second

// configVariables locate the user's configuration. All other GIT_ variables
// describe the caller's repository, which may be a different one.
var configVariables = []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}

func buildEnvironment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(configVariables, name)
	})
	return append(inherited,
		"GIT_OPTIONAL_LOCKS=0",
		// A partial clone would fetch missing objects, using a program named in its configuration.
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=",
		"GIT_TERMINAL_PROMPT=0",
	)
}

// newCommand prepares a git command with hooks, the pager and the file-system monitor disabled.
func (r *Repo) newCommand(ctx context.Context, args ...string) *exec.Cmd {
	guarded := []string{
		"--git-dir", r.gitDir, "--work-tree", r.Root, "--no-pager",
		"-c", "core.fsmonitor=",
		"-c", "core.fsync=all",
		"-c", "core.hooksPath=" + os.DevNull,
	}
	cmd := exec.CommandContext(ctx, "git", append(guarded, args...)...)
	cmd.Dir = r.Root
	cmd.Env = buildEnvironment()
	cmd.WaitDelay = time.Second
	return cmd
}

// run runs git with input on its standard input, and returns its standard output.
func (r *Repo) run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := r.newCommand(ctx, args...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s in %s: %w: %s", args[0], r.Root, err, bytes.TrimSpace(exit.Stderr))
	}
	return string(output), err
}

// runLine returns the trimmed output of a git command, or "" if it fails.
func (r *Repo) runLine(ctx context.Context, args ...string) string {
	output, _ := r.run(ctx, "", args...)
	return strings.TrimSpace(output)
}

// runLog runs git log for at most limit commits, with NUL-terminated fields. It overrides
// the settings that would run a program or change the output.
func (r *Repo) runLog(ctx context.Context, limit int, args ...string) (string, error) {
	options := []string{"log", "-z", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--max-count=" + strconv.Itoa(limit)}
	return r.run(ctx, "", slices.Concat(options, args, []string{"--"})...)
}

// splitFields splits the output of a command that was given -z.
func splitFields(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}
