package tools

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
	"undofs/tools/internal/roots"
)

func TestPipelinedCallsTakeEffectInOrder(t *testing.T) {
	const calls = 120
	h := startServer(t, tree{"a": "<0>"})
	expected := map[string]string{}
	for i := range calls {
		h.sendCall("edit_file", args{"path": "a", "edits": newEdits(fmt.Sprintf("<%d>", i), fmt.Sprintf("<%d>", i+1))})
		if i%25 == 0 {
			expected[fmt.Sprint(h.sendCall("write_file", args{"path": "a", "contents": "misspelt"}))] = "no argument"
			expected[fmt.Sprint(h.sendCall("read_text_file", args{"path": "a"}))] = fmt.Sprintf("<%d>", i+1)
		}
	}
	h.sendCall("undo", args{})
	treetest.Must(t, h.Close())
	changes := map[uint64]bool{}
	for range calls + len(expected) + 1 {
		if id, reply := h.receive(); expected[id] != "" {
			assertContains(t, reply.Text, expected[id])
		} else {
			changes[reply.Structured.Change] = true
		}
	}
	assertEqual(t, len(changes), calls+1)
	assertEqual(t, h.readTree()["a"], fmt.Sprintf("<%d>", calls-1))
	assertEqual(t, <-h.ended, nil)
}

func TestInvalidLinesGetAnErrorAndKeepTheConnection(t *testing.T) {
	h := startServer(t, tree{"a": "1"}, func(_ string, s *setup) { s.config.MaxRequest = 100_000 })
	long := strings.Repeat("x", 300_000)
	for _, c := range []struct{ line, id, expected string }{
		{"not JSON", "", "not valid JSON"},
		{`{"jsonrpc":"2.0","id":"cut","method":"tools/call","params":{"name":`, `"cut"`, "not valid JSON"},
		{`[]`, "", "empty"},
		{`[{"jsonrpc":"2.0","id":1,"method":"ping"}]`, "", "2025-03-26"},
		{`{"jsonrpc":"2.0","id":73,"method":"tools/call","params":{"name":"read_file","n\u0061me":"delete_file","arguments":{"path":"a"}}}`, "73", "repeated"},
		{`{"jsonrpc":"2.0","id":74,"method":"tools/call","params":{"name":"delete_file","arguments":{"path":"b","path":"a"}}}`, "74", "repeated"},
		{`{"jsonrpc":"2.0","id":75,"method":"tools/call","params":{"name":"read_file","NAME":"delete_file","arguments":{},"Arguments":{"path":"a"}}}`, "75", "required"},
		{`{"jsonrpc":"2.0","id":76,"method":"none","Method":"tools/call","params":{"name":"delete_file","arguments":{"path":"a"}}}`, "76", "none"},
		{strings.Repeat("[", 50_000), "", ""},
		{`{"jsonrpc":"2.0","id":70,"method":"tools/call","params":{"name":"write_file","arguments":{"path":"a","content":"` + long + `"}}}`, "70", "--max-request"},
		{`{"method":"tools/call","params":{"name":"write_file","arguments":{"id":5,"content":"` + long + `"}},"jsonrpc":"2.0","id":71}`, "71", "--max-request"},
		{`{"jsonrpc":"2.0","id":72,"method":"tools/call","params":{"name":"write_file","arguments":[1]}}`, "72", "object"},
	} {
		treetest.Must(t, h.Send([]byte(c.line+"\r\n\n")))
		id, reply := h.receive()
		assertEqual(t, id, c.id)
		assertEqual(t, reply.IsError, true)
		assertContains(t, reply.Text, c.expected)
		assertEqual(t, h.callForText("read_text_file", args{"path": "a"}), "1")
	}
}

// stallAt makes the disk hang at the first call of the given kind, until the returned function is called.
func stallAt(t *testing.T, s *setup, op string) (reached chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	var first sync.Once
	s.journal.Disk.Intercept = func(name, _ string, call func() error) error {
		if name == op {
			first.Do(func() {
				close(reached)
				<-released
			})
		}
		return call()
	}
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return reached, release
}

func TestCancelledQueuedChangeIsNotApplied(t *testing.T) {
	var reached chan struct{}
	var release func()
	h := startServer(t, tree{"a": "0"}, func(_ string, s *setup) { reached, release = stallAt(t, s, "exchange") })
	h.sendCall("write_file", args{"path": "a", "content": "1"})
	<-reached
	cancelled := h.sendCall("write_file", args{"path": "b", "content": "1"})
	treetest.Must(t, h.Notify("notifications/cancelled", args{"requestId": cancelled}))
	_, err := h.Request("ping", args{}) // the cancellation has been read by the time this returns
	treetest.Must(t, err)
	release()
	treetest.Must(t, h.Close())
	id, _ := h.receive()
	assertEqual(t, id, fmt.Sprint(cancelled-1))
	if message, err := h.Receive(); err == nil {
		t.Fatalf("the cancelled call got a response: %s", message.Result)
	}
	treetest.Equal(t, tree{"a": "1"}, h.readTree())
}

