package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/internal/agent/worker"
	"undofs/internal/message"
	"undofs/journal/types"
)

// ProbePrompt is the prompt with which doctor tests a hook. The response of a working hook contains ProbeSuccess.
const (
	ProbePrompt  = "undofs: doctor"
	ProbeSuccess = "The hook works"
)

const (
	// commandPattern matches a verb that is alone, or followed by flags or a change ID. A sentence is a prompt for the model.
	commandPattern = `(?i)^\s*undofs:[ \t]*(\w*)((?:[ \t]+(?:-|\d+\b).*)?)\s*$`
	commandUsage   = "Type `undofs:` and one of undo, redo, turns, diff and review. Flags are as in the terminal."
	// commandTimeout leaves time to respond before the supervisor does, which would let the prompt reach the model.
	commandTimeout = worker.Timeout - 10*time.Second
	pollInterval   = 10 * time.Millisecond
	maxResultLines = 24
)

// runPromptCommand runs a prompt such as "undofs: undo", and reports whether the event was one.
func (h *handler) runPromptCommand(ctx context.Context) bool {
	match := regexp.MustCompile(commandPattern).FindStringSubmatch(h.event.Prompt)
	if match == nil || h.event.Kind != clients.Prompted || h.event.Scheduled {
		return false
	}
	h.response.PromptResult = message.Escape(formatResult(h.runVerb(ctx, strings.ToLower(match[1]), match[2])))
	return true
}

func formatResult(output string, err error) string {
	if err != nil {
		return "undofs: " + err.Error()
	}
	return output
}

func (h *handler) runVerb(ctx context.Context, verb, arguments string) (string, error) {
	args, err := shellquote.Split(arguments)
	if err == nil {
		err = h.openJournal()
	}
	if err != nil {
		return "", err
	}
	defer h.journal.Close()
	run := func() string { return formatResult(h.runCommand(ctx, verb, args)) }
	switch key := cmp.Or(h.event.TurnKey, h.event.Timestamp); {
	case verb == "doctor":
		err = h.journal.SetProject(ctx, "doctor", "") // takes the write lock, and records nothing
		return ProbeSuccess + ", and records in " + h.journal.Dir() + ".", message.AddHint(err)
	case !slices.Contains([]string{"undo", "redo", "turns", "diff", "review"}, verb):
		return commandUsage, nil
	case key != "": // a client can send one prompt to several hooks, and a second undo would revert another turn
		return h.spool.RunOnce(h.agent.Session, key+h.event.Prompt, run), nil
	}
	return run(), nil
}

// buildArguments adds the flags that limit a command to this conversation and its last turn, unless args select something else.
func (h *handler) buildArguments(ctx context.Context, verb string, args []string) ([]string, error) {
	hasFlag := func(names ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(names, strings.Split(arg, "=")[0]) })
	}
	flags := map[string][]string{"undo": {"--stat"}, "redo": {"--stat"}, "turns": {"--limit=10"}, "review": {"--idle-timeout=30m"}}[verb]
	flags = slices.DeleteFunc(flags, func(flag string) bool { return hasFlag(strings.Split(flag, "=")[0]) })
	switch session := "--session=" + h.agent.Session; {
	case verb == "review", hasFlag("--session", "--turn", "--to"), len(args) > 0 && !strings.HasPrefix(args[0], "-"):
	case verb == "turns":
		flags = append(flags, session)
	case verb == "redo": // its --session selects by who made the undo
		turn, err := h.findLastUndoneTurn(ctx)
		if err != nil {
			return nil, err
		}
		flags = append(flags, fmt.Sprint("--turn=", turn))
	default:
		flags = append(flags, session, "--turn=last")
	}
	return slices.Concat([]string{verb}, flags, args), nil
}

// findLastUndoneTurn returns the session's turn that was undone most recently or, if there is none, its newest partly undone one.
func (h *handler) findLastUndoneTurn(ctx context.Context) (uint64, error) {
	changes, err := h.journal.History(ctx, types.Query{Boundary: h.scope.Boundary, Session: h.agent.Session})
	changes = slices.DeleteFunc(changes, func(change *types.Change) bool {
		return change.Turn == 0 || len(change.Undoes) > 0 || change.UndoneBy == 0 && !change.PartlyUndone
	})
	if len(changes) == 0 {
		return 0, cmp.Or(err, errors.New("no turn of this conversation is undone"))
	}
	return slices.MaxFunc(changes, func(a, b *types.Change) int { return cmp.Compare(a.UndoneBy, b.UndoneBy) }).Turn, err
}

// runCommand runs undofs in the project, and returns its output. It never stops the process: review keeps serving its page.
func (h *handler) runCommand(ctx context.Context, verb string, args []string) (string, error) {
	dir := cmp.Or(h.event.Project, h.event.Cwd)
	err := h.journal.WaitForDeferred(ctx, h.agent.Session, fsops.Canonical(dir))
	allArgs, argsErr := h.buildArguments(ctx, verb, args)
	if err = cmp.Or(err, argsErr); err != nil {
		return "", err
	}
	command := h.NewCommand(allArgs...)
	command.Dir = dir
	// The change must not count as the agent's own, or its model would get no note.
	command.Env = append(command.Environ(), "CLAUDE_CODE_SESSION_ID=")
	output, err := captureOutput(command, func(output string) bool { return verb == "review" && strings.Contains(output, "http://") })
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	if verb == "diff" && len(lines) > maxResultLines && !slices.Contains(args, "--stat") {
		return h.runCommand(ctx, verb, append(args, "--stat"))
	}
	if omitted := len(lines) - maxResultLines; omitted > 1 {
		lines = slices.Replace(lines, maxResultLines/2, maxResultLines/2+omitted, "… "+message.FormatCount(omitted, "more line")+" …")
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no changes."), err
}

// captureOutput returns what command has written when it exits, when isComplete accepts that, or after commandTimeout.
// The output goes to a file, because the command may outlive this process and must not get SIGPIPE.
func captureOutput(command *exec.Cmd, isComplete func(output string) bool) (string, error) {
	file, err := os.CreateTemp("", "undofs-output-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	command.Stdout, command.Stderr = file, file
	if err := command.Start(); err != nil {
		return "", err
	}
	exited := make(chan error, 1) // the output describes any failure
	go func() { exited <- command.Wait() }()
	for deadline := time.Now().Add(commandTimeout); ; time.Sleep(pollInterval) {
		hasExited := len(exited) > 0
		output, err := os.ReadFile(file.Name())
		if err != nil || hasExited || isComplete(string(output)) {
			return string(output), err
		}
		if time.Now().After(deadline) {
			return string(output) + "The command is still running. `undofs log` shows when it has finished.", nil
		}
	}
}
