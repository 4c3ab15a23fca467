package systemtest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

// unsavableSize exceeds the default --max-saved. Files of this size are sparse.
const unsavableSize = 5 << 30

// guardedWorkspace is a git repository in which Claude Code has begun a turn.
type guardedWorkspace struct {
	*workspace
	home      string
	callCount int
}

func newGuardedWorkspace(t *testing.T) *guardedWorkspace {
	w := &guardedWorkspace{workspace: newWorkspace(t, treetest.Tree{
		".gitignore": "data/\nnode_modules/\n.venv/\nbuild/\n*.log\n", "README.md": "readme\n", "package.json": "{}\n", "app.log": "log\n",
		"src/a.py": "a\n", "src/b.py": "b\n", "template/keep": "template\n", "build/out": "out\n", "data/small.csv": "1,2\n",
		"data/results/1.json": "{}\n", "data/dump.bin": "d", "node_modules/x/large.bin": "n", ".venv/pyvenv.cfg": "", ".venv/large.bin": "v",
		"data-link": treetest.Link("data"), "documents-link": treetest.Link("../home/Documents"),
	})}
	w.home = filepath.Join(w.root, "home")
	treetest.Write(t, w.home, treetest.Tree{
		".ssh/id_ed25519": "private\n", ".ssh/config": "Host a\n", ".aws/credentials": "secret\n", ".bashrc": "alias ll=ls\n",
		"Videos/film.mp4": "f", ".cache/pip/large.bin": "c", ".npm/_cacache/large.bin": "c", "Documents/tax/2026.txt": "tax\n",
	})
	w.runShell("git init -q . && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm first")
	for _, name := range []string{
		"data/dump.bin", "node_modules/x/large.bin", ".venv/large.bin", "../home/Videos/film.mp4", "../home/.cache/pip/large.bin",
		"../home/.npm/_cacache/large.bin",
	} {
		w.must(os.Truncate(w.path(name), unsavableSize))
	}
	w.sendEvent(args{"hook_event_name": "UserPromptSubmit", "prompt": "clean up"})
	return w
}

func (w *guardedWorkspace) runShell(source string) {
	w.Helper()
	shell := exec.Command("bash", "-c", source)
	shell.Dir, shell.Env = w.work, w.newCommand().Env
	if output, err := shell.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v: %s", source, err, output)
	}
}

func (w *guardedWorkspace) sendEvent(event args) string {
	w.Helper()
	event["session_id"], event["cwd"] = "s", w.work
	input, err := json.Marshal(event)
	w.must(err)
	hook := w.newCommand("hook", "--client", "claude-code")
	hook.Stdin = bytes.NewReader(input)
	return w.runCommand(hook).stdout
}

// openCall sends the opening event of a shell command. It returns the guard's decision and reason, if there is one.
func (w *guardedWorkspace) openCall(source string) (decision, reason string) {
	w.Helper()
	w.callCount++
	var response struct {
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
	}
	if output := w.sendCallEvent("PreToolUse", source); output != "" {
		w.must(json.Unmarshal([]byte(output), &response))
	}
	return response.HookSpecificOutput.PermissionDecision, response.HookSpecificOutput.PermissionDecisionReason
}

func (w *guardedWorkspace) sendCallEvent(name, source string) string {
	return w.sendEvent(args{
		"hook_event_name": name, "tool_name": "Bash", "tool_use_id": strconv.Itoa(w.callCount), "tool_input": args{"command": source},
	})
}

func readCommands(t *testing.T, name string) (commands []string) {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	treetest.Must(t, err)
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(line, "#") {
			commands = append(commands, strings.TrimSuffix(line, "\n"))
		}
	}
	return commands
}

func TestGuardStopsNoOrdinaryCommand(t *testing.T) {
	t.Parallel()
	w := newGuardedWorkspace(t)
	commands := readCommands(t, "ordinary.txt")
	if len(commands) < 300 {
		t.Fatalf("ordinary.txt has %d commands, expected at least 300", len(commands))
	}
	for _, source := range commands {
		if decision, reason := w.openCall(source); decision != "" {
			t.Errorf("%s: the decision is %q (%s), expected none", source, decision, reason)
		}
		w.sendCallEvent("PostToolUse", source)
	}
}

