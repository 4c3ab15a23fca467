package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

// runTurn records a prompt of the server's session, with one shell command whose effect is fn.
func (h *harness) runTurn(command string, fn func()) {
	h.t.Helper()
	ctx, agent := h.t.Context(), types.Agent{Session: "test", Client: "test"}
	call := types.Capture{Tool: "Bash", Command: command, Call: command, Project: h.root, Cwd: h.root}
	_, err := h.journal.BeginTurn(ctx, agent, types.Prompt{Text: "run " + command, Project: h.root, Cwd: h.root})
	treetest.Must(h.t, err)
	call.Agent = &agent
	_, err = h.journal.BeginCapture(ctx, call)
	treetest.Must(h.t, err)
	fn()
	_, err = h.journal.EndCapture(ctx, call, types.CallResult{})
	treetest.Must(h.t, err)
	_, err = h.journal.EndTurn(ctx, agent, h.root, h.root)
	treetest.Must(h.t, err)
}

func TestToolsSelectTurns(t *testing.T) {
	h := startServer(t, tree{"1": "old", "2": "old", "3": "old"})
	for _, name := range []string{"1", "2", "3"} {
		h.runTurn("generate "+name, func() { treetest.Write(t, h.root, tree{name: "changed"}) })
	}
	for _, c := range []struct {
		tool      string
		arguments args
		expected  string
	}{
		{"undo", args{"turn": "2..3"}, "changed old old"},
		{"redo", args{"turn": "2..3"}, "changed changed changed"},
		{"undo", args{"turn": 1}, "old changed changed"},
		{"undo", args{"turn": "last"}, "old changed old"},
		{"redo", args{"turn": 1}, "changed changed old"},
		{"undo", args{"to": "turn:2"}, "changed old old"},
	} {
		h.mustCall(c.tool, c.arguments)
		files := h.readTree()
		assertEqual(t, fmt.Sprint(files["1"], " ", files["2"], " ", files["3"]), c.expected)
	}
	assertContains(t, h.callForText("history", args{"turn": "1,3"}), `command "generate 3"`)
	h.expectError("undo", args{"turn": "3..2"}, "Invalid arguments")
}

func TestHistoryListsCommandsThatChangedNothing(t *testing.T) {
	h := startServer(t, tree{"a": "1"})
	h.runTurn("deploy", func() {})
	h.runTurn("publish", func() {})
	assertEqual(t, h.callForText("history", args{}), "No changes recorded.")
	reply := h.mustCall("history", args{"commands": true, "limit": 1})
	assertContains(t, reply.Text, `command "publish"`)
	assertContains(t, reply.Structured.Notice, "raise limit")
}

func TestUndoRestoresARemovedRepository(t *testing.T) {
	gittest.Home(t)
	h := startServer(t, tree{"a": "1"})
	gittest.Sh(t, h.root, "git init -q && git add a && git commit -qm first")
	h.runTurn("cleanup", func() { treetest.Must(t, os.RemoveAll(filepath.Join(h.root, ".git"))) })
	h.mustCall("undo", args{"turn": "last"})
	assertContains(t, gittest.Sh(t, h.root, "git fsck && git log"), "first")
}
