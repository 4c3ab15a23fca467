package clienttest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestAPromptIsUndoneInTheConversation(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		f.runUndofs("install", f.name, "--yes")
		f.sendPrompt(f.unattended, "prompt-to-keep", f.write(f.path("kept.txt"), "kept\n"))
		kept := f.readFiles()

		calls := []call{
			f.write(f.path("new.txt"), "new\n"), f.shell("rm sub/b.txt; touch junk"),
			f.newServerCall("write_file", obj{"path": f.path("a.txt"), "content": "served\n"}),
		}
		changes := len(calls)
		if f.delegate != nil {
			f.model.addScript("prompt-for-subagent", f.shell("rm sub/c.txt"))
			calls = append(calls, f.delegate("prompt-for-subagent"))
			changes++
		}
		resume := slices.Concat(f.unattended, f.resume)
		f.sendPrompt(resume, "prompt-to-undo", calls...)
		turns := f.listTurns()
		if len(turns) != 2 || !slices.Equal(turns, []turn{
			{turns[0].Session, f.name, "prompt-to-undo", changes}, {turns[0].Session, f.name, "prompt-to-keep", 1},
		}) {
			f.Fatalf("unexpected turns: %+v\n%s", turns, f.runUndofs("log"))
		}

		f.sendPrompt(resume, "prompt-that-undoes", f.newServerCall("undo", obj{"turn": "last"}))
		treetest.Equal(f, kept, f.readFiles())
		if report := f.runUndofs("doctor", f.name); !strings.Contains(report, "set up, last heard from") {
			f.Error(report)
		}
	})
}

// With both Claude Code's and its own in a project, Copilot CLI runs two hooks for each event.
func TestProjectConfiguration(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		f.runUndofs("install", "claude-code", f.name, "--project", "--yes")
		before := f.readFiles()
		f.sendPrompt(f.unattended, "prompt-to-undo",
			f.shell("rm sub/b.txt"), f.newServerCall("write_file", obj{"path": f.path("a.txt"), "content": "served\n"}))
		turns := f.listTurns()
		if len(turns) != 1 || turns[0] != (turn{turns[0].Session, f.name, "prompt-to-undo", 2}) {
			f.Fatalf("unexpected turns: %+v\n%s", turns, f.runUndofs("log"))
		}
		f.runUndofs("undo", "--turn", "last")
		treetest.Equal(f, before, f.readFiles())
	})
}

// The server process survives /clear, with the old session in its environment.
func TestUndoAfterClearLeavesTheOldConversation(t *testing.T) {
	f := newFixture(t, clients[0])
	f.runUndofs("install", f.name, "--yes")
	f.model.addScript("prompt-before", f.newServerCall("write_file", obj{"path": f.path("kept.txt"), "content": "kept\n"}))
	f.model.addScript("prompt-after", f.write(f.path("new.txt"), "new\n"), f.newServerCall("undo", obj{}))
	expected := f.readFiles()
	expected["kept.txt"] = "kept\n"
	for _, prompt := range []string{"prompt-before", "/clear", "prompt-after"} {
		f.stdin += encode(obj{"type": "user", "message": obj{"role": "user", "content": prompt}}) + "\n"
	}
	f.run(slices.Concat(f.start, f.unattended, []string{"--verbose", "--input-format=stream-json", "--output-format=stream-json"})...)
	f.stdin = ""
	treetest.Equal(f, expected, f.readFiles())
	if turns := f.listTurns(); len(turns) != 2 || turns[0].Session == turns[1].Session {
		f.Errorf("unexpected turns: %+v", turns)
	}
}

func TestABrokenJournalBlocksNoCall(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		f.runUndofs("install", f.name, "--yes")
		state := filepath.Join(filepath.Dir(f.project), stateName)
		treetest.Must(f, os.RemoveAll(state))
		treetest.Must(f, os.WriteFile(state, nil, 0o600))
		f.sendPrompt(f.unattended, "prompt-to-work", f.write(f.path("new.txt"), "new\n"), f.shell("echo junk > junk"))
		if files := f.readFiles(); files["new.txt"] != "new\n" || files["junk"] != "junk\n" {
			f.Errorf("got files %v, expected new.txt and junk", files)
		}
	})
}
