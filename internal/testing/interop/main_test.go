//go:build linux

package interop

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"undofs/internal/testing/treetest"
)

var scratch string

func TestMain(m *testing.M) {
	var err error
	scratch, err = os.MkdirTemp("", "undofs-interop-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", scratch, "undofs/cmd/undofs").CombinedOutput()
})

// getCommands returns the commands of both servers. Every test calls it first.
func getCommands(t *testing.T) (reference, undofs []string) {
	t.Helper()
	if os.Getenv("UNDOFS_INTEROP") != "1" {
		t.Skip("this needs Node, and runs with UNDOFS_INTEROP=1")
	}
	script, err := filepath.Abs("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	treetest.Must(t, err)
	if _, err := os.Stat(script); err != nil {
		t.Fatal("the npm packages are absent: run `npm ci` in internal/testing/interop")
	}
	if output, err := build(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return []string{"node", script}, []string{filepath.Join(scratch, "undofs")}
}

// makeTempDir returns a new directory by its real name.
func makeTempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	treetest.Must(t, err)
	return dir
}

var goSource = sync.OnceValues(func() (string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	return filepath.Join(strings.TrimSpace(string(root)), "src"), err
})
