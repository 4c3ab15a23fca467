package review

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// fixture is a directory with a journal, an agent that works in it, and a page.
type fixture struct {
	t       testing.TB
	dir     string
	journal *journal.Journal
	agent   types.Agent
	calls   int

	server *Server
	stop   func()
}

func newFixture(t testing.TB, tree treetest.Tree) *fixture {
	t.Helper()
	j, err := journal.Open(t.TempDir(), journal.Options{})
	treetest.Must(t, err)
	t.Cleanup(j.Close)
	p := &fixture{t: t, dir: fsops.Canonical(t.TempDir()), journal: j, agent: types.Agent{Session: "one", Client: "agent"}}
	p.writeFiles(tree)
	return p
}

// writeFiles writes tree directly, outside any call.
func (p *fixture) writeFiles(tree treetest.Tree) {
	p.t.Helper()
	treetest.Write(p.t, p.dir, tree)
}

// runTurn begins a turn, in which the agent writes a tree.
func (p *fixture) runTurn(prompt string, tree treetest.Tree) {
	p.t.Helper()
	p.agent.TurnKey = fmt.Sprint(p.calls)
	_, err := p.journal.BeginTurn(p.t.Context(), p.agent, types.Prompt{Text: prompt, Project: p.dir})
	treetest.Must(p.t, err)
	p.runCall(func() { p.writeFiles(tree) })
}

// runCall runs work as one of the agent's shell commands.
func (p *fixture) runCall(work func()) {
	p.t.Helper()
	p.calls++
	capture := types.Capture{Tool: "Bash", Command: "work", Call: fmt.Sprint(p.calls), Project: p.dir}
	capture.Agent = &p.agent
	_, err := p.journal.BeginCapture(p.t.Context(), capture)
	treetest.Must(p.t, err)
	work()
	_, err = p.journal.EndCapture(p.t.Context(), types.Capture{Call: capture.Call}, types.CallResult{})
	treetest.Must(p.t, err)
}

func (p *fixture) must(err error) {
	p.t.Helper()
	treetest.Must(p.t, err)
}

func (p *fixture) runGit(arguments ...string) string {
	p.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, arguments...)...)
	command.Dir, command.Env = p.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := command.CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %s: %v: %s", arguments[0], err, output)
	}
	return string(output)
}

// commitAll commits every file, in a new repository if there is none.
func (p *fixture) commitAll() {
	p.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		p.t.Skip("this test needs git")
	}
	p.runGit("init", "-q", "--initial-branch=main")
	p.runGit("add", "-A")
	p.runGit("commit", "-qm", "commit")
}

// startServer starts a server for dir, after stopping the previous one.
func (p *fixture) startServer(dir string) {
	p.t.Helper()
	if p.stop != nil {
		p.stop()
	}
	server, err := Listen(Options{Journal: p.journal, Dir: dir})
	treetest.Must(p.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Serve(ctx); err != nil {
			p.t.Error(err)
		}
	}()
	p.server = server
	p.stop = func() {
		cancel()
		<-stopped
	}
	p.t.Cleanup(p.stop)
}

// assertTree compares the whole directory with expected.
func (p *fixture) assertTree(expected treetest.Tree) {
	p.t.Helper()
	treetest.Equal(p.t, expected, treetest.Read(p.t, p.dir))
}

// makeLines returns count numbered lines, with " edited" appended to the given ones.
func makeLines(count int, edited ...int) string {
	all := make([]string, count)
	for i := range all {
		all[i] = fmt.Sprintf("line %d\n", i+1)
	}
	for _, number := range edited {
		all[number-1] = fmt.Sprintf("line %d edited\n", number)
	}
	return strings.Join(all, "")
}
