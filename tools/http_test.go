package tools

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
)

// httpHarness is an HTTP server in this process, on a loopback port.
type httpHarness struct {
	t             *testing.T
	root, address string
}

func startHTTPServer(t *testing.T, files tree, token string) *httpHarness {
	t.Helper()
	base := fsops.Canonical(t.TempDir())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	treetest.Must(t, err)
	h := &httpHarness{t: t, root: filepath.Join(base, "work"), address: listener.Addr().String()}
	treetest.Write(t, h.root, files)
	config := Config{Rules: fsops.Rules{Allowed: []string{h.root}}, Session: "test", MaxRequest: 10_000}
	config.Journal, err = journal.Open(filepath.Join(base, "state"), journal.Options{})
	treetest.Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- ServeHTTP(ctx, config, listener, token) }()
	t.Cleanup(func() {
		cancel()
		treetest.Must(t, <-ended)
		config.Journal.Close()
	})
	return h
}

// connect returns a session of the SDK's client, in the given protocol version.
func (h *httpHarness) connect(name, version string) *mcp.ClientSession {
	h.t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1"}, nil).Connect(h.t.Context(),
		&mcp.StreamableClientTransport{Endpoint: "http://" + h.address + "/mcp"}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	treetest.Must(h.t, err)
	assertEqual(h.t, session.InitializeResult().ProtocolVersion, version)
	h.t.Cleanup(func() { _ = session.Close() })
	return session
}

