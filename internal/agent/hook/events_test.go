package hook

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

// permissionWait is long enough to distinguish a change during a wait for permission from one during the command.
const permissionWait = 1200 * time.Millisecond

func TestAttribution(t *testing.T) {
	for name, c := range map[string]struct {
		run      func(f *fixture, one, two *agent)
		expected []string
	}{
		"a read-only command is never the author": {func(_ *fixture, one, two *agent) {
			reader := two.newShellCall("ls | head").open()
			writer := one.newShellCall("./codemod").open().run("echo > a")
			reader.close()
			writer.close()
		}, []string{"one/1: a"}},
		"an explicit command is the author of its targets only": {func(_ *fixture, one, _ *agent) {
			one.newShellCall("rm a").open().run("rm a; echo > b").close()
			one.sendStop()
		}, []string{"one/1: a", "outside: b"}},
		"a named path wins over an opaque command": {func(_ *fixture, one, two *agent) {
			explicit := two.newShellCall("rm a").open()
			one.newShellCall("./codemod").open().run("rm a; echo > b").close()
			explicit.close()
		}, []string{"two/2: a", "one/1: b"}},
		"two opaque commands are uncertain": {func(_ *fixture, one, two *agent) {
			other := two.newShellCall("./generate").open()
			one.newShellCall("./codemod").open().run("echo > a").close()
			other.close()
		}, []string{"one/1?two: a"}},
		"a check is the author of ignored files only": {func(_ *fixture, one, _ *agent) {
			one.newShellCall("npm test").open().run("echo > a; echo > test.log").close()
		}, []string{"one/1?: a", "one/1: test.log"}},
		"an opaque command wins over a check": {func(_ *fixture, one, two *agent) {
			check := two.newShellCall("go test ./...").open()
			opaque := one.newShellCall("./codemod").open().run("echo > a")
			check.close()
			opaque.close()
		}, []string{"one/1: a"}},
		"another server's tool is opaque": {func(_ *fixture, one, _ *agent) {
			one.newCall("mcp__serena__replace_symbol", nil).open().run("echo > a").close()
		}, []string{"one/1: a"}},
		"reading the log changes no attribution": {func(f *fixture, one, _ *agent) {
			call := one.newShellCall("./codemod").open().run("echo > a")
			f.expectLog("one/1?: a")
			call.run("echo > b").close()
		}, []string{"one/1: a", "one/1: b"}},
		"an edit at a permission prompt is outside, even if the log is read": {func(f *fixture, one, _ *agent) {
			call := one.newShellCall("./codemod").open()
			f.runShell("echo > a")
			f.readLog()
			time.Sleep(permissionWait)
			call.run("echo > b").closeWith(fields{"duration_ms": 1})
		}, []string{"outside: a", "one/1: b"}},
		"a call that waited for permission was no rival": {func(_ *fixture, one, two *agent) {
			waiting := two.newShellCall("./deploy").open()
			one.newShellCall("./codemod").open().run("echo > a").close()
			time.Sleep(permissionWait)
			waiting.run("echo > b").closeWith(fields{"duration_ms": 1})
		}, []string{"one/1: a", "two/2: b"}},
		"a denied call was no rival, and is the author of nothing": {func(f *fixture, one, two *agent) {
			two.sendSilent("PermissionRequest", two.newShellCall("./deploy").open().members)
			one.newShellCall("./codemod").open().run("echo > a").close()
			f.runShell("echo > b")
			two.sendStop()
		}, []string{"one/1: a", "outside: b"}},
		"a failed call does not take its retry's work": {func(_ *fixture, one, _ *agent) {
			one.newWriteCall("a").open()
			one.newShellCall("./codemod").open().run("echo > a").close()
			one.sendStop()
		}, []string{"one/1: a"}},
		"a formatter's change belongs to the edit": {func(f *fixture, one, _ *agent) {
			one.newWriteCall("a").open().run("echo 2 > a").close()
			f.runShell("echo formatted > a; echo > b")
			one.sendStop()
		}, []string{"one/1: a", "outside: b", "one/1: a"}},
		"the grace period ends with the next event": {func(f *fixture, one, _ *agent) {
			one.newWriteCall("a").open().run("echo 2 > a").close()
			one.runCommand("ls")
			f.runShell("echo mine > a")
			one.sendStop()
		}, []string{"one/1: a", "outside: a"}},
		"the grace period does not end with another session's event": {func(f *fixture, one, two *agent) {
			one.newWriteCall("a").open().run("echo 2 > a").close()
			other := two.newShellCall("./generate").open()
			f.runShell("echo formatted > a")
			other.close()
		}, []string{"one/1: a", "one/1: a"}},
		"the grace period ends after 10 seconds": {func(f *fixture, one, _ *agent) {
			one.newWriteCall("a").open().run("echo 2 > a").close()
			f.clockOffset.Add(int64(11 * time.Second))
			f.runShell("echo mine > a")
			one.sendStop()
		}, []string{"one/1: a", "outside: a"}},
		"a subagent's calls outlive Stop and the next prompt": {func(_ *fixture, one, _ *agent) {
			subagent := one.startSubagent()
			call := subagent.newShellCall("./job").open().run("echo > a")
			one.sendStop()
			one.sendPrompt()
			call.run("echo > b").close()
			subagent.runCommand("touch c")
		}, []string{"one/1: a", "one/1: b", "one/1: c"}},
		"a subagent's calls end when it stops": {func(f *fixture, one, _ *agent) {
			subagent := one.startSubagent()
			subagent.newShellCall("./job").open().run("echo > a")
			subagent.sendSilent("SubagentStop", nil)
			f.runShell("echo > b")
			one.sendStop()
		}, []string{"one/1?: a", "outside: b"}},
		"an interruption ends a call": {func(f *fixture, one, _ *agent) {
			one.newShellCall("./codemod").open().run("echo > a")
			one.sendSilent("Interrupt", nil)
			f.runShell("echo > b")
			one.sendPrompt()
		}, []string{"one/1: a", "outside: b"}},
		"a closing event without an opening one records for its turn": {func(_ *fixture, one, _ *agent) {
			one.newShellCall("./codemod").run("echo > a").close()
			one.newWriteCall("b").run("echo > b").close()
		}, []string{"one/1: a", "one/1: b"}},
		"without its opening event, an explicit command may have had other targets": {func(_ *fixture, one, _ *agent) {
			one.newShellCall("rm a b*").run("rm a b*").close()
		}, []string{"one/1?: b", "one/1: a"}},
		"a duplicate closing event is ignored": {func(f *fixture, one, _ *agent) {
			call := one.newShellCall("./codemod").open().run("echo > a")
			call.close()
			f.runShell("echo > b")
			call.close()
			one.sendStop()
		}, []string{"one/1: a", "outside: b"}},
		"a foreground command wins over a background one, except in its output": {func(f *fixture, one, two *agent) {
			two.newShellCall("npm run dev > named.txt").open().moveToBackground()
			f.runShell("echo 1 >> output.txt")
			one.newShellCall("./codemod").open().run("echo > a; echo 2 | tee -a named.txt output.txt dev.log").close()
		}, []string{"two/2?: output.txt", "two/2: named.txt", "one/1?two: dev.log output.txt", "one/1: a"}},
		"an expired call is the author of nothing": {func(f *fixture, one, two *agent) {
			two.newShellCall("./hang").open()
			f.clockOffset.Add(int64(2 * time.Hour))
			f.runShell("echo > b")
			one.newShellCall("./codemod").open().run("echo > a").close()
		}, []string{"outside: b", "one/1: a"}},
		"a nested work tree is a tree of its own": {func(f *fixture, one, two *agent) {
			one.newShellCall("./setup").open().close()
			f.runShell("git worktree add -q worktrees/x")
			two.cwd = filepath.Join(f.root, "worktrees/x")
			one.sendStop()
			outer, inner := one.newShellCall("./build").open(), two.newShellCall("./codemod").open()
			f.runShell("echo > a; echo > worktrees/x/b")
			outer.close()
			inner.close()
		}, []string{"outside: worktrees worktrees/x worktrees/x/.git worktrees/x/.gitignore worktrees/x/a worktrees/x/b",
			"two/2: worktrees/x/b", "one/1: a"}},
		"the removal of dependencies is the call's, though they are not saved": {func(f *fixture, one, _ *agent) {
			f.runShell("mkdir node_modules; touch node_modules/a")
			call := one.newShellCall("rm -r node_modules").open().run("rm -r node_modules")
			if reply := call.send("PostToolUse", call.members); !strings.Contains(reply, "cannot be restored") {
				f.Errorf("reply = %q, expected a warning that node_modules cannot be restored", reply)
			}
		}, []string{"one/1: node_modules"}},
		"a database and its WAL have one author": {func(_ *fixture, one, _ *agent) {
			one.newShellCall("./migrate > db-wal").open().run("echo > db; echo > db-wal").close()
		}, []string{"one/1: db db-wal"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, treetest.Tree{"a": "1\n", "b": "1\n"})
			c.run(f, f.newAgent("one").sendPrompt(), f.newAgent("two").sendPrompt())
			f.expectLog(c.expected...)
		})
	}
}