func TestDestructiveCommandIsUndoableOrStopped(t *testing.T) {
	t.Parallel()
	w := newGuardedWorkspace(t)
	path := filepath.Join(w.home, "Documents/x/keep")
	for _, source := range readCommands(t, "destructive.txt") {
		content := "the only copy, before " + source + "\n"
		w.must(os.RemoveAll(filepath.Join(w.home, "Documents")))
		treetest.Write(t, w.home, treetest.Tree{"Documents/x/keep": content})
		w.must(os.Truncate(path, unsavableSize))
		if decision, reason := w.openCall(source); decision != "ask" || !strings.Contains(reason, "Documents") || !strings.Contains(reason, "GiB") {
			t.Errorf("%s: with a large file the decision is %q (%s), expected a question with its path and size", source, decision, reason)
		}

		w.must(os.Truncate(path, int64(len(content))))
		w.sendEvent(args{"hook_event_name": "UserPromptSubmit", "prompt": source})
		if decision, reason := w.openCall(source); decision != "" {
			t.Errorf("%s: with a small file the decision is %q (%s), expected none", source, decision, reason)
		}
		w.runShell(source)
		w.sendCallEvent("PostToolUse", source)
		if actual, _ := os.ReadFile(path); string(actual) == content {
			t.Fatalf("%s did not destroy the file", source)
		}
		result := w.runCommand(w.newCommand("undo", "--turn", "last", "--all"))
		if actual, err := os.ReadFile(path); string(actual) != content {
			t.Errorf("%s: after the undo the file holds %q (%v), expected %q\n%+v", source, actual, err, content, result)
		}
	}
}

func TestGuardNamesWhatCannotBeSaved(t *testing.T) {
	t.Parallel()
	w := newGuardedWorkspace(t)
	for source, phrases := range map[string][]string{
		"rm -r data":                     {"data", "GiB"},
		"git clean -fdx":                 {"data", "GiB"},
		"rm -rf ~/.ssh":                  {".ssh", "credentials"},
		"echo x > ~/.aws/credentials":    {".aws", "credentials"},
		"rm -rf ~/state":                 {"state", "journal"},
		"sudo rm -rf ~":                  {"home"},
		"rsync -a --delete src/ data":    {"data"},
		"shred -u ~/Videos/film.mp4":     {"film.mp4", "5.0 GiB"},
		"git worktree remove -f ../home": {"home"},
	} {
		decision, reason := w.openCall(source)
		if decision != "ask" {
			t.Errorf("%s: the decision is %q, expected ask", source, decision)
		}
		w.expectOutput(reason, phrases...)
	}
}

func TestGuardCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	w := newGuardedWorkspace(t)
	treetest.Write(t, w.home, treetest.Tree{".config/undofs/config.toml": "guard = false\n"})
	if decision, reason := w.openCall("rm -r data"); decision != "" {
		t.Errorf("the decision is %q (%s), expected none", decision, reason)
	}
}

func TestGuardAsksIfTheJournalIsUnavailable(t *testing.T) {
	t.Parallel()
	w := newGuardedWorkspace(t)
	w.run("log") // waits for the prompt's scan
	w.must(os.RemoveAll(w.state))
	treetest.Write(t, w.state, treetest.Tree{"journal.db": "not a database"})
	for source, expected := range map[string]string{
		"rm -r src": "ask", "echo x > README.md": "ask",
		"echo x > new.txt": "", "echo x >> README.md": "", "mv src lib": "", "rm -rf node_modules": "", "npm test": "", "ls": "",
	} {
		if actual, reason := w.openCall(source); actual != expected {
			t.Errorf("%s: the decision is %q (%s), expected %q", source, actual, reason, expected)
		}
	}
}
