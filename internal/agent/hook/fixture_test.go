package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// fixture is a git work tree with a journal. Its agents send Claude Code's events to handlers in this process.
type fixture struct {
	*testing.T
	root, stateDir string
	journal        *journal.Journal
	// clockOffset is added to the journal's clock.
	clockOffset atomic.Int64
	lastID      atomic.Int64
	// openDelay is how long opening the journal takes.
	openDelay time.Duration
}

// fields are the members of an event.
type fields map[string]any

func newFixture(t *testing.T, files treetest.Tree) *fixture {
	gittest.Home(t)
	t.Setenv("UNDOFS_SESSION", "")
	base := fsops.Canonical(t.TempDir())
	f := &fixture{T: t, root: filepath.Join(base, "project"), stateDir: filepath.Join(base, "state")}
	t.Setenv("CLAUDE_PROJECT_DIR", f.root)
	treetest.Must(t, os.Mkdir(f.root, 0o755))
	treetest.Write(t, f.root, files)
	f.runShell("printf '*.log\\nnode_modules\\nworktrees/\\n' > .gitignore; git init -q --template= -b main .; git add -A; git commit -qm first")
	var err error
	f.journal, err = f.openJournal()
	treetest.Must(t, err)
	t.Cleanup(f.journal.Close)
	return f
}

func (f *fixture) openJournal() (*journal.Journal, error) {
	time.Sleep(f.openDelay)
	return journal.Open(f.stateDir, journal.Options{Now: func() time.Time { return time.Now().Add(time.Duration(f.clockOffset.Load())) }})
}

// runShell runs a script in the work tree, unseen by any hook.
func (f *fixture) runShell(script string) { gittest.Sh(f.T, f.root, script) }

func (f *fixture) readFile(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.root, name))
	return string(data)
}

func (f *fixture) getScope() types.Scope {
	boundary, err := f.journal.Boundary(fsops.Rules{Everywhere: true})
	treetest.Must(f, err)
	return types.Scope{Boundary: boundary}
}

// readLog catches up as `undofs log` does, and returns the changes, oldest first.
func (f *fixture) readLog() []*types.Change {
	_, err := f.journal.CatchUp(f.Context(), f.getScope())
	treetest.Must(f, err)
	changes, err := f.journal.History(f.Context(), types.Query{Scope: f.getScope()})
	treetest.Must(f, err)
	slices.Reverse(changes)
	return changes
}

// expectLog compares each change with "session/turn: paths". An uncertain session is followed by "?" and by its rival.
func (f *fixture) expectLog(expected ...string) {
	f.Helper()
	var actual []string
	for _, change := range f.readLog() {
		line := change.Session
		if change.Turn != 0 {
			line += fmt.Sprint("/", change.Turn)
		}
		if change.Uncertain {
			line += "?" + change.Overlapped
		}
		line += ":"
		for _, file := range change.Files {
			line += " " + filepath.ToSlash(fsops.Relative(file.Path, f.root))
		}
		actual = append(actual, line)
	}
	if !slices.Equal(actual, expected) {
		f.Fatalf("log = %q, expected %q", actual, expected)
	}
}

// undoLastTurn does what `undofs undo --turn last` does in the work tree. It returns the turn, and the paths that it skipped.
func (f *fixture) undoLastTurn() (turn uint64, skipped []types.Skipped, err error) {
	f.readLog()
	scope, err := f.journal.Select(f.Context(), types.Selector{Boundary: f.getScope().Boundary, Dir: f.root, Turns: []string{types.Last}})
	if err != nil {
		return 0, nil, err
	}
	turn = scope.Turns.Single()
	undone, err := f.journal.Undo(f.Context(), journal.Origin{Session: "person"}, journal.Undo{Scope: scope, All: true})
	if allSkipped, ok := errors.AsType[*types.AllSkippedError](err); ok {
		return turn, allSkipped.Skipped, nil
	}
	if errors.Is(err, types.ErrNothingToUndo) { // for example, the turn only made a commit
		return turn, nil, nil
	}
	if err != nil {
		return turn, nil, err
	}
	return turn, undone.Skipped, nil
}

// agent is a session's main agent, or one of its subagents.
type agent struct {
	f                      *fixture
	session, subagent, cwd string
	promptID               *string
}

func (f *fixture) newAgent(session string) *agent {
	return &agent{f: f, session: session, cwd: f.root, promptID: new("")}
}

// send handles an event, and returns the reply.
func (a *agent) send(name string, members fields) (reply string) {
	input := fields{"hook_event_name": name, "session_id": a.session, "agent_id": a.subagent, "cwd": a.cwd, "prompt_id": *a.promptID}
	maps.Copy(input, members)
	encoded, err := json.Marshal(input)
	treetest.Must(a.f, err)
	h := &handler{receivedAt: time.Now(), OpenJournal: a.f.openJournal, RunRetention: func(context.Context) string { return "" }}
	h.IsGuardEnabled = func() bool { return true }
	h.send = func(text string) error {
		reply = text
		return nil
	}
	h.event, err = clients.Read(strings.NewReader(string(encoded)), nil)
	treetest.Must(a.f, err)
	h.handleEvent(a.f.Context())
	treetest.Must(a.f, h.finish())
	return reply
}

// sendSilent handles an event whose reply must show nothing to the person. It may have a note for the model.
func (a *agent) sendSilent(name string, members fields) {
	if reply := a.send(name, members); strings.Contains(reply, "systemMessage") || strings.Contains(reply, "permissionDecision") {
		a.f.Errorf("reply to %s %v = %q, expected no warning or decision", name, members, reply)
	}
}

func (a *agent) sendPrompt() *agent {
	*a.promptID = fmt.Sprint("prompt-", a.f.lastID.Add(1))
	a.sendSilent("UserPromptSubmit", fields{"prompt": *a.promptID})
	return a
}

func (a *agent) sendStop() { a.sendSilent("Stop", nil) }

func (a *agent) startSubagent() *agent {
	subagent := *a
	subagent.subagent = fmt.Sprint("agent-", a.f.lastID.Add(1))
	subagent.sendSilent("SubagentStart", nil)
	return &subagent
}

// call has the members that all events of one tool call share.
type call struct {
	*agent
	members fields
}

func (a *agent) newCall(tool string, input fields) *call {
	return &call{a, fields{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call-", a.f.lastID.Add(1))}}
}

func (a *agent) newShellCall(command string) *call {
	return a.newCall("Bash", fields{"command": command})
}

func (a *agent) newWriteCall(name string) *call {
	return a.newCall("Write", fields{"file_path": filepath.Join(a.cwd, name)})
}

func (c *call) open() *call {
	c.sendSilent("PreToolUse", c.members)
	return c
}

// run runs what the call does, which for an opaque command differs from its text.
func (c *call) run(script string) *call {
	gittest.Sh(c.f.T, c.cwd, script)
	return c
}

func (c *call) close() { c.closeWith(nil) }

func (c *call) closeWith(members fields) {
	maps.Copy(c.members, members)
	c.sendSilent("PostToolUse", c.members)
}

func (c *call) moveToBackground() {
	c.closeWith(fields{"tool_response": fields{"backgroundTaskId": "1"}})
}

// runCommand runs a command between its two events.
func (a *agent) runCommand(command string) { a.newShellCall(command).open().run(command).close() }
