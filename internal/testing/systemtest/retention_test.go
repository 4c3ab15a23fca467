package systemtest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/journal"
)

// writeDaysAgo records a write with a timestamp in the past.
func writeDaysAgo(p *workspace, days int, name, content string) {
	j, err := journal.Open(p.state, journal.Options{Now: func() time.Time { return time.Now().AddDate(0, 0, -days) }})
	p.must(err)
	defer j.Close()
	boundary, err := j.Boundary(fsops.Rules{Allowed: []string{p.work}})
	p.must(err)
	_, err = j.Commit(p.Context(), journal.Request{
		Session: "old", Tool: "write_file", Boundary: boundary,
		Build: func(plan *journal.Plan) error { return plan.Write(p.path(name), []byte(content)) },
	})
	p.must(err)
}

const weekRetentionFlags = "--keep-for=7d"

func writeThroughServer(p *workspace) {
	p.serve(weekRetentionFlags).mustCall(writeCall("recent", "new"))
}

func writeThroughHook(p *workspace) {
	hook := func(name string) {
		event, err := json.Marshal(args{
			"hook_event_name": name, "session_id": "agent", "tool_use_id": "use", "cwd": p.work,
			"tool_name": "Write", "tool_input": args{"file_path": p.path("recent")},
		})
		p.must(err)
		command := p.newCommand("hook", weekRetentionFlags)
		command.Stdin = bytes.NewReader(event)
		if result := p.runCommand(command); result.code != 0 {
			p.Fatal(result.stderr)
		}
	}
	hook("PreToolUse")
	p.must(os.WriteFile(p.path("recent"), []byte("new"), 0o644))
	hook("PostToolUse")
}

func TestRetentionRunsAutomatically(t *testing.T) {
	for name, writeRecent := range map[string]func(*workspace){"server": writeThroughServer, "hook": writeThroughHook} {
		t.Run(name, func(t *testing.T) {
			p := newWorkspace(t, map[string]string{"recent": "old"})
			writeDaysAgo(p, 10, "large", newModel(1, nil).generateLines(200_000))
			writeDaysAgo(p, 5, "small", "text")
			size := func() int64 {
				info, err := os.Stat(filepath.Join(p.state, "journal.db"))
				p.must(err)
				return info.Size()
			}
			before := size()
			writeRecent(p)
			for giveUp := time.Now().Add(time.Minute); size() > before/4; time.Sleep(20 * time.Millisecond) {
				if time.Now().After(giveUp) {
					t.Fatalf("the journal still takes %d of %d bytes", size(), before)
				}
			}
			if history := p.readHistory(); len(history) != 3 || !history[0].Dropped || history[1].Dropped || history[2].Dropped {
				t.Errorf("only the old change should have lost its contents: %+v", history)
			}
			p.run("undo")
			if p.readTree()["recent"] != "old" {
				t.Error("the recent change was not undone")
			}
			p.run("verify")
		})
	}
}
