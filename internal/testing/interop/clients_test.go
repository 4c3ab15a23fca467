//go:build linux

package interop

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestOfficialClients(t *testing.T) {
	for _, script := range []string{"sdk.js", "client.js"} {
		for _, transport := range []string{"stdio", "streamable-http"} {
			t.Run(script+" "+transport, func(t *testing.T) {
				_, undofs := getCommands(t)
				t.Setenv("UNDOFS_TOKEN", "interop")
				dir := makeTempDir(t)
				client := exec.Command("node", "clients/"+script, undofs[0], dir)
				if transport != "stdio" {
					client.Args = append(client.Args, startHTTPServer(t, undofs[0], dir))
				}
				if output, err := client.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, output)
				}
			})
		}
	}
}

// startHTTPServer serves the directories that clients/drive.js uses in dir, and returns the URL.
func startHTTPServer(t *testing.T, binary, dir string) string {
	t.Helper()
	root := filepath.Join(dir, "first root é")
	treetest.Must(t, os.Mkdir(root, 0o755))
	server := exec.Command(binary, "--transport", "streamable-http", "--state-dir", filepath.Join(dir, "state"), root)
	server.Env = append(os.Environ(), "HOST=127.0.0.1", "PORT=0")
	stderr, err := server.StderrPipe()
	treetest.Must(t, err)
	treetest.Must(t, server.Start())
	t.Cleanup(func() {
		treetest.Must(t, server.Process.Signal(syscall.SIGTERM))
		treetest.Must(t, server.Wait())
	})
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "Listening on "); found {
			return url
		}
	}
	t.Fatal("the server exited without listening")
	return ""
}