func TestStalledWriteTimesOutAndReadsContinue(t *testing.T) {
	var release func()
	h := startServer(t, tree{"a": "0"}, func(_ string, s *setup) {
		_, release = stallAt(t, s, "exchange")
		s.config.StallTimeout, s.journal.LockWait = 200*time.Millisecond, 300*time.Millisecond
	})
	message, err := h.Request("tools/call", args{
		"name": "write_file", "arguments": args{"path": "a", "content": "1"}, "_meta": args{"progressToken": "p"},
	})
	treetest.Must(t, err)
	assertContains(t, string(message.Result), "timed out")
	assertEqual(t, h.Notifications[0].Method, "notifications/progress")
	assertEqual(t, h.callForText("read_text_file", args{"path": "a"}), "0")
	release()
	h.mustCall("write_file", args{"path": "a", "content": "2"})
}

func TestPanicIsAToolErrorAndRollsBack(t *testing.T) {
	var once sync.Once
	h := startServer(t, tree{"a": "0", "b": "0"}, func(_ string, s *setup) {
		s.journal.Disk.Intercept = func(op, _ string, call func() error) error {
			if op == "exchange" {
				once.Do(func() { panic("boom") })
			}
			return call()
		}
	})
	reply, err := h.Call("apply_changes", args{"changes": []args{
		{"tool": "write_file", "path": "a", "content": "1"}, {"tool": "write_file", "path": "b", "content": "1"},
	}})
	treetest.Must(t, err)
	assertContains(t, reply.Text, "boom")
	treetest.Equal(t, tree{"a": "0", "b": "0"}, h.readTree())
	assertEqual(t, h.callForText("history", args{}), "No changes recorded.")
}

func TestRootsAreTheBoundaryUntilWithdrawn(t *testing.T) {
	h := startServer(t, tree{"x/a": "1", "y/a": "2"}, func(root string, s *setup) { s.config.Rules.Allowed, s.roots = nil, []string{root + "/x"} })
	h.mustCall("write_file", args{"path": "a", "content": "secret"})
	setRoots := func(roots ...string) {
		h.Roots = append([]string{}, roots...)
		treetest.Must(t, h.Notify("notifications/roots/list_changed", nil))
	}
	setRoots(h.root + "/y")
	assertEqual(t, h.callForText("read_text_file", args{"path": "a"}), "2")
	h.expectError("history", args{"id": 1}, "no change 1")
	setRoots()
	h.expectError("read_text_file", args{"path": h.root + "/y/a"}, "no allowed directories")
	h.expectError("history", args{}, "no allowed directories")
}

func TestMissingResourceCodeDependsOnTheProtocolVersion(t *testing.T) {
	for modern, code := range map[bool]int{false: -32002, true: -32602} {
		h := startServer(t, tree{"C": "the sibling"}, func(_ string, s *setup) { s.modern = modern })
		message, err := h.Request("resources/read", args{"uri": roots.FormatURI(h.root) + "/C#"})
		treetest.Must(t, err)
		assertEqual(t, message.Error.Code, code)
	}
}

func TestAModernClientIsAskedForRootsWithEachCall(t *testing.T) {
	h := startServer(t, tree{"a": "1"}, func(root string, s *setup) { s.config.Rules.Allowed, s.roots, s.modern = nil, []string{root}, true })
	call := args{"name": "write_file", "arguments": args{"path": "a", "content": "2"}}
	message, err := h.Request("tools/call", call)
	treetest.Must(t, err)
	var asked struct {
		InputRequests map[string]struct{ Method string }
	}
	treetest.Must(t, json.Unmarshal(message.Result, &asked))
	assertEqual(t, asked.InputRequests["roots"].Method, "roots/list")
	assertEqual(t, h.readTree()["a"], "1")
	call["inputResponses"] = args{"roots": h.RootList()}
	message, err = h.Request("tools/call", call)
	treetest.Must(t, err)
	assertContains(t, string(message.Result), `"resultType":"complete"`)
	assertEqual(t, h.readTree()["a"], "2")
}

func TestWithNeitherDirectoriesNorRootsTheServerFails(t *testing.T) {
	h := startServer(t, nil, func(_ string, s *setup) { s.config.Rules.Allowed = nil })
	assertEqual(t, <-h.ended, roots.ErrNoDirectories)
}

func TestAModernRequestDoesNotUseEarlierRoots(t *testing.T) {
	h := startServer(t, tree{"a": "1"}, func(root string, s *setup) { s.config.Rules.Allowed, s.roots, s.modern = nil, []string{root}, true })
	call := args{"name": "read_text_file", "arguments": args{"path": h.root + "/a"}, "inputResponses": args{"roots": h.RootList()}}
	message, err := h.Request("tools/call", call)
	treetest.Must(t, err)
	assertContains(t, string(message.Result), `"text":"1"`)
	h.Roots = nil
	delete(call, "inputResponses")
	message, err = h.Request("tools/call", call)
	treetest.Must(t, err)
	assertEqual(t, message.Error.Code, -32021)
	assertEqual(t, string(message.Error.Data), `{"requiredCapabilities":{"roots":{}}}`)
}

func TestInitializeMayFollowDiscover(t *testing.T) {
	h := startServer(t, tree{"a": "1"}, func(root string, s *setup) { s.config.Rules.Allowed, s.roots, s.modern = nil, []string{root}, true })
	message, err := h.Request("server/discover", args{})
	treetest.Must(t, err)
	assertContains(t, string(message.Result), "2026-07-28")
	h.Modern = false
	treetest.Must(t, h.Initialize())
	assertEqual(t, h.callForText("read_text_file", args{"path": "a"}), "1")
}
