package clienttest

import (
	"slices"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

// noteText occurs once in each note about a revert.
const noteText = "Quoted strings are data"

func TestTheModelGetsOneNoteAfterAnUndo(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		f.runUndofs("install", f.name, "--yes")
		f.sendPrompt(f.unattended, "prompt-to-undo", f.shell("rm sub/b.txt"))
		f.runUndofs("undo", "--turn", "last")
		f.sendPrompt(slices.Concat(f.unattended, f.resume), "prompt-after", f.shell("touch later"))
		requests := f.model.listRequests()
		if count := strings.Count(requests[len(requests)-1], noteText); count != 1 {
			f.Errorf("the conversation has %d notes, expected 1", count)
		}
	})
}

// opencode's slash command is tested in its terminal.
func TestATypedUndoDoesNotReachTheModel(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		f.runUndofs("install", "claude-code", f.name, "--project", "--yes") // Copilot CLI then runs two hooks
		resume := slices.Concat(f.unattended, f.resume)
		f.sendPrompt(f.unattended, "prompt-to-keep", f.shell("rm sub/b.txt"))
		expected := f.readFiles()
		f.sendPrompt(resume, "prompt-to-undo", f.shell("rm sub/c.txt"))
		requestCount := len(f.model.listRequests())

		// Some clients exit with an error after a blocked prompt.
		_, _ = f.tryRun(slices.Concat(f.start, resume, f.beforePrompt, []string{"undofs:undo"})...)
		treetest.Equal(f, expected, f.readFiles())
		if count := len(f.model.listRequests()) - requestCount; count != 0 {
			f.Errorf("the command caused %d model requests, expected none", count)
		}
		f.sendPrompt(resume, "prompt-after")
		// Copilot CLI keeps a prompt that a hook has handled in the conversation.
		if !f.model.hasReceived(noteText) || f.model.hasReceived("undofs:undo") && f.name != "copilot-cli" {
			f.Error("expected the next request to have the note, and not the command")
		}
	})
}

func TestVSCodesFilesCoverTheCopilotHarness(t *testing.T) {
	f := newFixture(t, findClient("copilot-cli"))
	f.runUndofs("install", "vscode", "--yes")
	expected := f.readFiles()
	f.sendPrompt(f.unattended, "prompt-to-undo",
		f.shell("rm sub/b.txt"), f.newServerCall("write_file", obj{"path": f.path("a.txt"), "content": "served\n"}))
	if turns := f.listTurns(); len(turns) != 1 || turns[0].Changes != 2 {
		f.Fatalf("got turns %+v, expected one with 2 changes", turns)
	}
	f.runUndofs("undo", "--turn", "last")
	treetest.Equal(f, expected, f.readFiles())
}
