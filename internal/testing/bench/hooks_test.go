package bench

import (
	"encoding/json"
	"maps"
	"os"
	"strconv"
	"testing"
	"time"
)

// callInterval is the pause before each call, as a model's response would cause.
const callInterval = time.Second

var withoutGitConfig = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}

// hookAgent sends Claude Code's hook events.
type hookAgent struct {
	workspace
	binary, session string
	turnCount       int
	callCount       int
}

func (a *hookAgent) sendEvent(name string, fields args) time.Duration {
	event := args{"hook_event_name": name, "session_id": a.session, "cwd": a.dir, "prompt_id": strconv.Itoa(a.turnCount)}
	maps.Copy(event, fields)
	result := a.run(string(mustGet(json.Marshal(event))), a.binary, "hook", "--client", "claude-code")
	expect(result.text == "", "the %s hook replied %s", name, result.text)
	return result.elapsed
}

func (a *hookAgent) sendPrompt(text string) time.Duration {
	a.turnCount++
	return a.sendEvent("UserPromptSubmit", args{"prompt": text})
}

// runCall returns the time of the two hooks around fn, which stands for command.
func (a *hookAgent) runCall(command string, fn func()) time.Duration {
	a.callCount++
	call := args{"tool_name": "Bash", "tool_use_id": strconv.Itoa(a.callCount), "tool_input": args{"command": command}}
	elapsed := a.sendEvent("PreToolUse", call)
	fn()
	return elapsed + a.sendEvent("PostToolUse", call)
}

// makeRepository commits the workspace, and adds what real projects ignore: dependencies, and a little data.
func (w workspace) makeRepository() {
	w.writeFile(".gitignore", "node_modules/\n/scratch/\n*.log\n")
	w.env = withoutGitConfig
	w.run("", "sh", "-ec", "git init -q; git add -A; git -c user.name=a -c user.email=a@example.invalid -c gc.auto=0 commit -qm first; git gc -q")
	w.populate("node_modules", 3000, 20, 200)
	w.populate("scratch", 100, 50, 4*kiB)
	w.syncDisk()
}

// startShadowGit creates a repository outside the tree, with git's file-system monitor, as an agent's checkpoints do.
// The returned function snapshots the tree.
func startShadowGit(w workspace) (snapshot func() response, stop func()) {
	w.env = append([]string{"GIT_DIR=" + w.state + ".git", "GIT_WORK_TREE=" + w.dir}, withoutGitConfig...)
	w.run("", "sh", "-ec", "git init -q; git config core.fsmonitor true; git config core.untrackedCache true; git fsmonitor--daemon start")
	snapshot = func() response {
		added, written := w.run("", "git", "add", "-A"), w.run("", "git", "write-tree")
		return response{written.text, added.elapsed + written.elapsed}
	}
	snapshot()
	return snapshot, func() { w.run("", "git", "fsmonitor--daemon", "stop") }
}

// BenchmarkHooks compares an agent's wait around one call with a shadow git repository's. It needs git 2.56.
func BenchmarkHooks(b *testing.B) {
	u := newSuite(b)
	b.Run("Go's sources", func(b *testing.B) { u.compareHooks(b, func(w workspace) { w.copyTree(u.tree) }) })
	b.Run("100,000 files", func(b *testing.B) { u.compareHooks(b, func(w workspace) { w.populate("src", 100_000, 50, 256) }) })
}

func (u *suite) compareHooks(b *testing.B, populate func(workspace)) {
	peer, own := u.newWorkspace(), u.newWorkspace()
	for _, w := range []workspace{peer, own} {
		populate(w)
		w.makeRepository()
	}
	snapshot, stop := startShadowGit(peer)
	defer stop()
	agent := &hookAgent{workspace: own, binary: u.binary, session: "bench"}
	peer.syncDisk() // otherwise the hook's first mkdir waits for the disk to write the peer's objects
	time.Sleep(callInterval)
	firstPrompt := agent.sendPrompt("start")
	agent.runCall("./wait-for-the-first-scan", func() {})

	for _, row := range []struct {
		name, command string
		writes        bool
	}{
		{"an opaque command", "./generate", true},
		{"an explicit command", "echo line >> changed.txt", true},
		{"a read-only command", "git status --short | head", false},
	} {
		change := func(w workspace) {
			if row.writes {
				w.run("", "sh", "-c", "echo line >> changed.txt")
			}
		}
		speedup.run(b, row.name, 1, func() (first, second sampler) {
			return func() time.Duration {
					time.Sleep(callInterval)
					before := snapshot()
					change(peer)
					after := snapshot()
					expect((before.text != after.text) == row.writes, "git's snapshots differ from the command's effect")
					return before.elapsed + after.elapsed
				}, func() time.Duration {
					before := u.runCLI(own, "log", "--json", "--limit", "1").text
					time.Sleep(callInterval)
					elapsed := agent.runCall(row.command, func() { change(own) })
					after := u.runCLI(own, "log", "--json", "--limit", "1").text
					expect((before != after) == row.writes, "the journal differs from the command's effect")
					return elapsed
				}
		})
	}
	b.Run("a prompt", func(b *testing.B) {
		var samples []time.Duration
		for b.Loop() {
			agent.sendEvent("Stop", args{})
			time.Sleep(callInterval)
			samples = append(samples, agent.sendPrompt("continue"))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(getMedian(samples), "ms-undofs")
		b.ReportMetric(firstPrompt.Seconds()*1000, "ms-first")
	})
}
