package bench

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// workspace is a directory to work in, and a private state directory beside it.
type workspace struct {
	dir, state string
	env        []string
	generator  *textGenerator
}

func (u *suite) newWorkspace() workspace {
	home := mustGet(os.MkdirTemp(u.scratch, ""))
	w := workspace{dir: filepath.Join(home, "work"), state: filepath.Join(home, "state"), generator: &textGenerator{corpus: u.source}}
	must(os.Mkdir(w.dir, 0o755))
	return w
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

// writeFile writes a file directly, not through the server, and returns its path.
func (w workspace) writeFile(name, content string) string {
	path := w.path(name)
	must(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	return path
}

// populate fills numbered directories under name with files of new content, and returns their paths.
func (w workspace) populate(name string, files, perDirectory, size int) (paths []string) {
	for i := range files {
		paths = append(paths, w.writeFile(fmt.Sprintf("%s/%d/source_%d.go", name, i/perDirectory, i), w.generator.generateUnique(size)))
	}
	return paths
}

// expectContent checks a file's content.
func expectContent(path, content string) {
	expect(string(mustGet(os.ReadFile(path))) == content, "%s does not hold what it should", path)
}

// copyTree returns the path of the workspace's copy of tree, which it creates on first use.
func (w workspace) copyTree(tree string) string {
	path := w.path("tree")
	if _, err := os.Stat(path); err != nil {
		must(os.CopyFS(path, os.DirFS(tree)))
		w.syncDisk()
	}
	return path
}

// syncDisk keeps the cost of writing a setup out of the first sync that is timed.
func (w workspace) syncDisk() { w.run("", "sync") }

// countEntries returns how many entries under a directory have a name with this ending, and their bytes.
func countEntries(dir, suffix string) (entries int) {
	must(filepath.Walk(dir, func(path string, _ fs.FileInfo, err error) error {
		if err == nil && path != dir && strings.HasSuffix(path, suffix) {
			entries++
		}
		return err
	}))
	return entries
}

func (w workspace) newCommand(argv ...string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = w.dir
	command.Env = append(os.Environ(), "UNDOFS_STATE_DIR="+w.state, "XDG_STATE_HOME="+w.state, "XDG_CONFIG_HOME="+w.state,
		"UNDOFS_SESSION=", "CLAUDE_CODE_SESSION_ID=", "CLAUDE_PROJECT_DIR=")
	command.Env = append(command.Env, w.env...)
	return command
}

// run times a command that must succeed.
func (w workspace) run(input string, argv ...string) response {
	return w.runExpectingCode(0, input, argv...)
}

// runExpectingCode times a command that must end with this exit code.
func (w workspace) runExpectingCode(code int, input string, argv ...string) response {
	var output bytes.Buffer
	command := w.newCommand(argv...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &output, &output
	start := time.Now()
	err := command.Run()
	elapsed := time.Since(start)
	expect(command.ProcessState.ExitCode() == code, "%s: %v: %.500s", strings.Join(argv, " "), err, output.String())
	return response{output.String(), elapsed}
}
