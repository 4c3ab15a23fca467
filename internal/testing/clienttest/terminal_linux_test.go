package clienttest

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

// terminal is a client's interactive interface, in a tmux server of its own.
type terminal struct {
	*fixture
	socket string
}

func (f *fixture) startTerminal(command ...string) terminal {
	t := terminal{f, filepath.Join(filepath.Dir(f.project), "tmux")}
	t.runTmux(append([]string{"new-session", "-d", "-x", "100", "-y", "50"}, command...)...)
	f.Cleanup(func() {
		f.Log("\n" + t.readScreen())
		t.runTmux("kill-server")
		time.Sleep(2 * time.Second) // the client and its last hook write to the directories that the test removes next
	})
	return t
}

func (t terminal) runTmux(args ...string) string {
	process := exec.Command("tmux", append([]string{"-S", t.socket}, args...)...)
	process.Dir, process.Env = t.project, t.env
	output, _ := process.CombinedOutput() // an error shows as an unexpected screen
	return string(output)
}

func (t terminal) readScreen() string { return strings.TrimSpace(t.runTmux("capture-pane", "-p")) }

func (t terminal) waitUntil(description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(120 * time.Second); !condition(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for " + description)
		}
	}
}

func (t terminal) waitForText(pattern string) {
	t.Helper()
	t.waitUntil(pattern, func() bool { return regexp.MustCompile(pattern).MatchString(t.readScreen()) })
}

// pressKeys pauses before each key, because clients treat a burst of input as a paste.
func (t terminal) pressKeys(keys ...string) {
	for _, key := range keys {
		time.Sleep(time.Second)
		t.runTmux("send-keys", key)
	}
}

// submit types text, and presses Enter once the client has displayed it.
func (t terminal) submit(text string) {
	t.Helper()
	t.pressKeys(text)
	t.waitForText(regexp.QuoteMeta(text))
	time.Sleep(2 * time.Second)
	t.pressKeys("Enter")
}

// runTurn types a prompt, and waits until the model has received the results of calls and the client has stopped.
func (t terminal) runTurn(prompt string, calls ...call) {
	t.Helper()
	t.model.addScript(prompt, calls...)
	t.submit(prompt)
	t.waitForText(`(?s)` + prompt + `.*Done\.`)
}

func startClaudeTerminal(t *testing.T) terminal {
	f := newFixture(t, findClient("claude-code"))
	treetest.Write(t, f.home, treetest.Tree{".claude.json": encode(obj{
		"hasCompletedOnboarding": true, "customApiKeyResponses": obj{"approved": []string{"made-up"}},
		"projects": obj{f.project: obj{"hasTrustDialogAccepted": true}},
	})})
	f.env = append(f.env, "UNDOFS_STATE_DIR=") // the default, in the scratch home
	f.runUndofs("install", f.name, "--yes")
	terminal := f.startTerminal("claude", "--permission-mode", "default", "--allowedTools=Write,Bash")
	terminal.waitForText(`for shortcuts`)
	return terminal
}

func TestClaudeSlashCommandRewindsFilesAndConversation(t *testing.T) {
	claude := startClaudeTerminal(t)
	original := claude.readFiles()
	claude.runTurn("add a changelog", claude.write(claude.path("CHANGELOG.md"), "# Changes\n"))
	expected := claude.readFiles()
	claude.runTurn("clean up the old files", claude.shell("rm -r sub a.txt"))
	t.Log("\n" + claude.readScreen())

	claude.pressKeys("/undofs undo", "Enter")
	claude.waitForText("(?s)rewound the conversation.*Recorded as change|not rewound")
	t.Log("\n" + claude.readScreen())
	treetest.Equal(t, expected, claude.readFiles())

	claude.pressKeys("C-u")
	claude.runTurn("what is next")
	requests := claude.model.listRequests()
	if last := requests[len(requests)-1]; !strings.Contains(last, "add a changelog") || strings.Contains(last, "clean up the old") {
		t.Error("expected the conversation to have the first prompt, and not the undone one")
	}
	if claude.model.hasReceived("Recorded as change") {
		t.Error("the model received the command's output")
	}

	// Undoing the first prompt clears the conversation, and redo still finds it.
	claude.pressKeys("/undofs undo", "Enter")
	claude.waitUntil("an empty conversation", func() bool { return !strings.Contains(claude.readScreen(), "what is next") })
	treetest.Equal(t, original, claude.readFiles())
	claude.pressKeys("C-u", "/undofs redo", "Enter")
	claude.waitUntil("the redo", func() bool { return claude.readFiles()["CHANGELOG.md"] != "" })
}

func TestClaudeRewindOffersToRevertShellCommands(t *testing.T) {
	claude := startClaudeTerminal(t)
	claude.runTurn("add a changelog", claude.write(claude.path("CHANGELOG.md"), "# Changes\n"))
	expected := claude.readFiles()
	claude.runTurn("clean up the old files", claude.write(claude.path("a.txt"), "new\n"), claude.write(claude.path("new.txt"), "new\n"),
		claude.shell("rm -r sub"))

	claude.pressKeys("/rewind", "Enter", "Up", "Enter")
	claude.waitForText("Restore code and conversation")
	claude.pressKeys("Enter")
	claude.waitForText("Revert the files")
	t.Log("\n" + claude.readScreen())
	claude.pressKeys("Enter")
	claude.waitForText("Recorded as change")
	treetest.Equal(t, expected, claude.readFiles())
}

func TestClaudeRewindThatRestoresEverythingMakesNoOffer(t *testing.T) {
	claude := startClaudeTerminal(t)
	claude.runTurn("add a changelog", claude.write(claude.path("CHANGELOG.md"), "# Changes\n"))
	claude.runTurn("add some notes", claude.write(claude.path("notes.txt"), "notes\n"))
	claude.pressKeys("/rewind", "Enter", "Up", "Enter")
	claude.waitForText("Restore code and conversation")
	claude.pressKeys("Enter")
	claude.waitUntil("the mod's scan", func() bool { return strings.Contains(claude.runUndofs("log", "--json"), `"outside":true`) })
	time.Sleep(5 * time.Second)
	if strings.Contains(claude.readScreen(), "Revert the files") {
		t.Error("the mod offered to revert files that are restored")
	}
}

func TestOpencodeSlashCommand(t *testing.T) {
	for _, name := range []string{"opencode1", "opencode2"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, findClient(name))
			f.env = append(f.env, "UNDOFS_STATE_DIR=") // keeps the output short
			f.runUndofs("install", f.name, "--yes")
			expected := f.readFiles()
			opencode := f.startTerminal(append([]string{f.start[0]}, f.start[2:]...)...) // without "run"
			opencode.waitForText("(?s)Ask anything.*Sonnet.*1 MCP")
			opencode.runTurn("clean up the old files", f.shell("rm -r sub"))
			opencode.submit("/undofs undo")
			opencode.waitForText("Undid change")
			treetest.Equal(t, expected, f.readFiles())
			opencode.runTurn("what is next")
			if !f.model.hasReceived(noteText) || f.model.hasReceived("Recorded as change") {
				t.Error("expected the next request to have the note, and not the command's output")
			}
		})
	}
}
