package bench

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"undofs/fsops"
)

var otherServer = flag.String("server", "", "the `COMMAND` of the MCP server to compare with, in place of the reference server")

// suite is the state of one top-level benchmark.
type suite struct {
	binary, tree, scratch string
	source                *corpus
	running               []*server
}

// newSuite builds the binary. TMPDIR selects the disk.
func newSuite(b *testing.B) *suite {
	u := &suite{scratch: fsops.Canonical(b.TempDir()), binary: filepath.Join(b.TempDir(), "undofs.exe")}
	u.tree = filepath.Join(strings.TrimSpace(workspace{}.run("", "go", "env", "GOROOT").text), "src")
	u.source = loadCorpus(u.tree)
	workspace{env: []string{"CGO_ENABLED=0"}}.run("", "go", "build", "-o", u.binary, "undofs/cmd/undofs")
	b.Cleanup(func() { u.stopServers(0) })
	return u
}

func (u *suite) newServer() *server { return u.startServer(u.newWorkspace(), u.binary) }

func (u *suite) runCLI(w workspace, arguments ...string) response {
	return w.run("", append([]string{u.binary}, arguments...)...)
}

// failure is the panic value that aborts a measurement. [catchFailure] converts it to an error.
type failure struct{ error }

func catchFailure(job func()) (err error) {
	defer func() {
		value := recover()
		if failed, ok := value.(failure); ok {
			err = failed.error
		} else if value != nil {
			panic(value)
		}
	}()
	job()
	return nil
}

func must(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		panic(failure{err})
	}
}

func mustGet[T any](value T, err error) T {
	must(err)
	return value
}

func expect(condition bool, format string, args ...any) {
	if !condition {
		must(fmt.Errorf(format, args...))
	}
}
