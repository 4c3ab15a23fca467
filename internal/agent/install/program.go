package install

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"undofs/fsops"
)

// Program is the running undofs binary.
type Program struct {
	Path string
	// StablePath is the path that clients run: Path or, if npm, npx or `go run` may remove that, the path of a copy.
	StablePath string
}

// FindProgram locates the running binary. A copy of it belongs under dataDir.
func FindProgram(dataDir string) (Program, error) {
	path, err := os.Executable()
	// os.Args[0] is preferred, because a package manager's symlink survives upgrades, but it may name a launcher.
	invoked, _ := exec.LookPath(os.Args[0])
	if invoked, _ = filepath.Abs(invoked); fsops.Canonical(invoked) == fsops.Canonical(path) {
		path = invoked
	}
	program := Program{Path: path, StablePath: path}
	resolved := filepath.ToSlash(fsops.Canonical(path))
	if strings.Contains(resolved, "/node_modules/") || strings.Contains(resolved, "/go-build") {
		program.StablePath = filepath.Join(dataDir, "bin", "undofs")
		if runtime.GOOS == "windows" {
			program.StablePath += ".exe"
		}
	}
	return program, err
}

// IsTransient reports whether clients must run a copy of the binary.
func (p Program) IsTransient() bool { return p.Path != p.StablePath }

// NeedsCopy reports whether StablePath is missing or differs from the running binary.
func (p Program) NeedsCopy() bool {
	if !p.IsTransient() {
		return false
	}
	running, err := os.ReadFile(p.Path)
	copied, _ := os.ReadFile(p.StablePath)
	return err != nil || !bytes.Equal(running, copied)
}

// Copy replaces StablePath atomically, because hooks may be starting it.
func (p Program) Copy() error {
	data, err := os.ReadFile(p.Path)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(p.StablePath), 0o700)); err != nil {
		return err
	}
	staged, err := os.CreateTemp(filepath.Dir(p.StablePath), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(data)
	err = errors.Join(err, staged.Chmod(0o755), staged.Sync(), staged.Close())
	if err != nil || os.Rename(staged.Name(), p.StablePath) == nil {
		return err
	}
	// Windows cannot replace a running program, but can rename it.
	oldCopies, _ := filepath.Glob(p.StablePath + ".old-*")
	for _, path := range oldCopies {
		_ = os.Remove(path) // fails while it runs
	}
	if err := os.Rename(p.StablePath, p.StablePath+".old-"+rand.Text()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), p.StablePath)
}
