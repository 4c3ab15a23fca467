//go:build linux

package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"undofs/internal/testing/mcptest"
	"undofs/internal/testing/treetest"
)

type args = mcptest.Args

// In requests and responses, BASE is a placeholder for the root of each server's fixture.
const (
	base = "/BASE"
	work = base + "/work"
)

// setup configures a server and its client.
type setup struct {
	argv   []string
	roots  []string // nil offers none
	modern bool
}

// serverProcess is one server, on its own copy of the tree.
type serverProcess struct {
	t       *testing.T
	base    string
	process *exec.Cmd
	client  *mcptest.Client
}

func (s *serverProcess) expand(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = strings.ReplaceAll(texts[i], base, s.base)
	}
	return texts
}

// launchServer starts a server without initializing it.
func launchServer(t *testing.T, program []string, serverSetup setup) *serverProcess {
	t.Helper()
	s := &serverProcess{t: t, base: createFixture(t)}
	argv := slices.Concat(program, s.expand(serverSetup.argv))
	if os.Getuid() == 0 {
		// Drop root's capabilities, so that file permissions apply.
		argv = slices.Concat([]string{"setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"}, argv)
	}
	s.process = exec.Command(argv[0], argv[1:]...)
	s.process.Dir = filepath.Join(s.base, "work")
	s.process.Env = append(os.Environ(), "HOME="+s.process.Dir, "UNDOFS_STATE_DIR="+t.TempDir()+"/state", "TZ=UTC", "LC_ALL=C.UTF-8")
	var err error
	s.client, err = mcptest.Start(s.process)
	treetest.Must(t, err)
	s.client.Roots, s.client.Modern = s.expand(serverSetup.roots), serverSetup.modern
	hung := time.AfterFunc(2*time.Minute, func() { _ = s.process.Process.Kill() })
	t.Cleanup(func() {
		s.client.Close()
		_ = s.process.Wait()
		hung.Stop()
	})
	return s
}

// response is a server's response, with BASE in place of its fixture's root.
type response struct {
	mcptest.Reply
	code int // of a JSON-RPC error
	data string
}

func (s *serverProcess) request(method string, params args) response {
	s.t.Helper()
	encoded, err := json.Marshal(params)
	treetest.Must(s.t, err)
	var own args
	treetest.Must(s.t, json.Unmarshal([]byte(s.expand([]string{string(encoded)})[0]), &own))
	message, err := s.client.Request(method, own)
	treetest.Must(s.t, err)
	var a response
	message.Result = []byte(strings.ReplaceAll(string(message.Result), s.base, base))
	if message.Error != nil {
		message.Error.Message = strings.ReplaceAll(message.Error.Message, s.base, base)
		a.code, a.data = message.Error.Code, strings.ReplaceAll(string(message.Error.Data), s.base, base)
	}
	// The reference returns the 2026-07-28 code for a missing resource in every protocol version.
	if a.code == -32002 && !s.client.Modern {
		a.code = -32602
	}
	a.Reply, err = message.Reply()
	treetest.Must(s.t, err)
	return a
}

func (s *serverProcess) call(tool string, arguments args) response {
	s.t.Helper()
	return s.request("tools/call", args{"name": tool, "arguments": arguments})
}

// decodeResult returns the result as the given type.
func decodeResult[T any](t *testing.T, a response) (result T) {
	t.Helper()
	treetest.Must(t, json.Unmarshal(a.Raw, &result))
	return result
}

// pair is the reference server and undofs, started with the same setup.
type pair struct {
	t                 *testing.T
	reference, undofs *serverProcess
}

func (p pair) servers() []*serverProcess { return []*serverProcess{p.reference, p.undofs} }

func startPair(t *testing.T, serverSetup setup) pair {
	t.Helper()
	return startPairWith(t, serverSetup, serverSetup)
}

func startPairWith(t *testing.T, referenceSetup, undofsSetup setup) pair {
	t.Helper()
	reference, undofs := getCommands(t)
	p := pair{t, launchServer(t, reference, referenceSetup), launchServer(t, undofs, undofsSetup)}
	for _, s := range p.servers() {
		if !s.client.Modern {
			treetest.Must(t, s.client.Initialize())
		}
	}
	return p
}

// runInBothProtocolVersions runs a test on a new pair for each version of the protocol.
func runInBothProtocolVersions(t *testing.T, argv []string, test func(p pair)) {
	t.Helper()
	getCommands(t)
	for name, modern := range map[string]bool{"initialize": false, "2026-07-28": true} {
		t.Run(name, func(t *testing.T) { test(startPair(t, setup{argv: argv, modern: modern})) })
	}
}

