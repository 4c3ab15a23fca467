package systemtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

var binary string

func TestMain(m *testing.M) {
	binary = os.Getenv("UNDOFS_BINARY") // for a system that has no Go, such as Wine
	if binary != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "undofs-binary")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "undofs.exe")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "undofs/cmd/undofs")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	// Some tests run it as another user.
	if err := errors.Join(build.Run(), os.Chmod(dir, 0o755), os.Chmod(binary, 0o755)); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// watchSources lists the binary's source directories, so that go test drops its cached result when they change.
var watchSources = sync.OnceFunc(func() { _, _ = filepath.Glob("../../../[a-z]*/*/*/*.go") })

// chooseSize returns the size of a test: quick by default, full with UNDOFS_LONG=1.
func chooseSize[T any](quick, full T) T {
	if os.Getenv("UNDOFS_LONG") == "1" {
		return full
	}
	return quick
}

// workspace is a directory with its own journal and home directory.
type workspace struct {
	*testing.T
	root, work, state string
	session           string
	user              *syscall.SysProcAttr
}

func newWorkspace(t *testing.T, tree treetest.Tree) *workspace {
	watchSources()
	root, err := filepath.EvalSymlinks(t.TempDir())
	treetest.Must(t, err)
	p := &workspace{T: t, root: root, work: filepath.Join(root, "work"), state: filepath.Join(root, "home", "state"), session: "tested"}
	treetest.Write(t, root, treetest.Tree{"work": treetest.Directory, "home": treetest.Directory})
	treetest.Write(t, p.work, tree)
	return p
}

func (p *workspace) must(err error) {
	p.Helper()
	treetest.Must(p, err)
}

func (p *workspace) path(name string) string { return filepath.Join(p.work, name) }

func (p *workspace) readTree() treetest.Tree { return treetest.Read(p, p.work) }

func (p *workspace) newCommand(args ...string) *exec.Cmd {
	command := exec.Command(binary, append([]string{"--state-dir", p.state}, args...)...)
	command.Dir, command.SysProcAttr = p.work, p.user
	home := filepath.Join(p.root, "home")
	command.Env = []string{"HOME=" + home, "USERPROFILE=" + home, "PATH=" + os.Getenv("PATH"), "UNDOFS_SESSION=" + p.session}
	return command
}

type commandResult struct {
	stdout, stderr string
	code           int
}

// runCommand runs a command that may fail, but not crash. Any goroutine may call it.
func (p *workspace) runCommand(command *exec.Cmd) commandResult {
	p.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		p.Error(err)
	}
	p.checkNoCrash(stderr.String())
	return commandResult{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func (p *workspace) checkNoCrash(output string) {
	p.Helper()
	if strings.Contains(output, "goroutine ") || strings.Contains(output, "internal error") {
		p.Errorf("undofs crashed:\n%.3000s", output)
	}
}

// run returns the output of a command that must succeed.
func (p *workspace) run(args ...string) string {
	p.Helper()
	result := p.runCommand(p.newCommand(args...))
	if result.code != 0 {
		p.Fatalf("undofs %v: exit code %d\n%s%s", args, result.code, result.stdout, result.stderr)
	}
	return result.stdout
}

// readHistory returns every change, oldest first.
func (p *workspace) readHistory() (changes []types.Change) {
	p.Helper()
	for line := range strings.Lines(p.run("log", "--all", "--json", "--limit", "0")) {
		var change types.Change
		p.must(json.Unmarshal([]byte(line), &change))
		changes = append(changes, change)
	}
	slices.Reverse(changes)
	return changes
}

func (p *workspace) expectOutput(text string, phrases ...string) {
	p.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			p.Errorf("%q is missing from: %.1000s", phrase, text)
		}
	}
}
