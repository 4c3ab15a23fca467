package systemtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"undofs/internal/testing/treetest"
)

// These need no shell, so they show on Windows what cmd/undofs's scripts show elsewhere.

// sendHookEvent sends one of Claude Code's events for an opaque command, and returns the response.
func (p *workspace) sendHookEvent(name string) string {
	p.Helper()
	return p.sendCommandEvent(name, "./tidy")
}

func (p *workspace) sendCommandEvent(name, shellCommand string) string {
	p.Helper()
	event, err := json.Marshal(args{
		"hook_event_name": name, "session_id": "s", "cwd": p.work, "prompt": "tidy up",
		"tool_name": "Bash", "tool_use_id": shellCommand, "tool_input": args{"command": shellCommand},
	})
	p.must(err)
	command := p.newCommand("hook", "--client", "claude-code")
	command.Stdin = bytes.NewReader(event)
	result := p.runCommand(command)
	if result.code != 0 {
		p.Fatalf("%s: %+v", name, result)
	}
	return result.stdout
}

func TestHooksMakeAPromptUndoable(t *testing.T) {
	before := treetest.Tree{"src": treetest.Directory, "src/a": "a\r\n", "b": "b"}
	p := newWorkspace(t, before)
	warnings := p.sendHookEvent("UserPromptSubmit") + p.sendHookEvent("PreToolUse")
	p.must(os.RemoveAll(p.path("src")))
	treetest.Write(t, p.work, treetest.Tree{"b": "changed", "c": "new"})
	warnings += p.sendHookEvent("PostToolUse")
	if warnings != "" {
		t.Error(warnings)
	}
	p.expectOutput(p.run("undo", "--turn", "last")+p.run("turns"), "tidy up")
	treetest.Equal(t, before, p.readTree())
}

// newLargeWorkspace has too many entries for a hook to wait for a scan that the agent does not need.
func newLargeWorkspace(t *testing.T) *workspace {
	files := treetest.Tree{".gitignore": "node_modules\n", "node_modules/a": "1", "a": "1", "b": "1"}
	for i := range 1100 {
		files[fmt.Sprint("src/", i)] = ""
	}
	return newWorkspace(t, files)
}

func TestDeferredHooksAreRecordedInOrder(t *testing.T) {
	p := newLargeWorkspace(t)
	warnings := p.sendHookEvent("UserPromptSubmit") + p.sendHookEvent("PreToolUse")
	treetest.Write(t, p.work, treetest.Tree{"a": "by the command"})
	p.must(os.RemoveAll(p.path("node_modules")))
	if warnings += p.sendHookEvent("PostToolUse"); warnings != "" {
		t.Errorf("warnings = %q, expected none before the closing scan", warnings)
	}
	p.expectOutput(p.sendHookEvent("Stop"), "node_modules")
	p.expectOutput(p.run("undo", "--turn", "last"), "-by the command")
}

func TestPromptAndReadOnlyHooksDoNotWaitForTheLock(t *testing.T) {
	p := newLargeWorkspace(t)
	p.run("checkpoint", "start")
	lock := flock.New(filepath.Join(p.state, "journal.lock"))
	p.must(lock.Lock())
	warnings := p.sendHookEvent("UserPromptSubmit") + p.sendCommandEvent("PreToolUse", "ls") + p.sendCommandEvent("PostToolUse", "ls")
	p.must(lock.Close())
	if warnings != "" {
		t.Errorf("warnings = %q, expected no lock timeout", warnings)
	}
	p.expectOutput(p.run("log", "--commands", "--json"), `"command":"ls"`, `"prompt":"tidy up"`)
}

func TestAHookWithABrokenJournalOnlyWarns(t *testing.T) {
	p := newWorkspace(t, nil)
	treetest.Write(t, p.state, treetest.Tree{"journal.db": "not a database"})
	p.expectOutput(p.sendHookEvent("PreToolUse"), "corrupt")
}

func TestInstallReplacesItsCopyWhileThatRuns(t *testing.T) {
	p := newWorkspace(t, nil)
	program, err := os.ReadFile(binary)
	p.must(err)
	packaged := filepath.Join(p.root, "node_modules", "undofs.exe")
	p.must(os.Mkdir(filepath.Dir(packaged), 0o755))
	data := filepath.Join(p.root, "data")
	from := func(path string, args ...string) *exec.Cmd {
		command := p.newCommand(args...)
		command.Path = path
		command.Env = append(command.Env, "XDG_DATA_HOME="+data)
		return command
	}
	for _, version := range []string{"1", "2", "3"} {
		upgraded := append(program, version...) //nolint:gocritic // each is used before the next is made
		p.must(os.WriteFile(packaged, upgraded, 0o755))
		result := p.runCommand(from(packaged, "install", "claude-code", "--yes"))
		copied, err := exec.LookPath(filepath.Join(data, "undofs", "bin", "undofs"))
		p.must(err)
		if now, _ := os.ReadFile(copied); result.code != 0 || !bytes.Equal(now, upgraded) {
			t.Fatalf("version %s is not installed: %+v", version, result)
		}
		settings, err := os.ReadFile(filepath.Join(p.root, "home", ".claude", "settings.json"))
		p.must(err)
		p.expectOutput(string(settings), filepath.ToSlash(copied))
		p.start(from(copied, p.work)).mustCall(writeCall("version", version))
	}
}