func (h *httpHarness) callTool(session *mcp.ClientSession, tool string, arguments args) (text string, isError bool) {
	result, err := session.CallTool(h.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err.Error(), true
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func (h *httpHarness) post(body io.Reader, headers map[string]string) (status int, text string) {
	h.t.Helper()
	request, err := http.NewRequestWithContext(h.t.Context(), http.MethodPost, "http://"+h.address+"/mcp", body)
	treetest.Must(h.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	treetest.Must(h.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	treetest.Must(h.t, err)
	return response.StatusCode, string(data)
}

func formatAppend(id int, content string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call",`+
		`"params":{"name":"append_file","arguments":{"path":"a","content":%q}}}`, id, content)
}

func TestEachHTTPClientHasItsOwnSession(t *testing.T) {
	for version, names := range map[string][2]string{"2025-06-18": {"same", "same"}, "2026-07-28": {"first", "second"}} {
		t.Run(version, func(t *testing.T) {
			h := startHTTPServer(t, tree{"a": "0", "b": "0"}, "")
			first, second := h.connect(names[0], version), h.connect(names[1], version)
			h.callTool(first, "write_file", args{"path": "a", "content": "1"})
			h.callTool(second, "write_file", args{"path": "b", "content": "1"})
			h.callTool(first, "undo", args{})
			treetest.Equal(t, tree{"a": "0", "b": "1"}, treetest.Read(t, h.root))
			text, _ := h.callTool(second, "read_text_file", args{"path": "../state/journal.db"})
			assertContains(t, text, "Access denied")
		})
	}
}

func TestConcurrentHTTPClientsLoseNoEdit(t *testing.T) {
	const clientCount, editCount = 8, 10
	h := startHTTPServer(t, tree{"a": "end"}, "")
	var clients sync.WaitGroup
	for i := range clientCount {
		session := h.connect(fmt.Sprint("client", i), []string{"2025-11-25", "2026-07-28"}[i%2])
		clients.Go(func() {
			for range editCount {
				if text, isError := h.callTool(session, "edit_file", args{"path": "a", "edits": newEdits("end", "x end")}); isError {
					t.Error(text)
				}
			}
		})
	}
	clients.Wait()
	assertEqual(t, treetest.Read(t, h.root)["a"], strings.Repeat("x ", clientCount*editCount)+"end")
}

func TestAnHTTPBatchTakesEffectInOrder(t *testing.T) {
	h := startHTTPServer(t, tree{"a": ""}, "")
	var calls []string
	for i := range 10 {
		calls = append(calls, formatAppend(i, fmt.Sprint(i)))
	}
	h.post(strings.NewReader("["+strings.Join(calls, ",")+"]"), nil)
	assertEqual(t, treetest.Read(t, h.root)["a"], "0123456789")
}

func TestHTTPRequestsAreChecked(t *testing.T) {
	valid := formatAppend(1, "x")
	for _, c := range []struct {
		name, token, body string
		headers           map[string]string
		expected          int
	}{
		{name: "no token is needed on loopback", body: valid, expected: http.StatusOK},
		{name: "local origin", body: valid, headers: map[string]string{"Origin": "http://localhost:5173"}, expected: http.StatusOK},
		{name: "foreign origin", body: valid, headers: map[string]string{"Origin": "https://localhost.example"}, expected: http.StatusForbidden},
		{name: "opaque origin", body: valid, headers: map[string]string{"Origin": "null"}, expected: http.StatusForbidden},
		{name: "foreign host", body: valid, headers: map[string]string{"Host": "other.example"}, expected: http.StatusForbidden},
		{name: "correct token", token: "t", body: valid, headers: map[string]string{"Authorization": "Bearer t"}, expected: http.StatusOK},
		{name: "wrong token", token: "t", body: valid, headers: map[string]string{"Authorization": "Bearer u"}, expected: http.StatusUnauthorized},
		{name: "missing token", token: "t", body: valid, expected: http.StatusUnauthorized},
		{name: "unknown session", body: valid, headers: map[string]string{"Mcp-Session-Id": "x"}, expected: http.StatusNotFound},
		{name: "duplicate key", body: strings.Replace(valid, `"name"`, `"name":"read_file","name"`, 1), expected: http.StatusBadRequest},
		{name: "truncated", body: valid[:40], expected: http.StatusBadRequest},
		{name: "oversized", body: formatAppend(1, strings.Repeat("x", 20_000)), expected: http.StatusRequestEntityTooLarge},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := startHTTPServer(t, tree{"a": ""}, c.token)
			status, _ := h.post(io.MultiReader(strings.NewReader(c.body)), c.headers) // chunked, so the length is not declared
			assertEqual(t, status, c.expected)
			// A refused write must not block the next call.
			_, text := h.post(strings.NewReader(formatAppend(2, "y")), map[string]string{"Authorization": "Bearer t"})
			assertContains(t, text, "Successfully")
			assertEqual(t, treetest.Read(t, h.root)["a"], map[bool]string{true: "xy", false: "y"}[c.expected == http.StatusOK])
		})
	}
}

func TestAnOversizedHTTPBodyIsRefusedBeforeItIsSent(t *testing.T) {
	h := startHTTPServer(t, tree{"a": ""}, "")
	conn, err := net.Dial("tcp", h.address)
	treetest.Must(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: %s\r\nContent-Length: 10001\r\n\r\n", h.address)
	treetest.Must(t, err)
	line, err := bufio.NewReader(conn).ReadString('\n')
	treetest.Must(t, err)
	assertContains(t, line, "413")
}

// unboundListener has an address, but no socket.
type unboundListener struct {
	net.Listener
	ip net.IP
}

func (l unboundListener) Addr() net.Addr { return &net.TCPAddr{IP: l.ip, Port: 3001} }
func (unboundListener) Close() error     { return nil }

func TestUnsafeHTTPConfigurationsAreRefused(t *testing.T) {
	rules := fsops.Rules{Allowed: []string{t.TempDir()}}
	for _, c := range []struct {
		config   Config
		ip       net.IP
		expected string
	}{
		{Config{Rules: rules}, net.IPv4zero, "UNDOFS_TOKEN"},
		{Config{}, net.IPv6loopback, "name the directories"},
		{Config{Rules: rules, FollowRoots: true}, net.IPv6loopback, "--follow-roots"},
	} {
		assertContains(t, fmt.Sprint(ServeHTTP(t.Context(), c.config, unboundListener{ip: c.ip}, "")), c.expected)
	}
}
