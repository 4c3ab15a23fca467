package systemtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"undofs/internal/testing/treetest"
)

const (
	serverCount = 8
	lastRow     = "end\n"
)

// runConcurrentServers has each server add its rows to the same two files, by edit and by append,
// and calls meanwhile repeatedly until they finish.
func runConcurrentServers(p *workspace, rows int, concurrentAction func()) {
	var working sync.WaitGroup
	var finished atomic.Int32
	var expected []string
	started := make([]*server, serverCount)
	for i := range started {
		p.session = fmt.Sprint("server", i)
		started[i] = p.serve()
	}
	p.session = "terminal"
	for i, s := range started {
		first := len(expected)
		for row := range rows {
			expected = append(expected, fmt.Sprintf("server %d row %04d\n", i, row))
		}
		own := expected[first:]
		working.Go(func() {
			defer finished.Add(1)
			for _, row := range own {
				for _, c := range []call{editCall("edited", lastRow, row+lastRow), appendCall("appended", row)} {
					if reply := s.tryCall(c); reply.IsError {
						p.Errorf("%s: %s", c.tool, reply.Text)
						return
					}
				}
			}
		})
	}
	defer working.Wait()
	for concurrentAction(); finished.Load() < serverCount; {
		concurrentAction()
	}
	tree := p.readTree()
	for _, name := range []string{"edited", "appended"} {
		actual := slices.DeleteFunc(slices.Sorted(strings.Lines(tree[name])), func(row string) bool { return !strings.HasPrefix(row, "server") })
		if !slices.Equal(actual, expected) {
			p.Errorf("%s has %d rows, which are not the %d that were added", name, len(actual), len(expected))
		}
	}
	p.run("verify")
}

func TestServersAndCommandsShareFiles(t *testing.T) {
	const title = "title\n\n\n\n"
	p := newWorkspace(t, treetest.Tree{"edited": title + lastRow, "appended": ""})
	// The command line undoes and redoes this edit, merging around the servers' rows.
	id := p.serve().mustCall(editCall("edited", "title", "TITLE")).Structured.Change
	undos, rows := 0, chooseSize(25, 250)
	runConcurrentServers(p, rows, func() {
		var result struct{ Change uint64 }
		p.must(json.Unmarshal([]byte(p.run("undo", "--json", strconv.FormatUint(id, 10))), &result))
		id, undos = result.Change, undos+1
		p.run("log", "-p", "--limit", "3")
	})
	if expected := []string{"TITLE", "title"}[undos%2]; !strings.HasPrefix(p.readTree()["edited"], expected) {
		t.Errorf("after %d undos the file does not start with %s", undos, expected)
	}

	history := p.readHistory()
	if expected := 1 + undos + 2*serverCount*rows; len(history) != expected {
		t.Errorf("the history has %d changes, expected %d", len(history), expected)
	}
	progress := map[string]int{}
	for _, change := range history {
		if strings.HasPrefix(change.Session, "server") {
			progress[change.Session]++
			if progress[change.Session] == 2*rows {
				break
			}
		}
	}
	slowest := slices.Min(slices.Collect(maps.Values(progress)))
	if len(progress) < serverCount || slowest < rows/5 {
		t.Errorf("a server was starved: when the first finished, the counts were %v", progress)
	}
	t.Logf("%d changes, %d by the command line; when the first server had made %d, the slowest had made %d", len(history), undos, 2*rows, slowest)
}

func TestPruneAndForgetWhileServersWrite(t *testing.T) {
	p := newWorkspace(t, treetest.Tree{"edited": lastRow, "appended": ""})
	s := p.serve()
	rounds := 0
	runConcurrentServers(p, chooseSize(20, 200), func() {
		rounds++
		before := fmt.Sprint("round ", rounds)
		s.mustCall(writeCall("kept", before))
		s.mustCall(writeCall("kept", "replaced"))
		p.run("forget", "--yes", "edited")
		p.run("prune", "--yes", "--older-than", "1h")
		s.mustCall(undoCall())
		if s.mustCall(readCall("kept")).Text != before {
			t.Error("undo did not restore a content that two rewrites had to keep")
		}
		p.run("prune", "--yes", "--older-than", "0s")
	})
	t.Logf("%d rewrites of the journal", 3*rounds)
}
