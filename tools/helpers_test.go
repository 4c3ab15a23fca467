package tools

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/mcptest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
)

type (
	args = mcptest.Args
	tree = treetest.Tree
)

// harness is a server in this process, on real files.
type harness struct {
	*mcptest.Client
	t       testing.TB
	root    string
	journal *journal.Journal
	ended   chan error
}

type setup struct {
	config  Config
	journal journal.Options
	modern  bool
	roots   []string
}

func startServer(t testing.TB, files tree, adjust ...func(root string, s *setup)) *harness {
	t.Helper()
	base := fsops.Canonical(t.TempDir())
	h := &harness{t: t, root: filepath.Join(base, "work"), ended: make(chan error, 1)}
	treetest.Must(t, os.Mkdir(h.root, 0o755))
	treetest.Write(t, h.root, files)
	s := setup{config: Config{Rules: fsops.Rules{Allowed: []string{h.root}}, Session: "test"}}
	for _, change := range adjust {
		change(h.root, &s)
	}
	var err error
	s.config.Journal, err = journal.Open(filepath.Join(base, "state"), s.journal)
	treetest.Must(t, err)
	h.journal = s.config.Journal
	serverIn, clientOut, err := os.Pipe()
	treetest.Must(t, err)
	clientIn, serverOut, err := os.Pipe()
	treetest.Must(t, err)
	go func() {
		h.ended <- Serve(context.Background(), s.config, serverIn, serverOut)
		_ = serverOut.Close()
	}()
	t.Cleanup(func() {
		_ = clientOut.Close()
		_, _ = io.Copy(io.Discard, clientIn)
		s.config.Journal.Close()
	})
	h.Client = mcptest.New(clientOut, clientIn)
	h.Roots, h.Modern = s.roots, s.modern
	if !s.modern {
		treetest.Must(t, h.Initialize())
	}
	return h
}

func (h *harness) mustCall(tool string, arguments args) mcptest.Reply {
	h.t.Helper()
	reply, err := h.Call(tool, arguments)
	if err != nil || reply.IsError {
		h.t.Fatalf("%s failed: %v %s", tool, err, reply.Text)
	}
	return reply
}

// callForText returns a result's text, with paths relative to the root.
func (h *harness) callForText(tool string, arguments args) string {
	h.t.Helper()
	return strings.ReplaceAll(h.mustCall(tool, arguments).Text, h.root+string(filepath.Separator), "")
}

// expectError expects an error that contains the given text, and no change.
func (h *harness) expectError(tool string, arguments args, expected string) {
	h.t.Helper()
	before := h.readTree()
	reply, err := h.Call(tool, arguments)
	if err != nil || !reply.IsError || !strings.Contains(reply.Text, expected) {
		h.t.Fatalf("%s %v: got %v %.500q, expected an error with %q", tool, arguments, err, reply.Text, expected)
	}
	treetest.Equal(h.t, before, h.readTree())
}

func (h *harness) readTree() tree { return treetest.Read(h.t, h.root) }

// sendCall sends a call without waiting for its response.
func (h *harness) sendCall(tool string, arguments args) (id int) {
	h.t.Helper()
	line, id := h.EncodeCall(tool, arguments)
	treetest.Must(h.t, h.Send(line))
	return id
}

func (h *harness) receive() (id string, reply mcptest.Reply) {
	h.t.Helper()
	message, err := h.Receive()
	treetest.Must(h.t, err)
	reply, err = message.Reply()
	treetest.Must(h.t, err)
	return string(message.ID), reply
}

func newEdits(old, replacement string) []args {
	return []args{{"oldText": old, "newText": replacement}}
}

func assertEqual[T comparable](t *testing.T, got, expected T) {
	t.Helper()
	if got != expected {
		t.Fatalf("got %#v, expected %#v", got, expected)
	}
}

func assertContains(t *testing.T, text, expected string) {
	t.Helper()
	if !strings.Contains(text, expected) {
		t.Fatalf("got %.1000q, expected it to have %q", text, expected)
	}
}