func TestCommandsWithoutChangesAreRecorded(t *testing.T) {
	f := newFixture(t, nil)
	one := f.newAgent("one").sendPrompt()
	one.runCommand("ls")
	one.runCommand("touch a")
	call := one.newShellCall("./deploy").open()
	call.close()
	call.close()
	one.sendSilent("PermissionRequest", one.newShellCall("./denied").open().members)
	one.newShellCall("./unclosed").open()
	one.sendStop()
	var actual []string
	for change, err := range f.journal.Changes(f.Context(), types.Query{Scope: f.getScope(), IncludeCommands: true}) {
		if treetest.Must(t, err); change.ID == 0 {
			actual = append(actual, change.Command)
		}
	}
	if actual, expected := strings.Join(actual, " "), "./unclosed ./deploy ls"; actual != expected {
		t.Errorf("commands = %q, expected %q", actual, expected)
	}
}

func TestUndoOfLastTurnAfterClientRewind(t *testing.T) {
	f := newFixture(t, treetest.Tree{"a": "good\n", "b": "good\n"})
	one := f.newAgent("one")
	one.sendPrompt().runCommand("echo first > a")
	one.sendPrompt().runCommand("echo second | tee a b")
	one.sendStop()
	f.runShell("echo good > a")
	_, _, err := f.undoLastTurn()
	if actual, expected := f.readFile("a")+f.readFile("b"), "good\ngood\n"; actual != expected || err != nil {
		t.Errorf("files = %q, error = %v, expected %q and none", actual, err, expected)
	}
}

