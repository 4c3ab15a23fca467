package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

// mountUnresponsive covers dir with a FUSE filesystem that has no server, so every access
// blocks as on a lost network mount. It returns a function that unmounts it, or skips the test.
func (p *workspace) mountUnresponsive(dir string) (unmount func()) {
	p.Helper()
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err == nil {
		options := fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device.Fd())
		err = syscall.Mount("unresponsive", dir, "fuse", 0, options)
	}
	if err != nil {
		p.Skipf("this needs to mount a FUSE filesystem, which is not possible here: %v", err)
	}
	unmount = func() {
		_ = device.Close() // fails the blocked calls
		_ = syscall.Unmount(dir, syscall.MNT_DETACH)
	}
	p.Cleanup(unmount)
	return unmount
}

func TestHungMountBlocksNoOtherProject(t *testing.T) {
	p := newWorkspace(t, treetest.Tree{"file": "old"})
	hung := new(*p)
	hung.work = filepath.Join(p.root, "hung")
	treetest.Write(t, hung.work, treetest.Tree{"a": "old"})
	hung.run("run", "--", "rm", "a")
	// The holder is killed with the lock, so its commit may be left for the next process to recover.
	startStoppedLockHolder(hung).kill()
	unmount := p.mountUnresponsive(hung.work)
	watchdog := time.AfterFunc(time.Minute, unmount)

	p.sendHookEvent("UserPromptSubmit")
	p.sendCommandEvent("PreToolUse", "./script")
	p.must(os.Remove(p.path("file")))
	p.sendCommandEvent("PostToolUse", "./script")
	p.run("undo", "--turn", "last")
	treetest.Equal(t, treetest.Tree{"file": "old"}, p.readTree())
	p.serve().mustCall(writeCall("file", "new"))
	for _, command := range [][]string{{"log", "--all"}, {"turns"}, {"status"}, {"prune", "--yes"}, {"verify"}, {"forget", "file", "--yes"}} {
		p.run(command...)
		if !watchdog.Reset(time.Minute) {
			t.Fatalf("undofs %v, or a call before it, waited for the hung mount", command)
		}
	}
	watchdog.Stop()
}
