package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
)

// mount mounts something until the test ends, or skips the test.
func (p *workspace) mount(source, target, filesystem string, flags uintptr, options string) {
	p.Helper()
	if err := syscall.Mount(source, target, filesystem, flags, options); err != nil {
		p.Skipf("this needs to mount, which is not possible here: %v", err)
	}
	p.Cleanup(func() { _ = syscall.Unmount(target, syscall.MNT_DETACH) })
}

func TestDirectoriesOfAContainerImage(t *testing.T) {
	image := treetest.Tree{
		"app": treetest.Directory, "app/main": "code", "app/lib": treetest.Directory, "app/lib/util": "more code",
		"app/link": treetest.Link("main"), "empty": treetest.Directory,
	}
	for name, c := range map[string]struct {
		call  call
		files int
	}{
		"delete":       {deleteCall("app"), 1},
		"delete empty": {deleteCall("empty"), 5},
		"move":         {moveCall("app", "empty/app"), 6},
	} {
		t.Run(name, func(t *testing.T) {
			p := newWorkspace(t, nil)
			treetest.Write(t, filepath.Join(p.root, "lower"), image)
			treetest.Write(t, p.root, treetest.Tree{"upper": treetest.Directory, "scratch": treetest.Directory})
			p.mount("overlay", p.work, "overlay", 0, fmt.Sprintf("lowerdir=%s/lower,upperdir=%[1]s/upper,workdir=%[1]s/scratch,redirect_dir=off", p.root))
			before := treetest.ReadWithModes(t, p.work)
			s := p.serve()
			s.mustCall(c.call)
			if after := p.readTree(); len(after) != c.files || name == "move" && after["empty/app/lib/util"] != "more code" {
				t.Errorf("the tree is %q", after)
			}
			s.mustCall(undoCall())
			treetest.Equal(t, before, treetest.ReadWithModes(t, p.work))
			p.run("verify")
		})
	}
}

func TestABindMountedFileIsRewrittenInPlace(t *testing.T) {
	for name, directoryFlags := range map[string]uintptr{"in a writable directory": 0, "in a read-only directory": syscall.MS_RDONLY} {
		t.Run(name, func(t *testing.T) {
			p := newWorkspace(t, treetest.Tree{"app.conf": ""})
			host := filepath.Join(p.root, "host.conf")
			p.must(os.WriteFile(host, []byte("port = 1\n"), 0o644))
			p.mount(p.work, p.work, "", syscall.MS_BIND, "")
			p.mount("", p.work, "", syscall.MS_BIND|syscall.MS_REMOUNT|directoryFlags, "")
			p.mount(host, p.path("app.conf"), "", syscall.MS_BIND, "")
			expectOnHost := func(expected string) {
				t.Helper()
				if actual, err := os.ReadFile(host); string(actual) != expected {
					t.Fatalf("the host has %q (%v), expected %q", actual, err, expected)
				}
			}
			s := p.serve()
			p.expectOutput(string(s.mustCall(editCall("app.conf", "1", "8080")).Raw), "rewritten in place")
			expectOnHost("port = 8080\n")
			s.mustCall(undoCall())
			expectOnHost("port = 1\n")
			s.expectRefusal(deleteCall("app.conf"), p.path("app.conf"))
			treetest.Equal(t, treetest.Tree{"app.conf": "port = 1\n"}, p.readTree())
		})
	}
}