func TestClosingHookReportsVanishedJournal(t *testing.T) {
	f := newFixture(t, treetest.Tree{"a": "1\n"})
	call := f.newAgent("one").sendPrompt().newShellCall("./cleanup").open().run("rm a")
	treetest.Must(t, os.RemoveAll(f.stateDir))
	if reply := call.send("PostToolUse", call.members); !strings.Contains(reply, "cannot be undone") {
		t.Errorf("reply = %q, expected a warning that the call cannot be undone", reply)
	}
}

func TestOverlongPathIsRefused(t *testing.T) {
	f := newFixture(t, nil)
	path := f.root + strings.Repeat("/a", 50_000)
	for _, members := range []fields{f.newAgent("one").newCall("Write", fields{"file_path": path}).members, {"cwd": path, "tool_name": "Bash"}} {
		if reply := f.newAgent("one").send("PreToolUse", members); !strings.Contains(reply, "the limit is") || len(reply) > 300 {
			t.Errorf("reply = %.400q, expected a short warning with the limit", reply)
		}
	}
}

func TestEightConcurrentAgents(t *testing.T) {
	for name, isNested := range map[string]bool{"explicit commands in one tree": false, "opaque commands in nested work trees": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, treetest.Tree{"src/README": "1\n"})
			var agents []*agent
			for _, session := range strings.Split("abcdefgh", "") {
				a := f.newAgent(session)
				if agents = append(agents, a); isNested {
					f.runShell("git worktree add -q worktrees/" + session)
					a.cwd = filepath.Join(f.root, "worktrees", session)
				}
			}
			var group sync.WaitGroup
			for _, a := range agents {
				group.Go(func() {
					a.sendPrompt()
					for _, number := range strings.Split("123456", "") {
						script := "mkdir -p src && echo 1 > src/" + a.session + number
						a.newShellCall(map[bool]string{false: script, true: "./generate"}[isNested]).open().run(script).close()
					}
					a.sendStop()
				})
			}
			group.Wait()
			fileCount := 0
			for _, change := range f.readLog() {
				for _, file := range change.Files {
					fileCount++
					if expected := filepath.Base(file.Path)[:1]; change.Session != expected || change.Uncertain {
						t.Errorf("%s: session = %q, uncertain = %v, expected %q and certain", file.Path, change.Session, change.Uncertain, expected)
					}
				}
			}
			if fileCount != 48 {
				t.Errorf("the log has %d files, expected 48", fileCount)
			}
		})
	}
}
