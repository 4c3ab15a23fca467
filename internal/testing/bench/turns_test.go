package bench

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// withTurns returns a git repository with turnCount turns, ten to a session. In each, one command edits five files.
func (u *suite) withTurns(turnCount int) workspace {
	w := u.newWorkspace()
	files := w.newEditedFiles(turnCount)
	w.makeRepository()
	for turn := range turnCount {
		agent := &hookAgent{workspace: w, binary: u.binary, session: "bench-" + strconv.Itoa(turn/10), turnCount: turn, callCount: turn}
		agent.sendPrompt("revise the drafts, round " + strconv.Itoa(turn))
		agent.runCall("revise", func() {
			for offset := range 5 {
				file := files[(turn+offset)%len(files)]
				file.nextEdit()
				must(os.WriteFile(file.path, []byte(file.getContent()), 0o644))
			}
		})
		agent.sendEvent("Stop", args{})
	}
	return w
}

// BenchmarkTurnCount times the commands that read and undo an agent's work, after 50 turns and after 500.
func BenchmarkTurnCount(b *testing.B) {
	u := newSuite(b)
	smallHistory := sync.OnceValue(func() workspace { return u.withTurns(50) })
	largeHistory := sync.OnceValue(func() workspace { return u.withTurns(500) })
	for _, row := range []struct{ command, expected string }{
		{"turns --limit 0", "round 49"},
		{"sessions", "bench-4"},
		{"log --commands", "revise"},
		{"log -S draftRevision", ""},
		{"diff --turn last", "+\tconst"},
		{"diff --turn 3.. --stat", "files changed"},
		{"diff --stat", "files changed"},
		{"cat turn:25 drafts/20.go", "draftRevision"},
		{"blame drafts/20.go", "round 20"},
		{"undo --turn last --dry-run", "-\tconst"},
		{"undo --turn 3.. --dry-run", "-\tconst"},
		{"restore . --at turn:25 --dry-run", "-\tconst"},
		{"stage --turn 1.. --dry-run", "drafts/20.go"},
	} {
		newSampler := func(w workspace) sampler {
			return func() time.Duration { return u.runCLI(w, strings.Fields(row.command)...).expectText(row.expected) }
		}
		runGrowth(b, row.command, func() (small, large sampler) { return newSampler(smallHistory()), newSampler(largeHistory()) })
	}
}