// assertSame makes a call that must succeed on both servers, with the same result.
func (p pair) assertSame(tool string, arguments args) {
	p.t.Helper()
	p.assertEqualResponses(fmt.Sprint(tool, " ", arguments), false, func(s *serverProcess) response { return s.call(tool, arguments) })
}

// assertBothRefuse makes a call that must fail on both servers, with the same error prefix.
func (p pair) assertBothRefuse(tool string, arguments args) {
	p.t.Helper()
	p.assertEqualResponses(fmt.Sprint(tool, " ", arguments), true, func(s *serverProcess) response { return s.call(tool, arguments) })
}

// assertSameErrorCode makes a request that both SDKs reject, and compares the codes but not the messages.
func (p pair) assertSameErrorCode(method string, params args) {
	p.t.Helper()
	expected, got := p.reference.request(method, params), p.undofs.request(method, params)
	if expected.code == 0 || got.code != expected.code || got.data != expected.data {
		p.t.Errorf("%s %v\nreference: %d %s %q\nundofs:    %d %s %q", method, params, expected.code, expected.data, expected.Text, got.code, got.data, got.Text)
	}
}

// errorPrefixPattern matches the prefix by which programs and prompts recognize an error: the text before its first detail.
var errorPrefixPattern = regexp.MustCompile(`^(?s:.*?)(:|\.\s|\n| \(|/BASE|$)`)

func (p pair) assertEqualResponses(description string, fails bool, sendRequest func(*serverProcess) response) {
	p.t.Helper()
	expected, got := sendRequest(p.reference), sendRequest(p.undofs)
	switch {
	case expected.IsError != fails || got.IsError != fails || expected.code != got.code || expected.data != got.data,
		fails && errorPrefixPattern.FindString(expected.Text) != errorPrefixPattern.FindString(got.Text):
		p.t.Errorf("%.300s, which should fail: %t\nreference: %t %d %s %.500q\nundofs:    %t %d %s %.500q",
			description, fails, expected.IsError, expected.code, expected.data, expected.Text, got.IsError, got.code, got.data, got.Text)
	case fails && expected.Text != got.Text:
		p.t.Logf("%.300s fails with a different message\nreference: %.700q\nundofs:    %.700q", description, expected.Text, got.Text)
	case !fails:
		if difference := cmp.Diff(decodeResult[args](p.t, expected), p.withoutAdditions(decodeResult[args](p.t, got)), ignoreServerName); difference != "" {
			p.t.Errorf("%.300s (-reference +undofs):\n%.2000s", description, difference)
		}
	}
}

var ignoreServerName = cmp.FilterPath(func(path cmp.Path) bool { return path.Last().String() == `["_meta"]` }, cmp.Ignore())

// addedNotices are the notices that undofs adds and the reference lacks.
var addedNotices = regexp.MustCompile(`^((The file's (line endings|byte order mark)|The file had been edited|There is no argument|A pattern is matched).*\n?)+$`)

// withoutAdditions takes out of a result a change's id and the added notices, each a field and a further
// text block, and the cache hints that the Go SDK also sends to clients too old to read them.
func (p pair) withoutAdditions(result args) args {
	if !p.undofs.client.Modern {
		delete(result, "cacheScope")
		delete(result, "ttlMs")
	}
	structured, _ := result["structuredContent"].(args)
	notice, _ := structured["notice"].(string)
	if addedNotices.MatchString(notice) {
		delete(structured, "notice")
	}
	if structured["change"] != nil || notice != "" {
		delete(structured, "change")
		result["content"] = result["content"].([]any)[:1]
	}
	return result
}

// assertSameTrees compares every name, mode and byte, outside the allowed directories too.
func (p pair) assertSameTrees() {
	p.t.Helper()
	treetest.Equal(p.t, treetest.ReadWithModes(p.t, p.reference.base), treetest.ReadWithModes(p.t, p.undofs.base))
}

func newPathArguments(path string) args { return args{"path": path} }

func newContentArguments(path, content string) args { return args{"path": path, "content": content} }

func newMoveArguments(source, destination string) args {
	return args{"source": source, "destination": destination}
}

// newEditArguments takes pairs of old and new text.
func newEditArguments(path string, texts ...string) args {
	edits := []args{}
	for texts := range slices.Chunk(texts, 2) {
		edits = append(edits, args{"oldText": texts[0], "newText": texts[1]})
	}
	return args{"path": path, "edits": edits}
}

func withDryRun(arguments args) args {
	arguments["dryRun"] = true
	return arguments
}

// withResult returns the response with its result modified.
func (a response) withResult(t *testing.T, change func(result args)) response {
	t.Helper()
	result := decodeResult[args](t, a)
	change(result)
	var err error
	a.Raw, err = json.Marshal(result)
	treetest.Must(t, err)
	return a
}
