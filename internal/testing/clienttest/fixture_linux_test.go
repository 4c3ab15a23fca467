package clienttest

import (
	"context"
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

// stateName needs quoting in every client's shell.
const stateName = "it's the #1 journal"

// fixture is a scratch home directory and project, with one client.
type fixture struct {
	*testing.T
	client
	model         *model
	home, project string
	env           []string
	stdin         string // the standard input of commands
}

func newFixture(t *testing.T, c client) *fixture {
	root := t.TempDir()
	home := filepath.Join(root, "home")
	f := &fixture{T: t, client: c, model: &model{pending: map[string][]call{}}, project: filepath.Join(root, "project")}
	f.home = home
	server := httptest.NewServer(f.model)
	t.Cleanup(server.Close)
	t.Cleanup(f.logLastConversation)
	treetest.Write(t, root, treetest.Tree{
		"home": treetest.Directory, "tmp": treetest.Directory, "project/a.txt": "the first words\n", "project/sub/b.txt": "b\n", "project/sub/c.txt": "c\n",
	})
	variables, files := c.prepare(server.URL, f.project)
	treetest.Write(t, home, files)
	f.env = slices.Concat(variables, []string{
		"HOME=" + home, "TMPDIR=" + filepath.Join(root, "tmp"), "SHELL=/bin/bash", "LANG=C.UTF-8", "DO_NOT_TRACK=1",
		"PATH=" + os.Getenv("UNDOFS_CLIENTS") + ":" + os.Getenv("PATH"),
		"UNDOFS_STATE_DIR=" + filepath.Join(root, stateName),
	})
	f.run("git", "init", "--quiet")
	return f
}

// logLastConversation logs the end of the conversation in the model's last request, if the test has failed.
func (f *fixture) logLastConversation() {
	requests := f.model.listRequests()
	if !f.Failed() || len(requests) == 0 {
		return
	}
	var request struct{ Messages, Input, Contents json.RawMessage }
	_ = json.Unmarshal([]byte(requests[len(requests)-1]), &request)
	conversation := slices.Concat(request.Messages, request.Input, request.Contents)
	f.Logf("the last request ends with %s", conversation[max(0, len(conversation)-2000):])
}

// tryRun returns the standard output of command, and logs all of its output.
func (f *fixture) tryRun(command ...string) (string, error) {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.Context(), 3*time.Minute)
	defer cancel()
	process := exec.CommandContext(ctx, "env", command...) // env searches the fixture's PATH
	process.Dir = f.project
	process.Env = f.env
	process.WaitDelay = time.Minute
	var stderr strings.Builder
	process.Stdin = strings.NewReader(f.stdin)
	process.Stderr = &stderr
	output, err := process.Output()
	f.Logf("%q\n%s%s", command, output, &stderr)
	return string(output), err
}

func (f *fixture) run(command ...string) string {
	f.Helper()
	output, err := f.tryRun(command...)
	treetest.Must(f, err)
	return output
}

func (f *fixture) runUndofs(args ...string) string {
	f.Helper()
	return f.run(append([]string{os.Getenv(binaryVariable)}, args...)...)
}

// sendPrompt sends a prompt, to which the model responds with calls. A prompt is one word, since a client may quote several.
func (f *fixture) sendPrompt(flags []string, prompt string, calls ...call) {
	f.Helper()
	f.model.addScript(prompt, slices.Concat(f.preamble, calls)...)
	f.run(slices.Concat(f.start, flags, f.beforePrompt, []string{prompt})...)
}

// sendRefusedPrompt is sendPrompt for calls that the client may refuse, after which some clients exit with an error.
// It fails unless the model has issued a call.
func (f *fixture) sendRefusedPrompt(flags []string, prompt string, calls ...call) {
	f.Helper()
	f.model.addScript(prompt, slices.Concat(f.preamble, calls)...)
	_, err := f.tryRun(slices.Concat(f.start, flags, f.beforePrompt, []string{prompt})...)
	if f.model.countPending(prompt) >= len(calls) {
		f.Fatalf("the model issued no call; the client's error is %v", err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.project, name) }

func (f *fixture) readFiles() treetest.Tree {
	tree := treetest.Read(f, f.project)
	for name := range tree {
		if strings.HasPrefix(name, ".") || name == "opencode.json" {
			delete(tree, name)
		}
	}
	return tree
}

type turn struct {
	Session, Client, Prompt string
	Changes                 int
}

func (f *fixture) listTurns() (turns []turn) {
	f.Helper()
	for line := range strings.Lines(f.runUndofs("turns", "--json")) {
		var listed turn
		treetest.Must(f, json.Unmarshal([]byte(line), &listed))
		turns = append(turns, listed)
	}
	return turns
}

func forEachClient(t *testing.T, test func(*fixture)) {
	for _, c := range clients {
		t.Run(c.name+c.version, func(t *testing.T) { test(newFixture(t, c)) })
	}
}

// findClient returns the client whose name, followed by its version if it has one, is id.
func findClient(id string) client {
	return clients[slices.IndexFunc(clients, func(c client) bool { return c.name+c.version == id })]
}
