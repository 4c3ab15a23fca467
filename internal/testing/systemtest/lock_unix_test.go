//go:build unix

package systemtest

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"undofs/internal/testing/treetest"
)

// startStoppedLockHolder returns a server that is suspended while it holds the journal's lock.
func startStoppedLockHolder(p *workspace) *server {
	s, m := p.serve(), newModel(1, nil)
	s.mustCall(writeCall("busy", ""))
	lock := flock.New(filepath.Join(p.state, "journal.lock"))
	for range 1000 {
		p.must(s.send(writeCall("busy", m.generateLines(5000))))
		sleepRandomly(10 * time.Millisecond)
		p.must(s.process.Process.Signal(syscall.SIGSTOP))
		_, err := syscall.Wait4(s.process.Process.Pid, nil, syscall.WUNTRACED, nil)
		p.must(err)
		free, err := lock.TryLock()
		p.must(err)
		if !free {
			return s
		}
		p.must(lock.Unlock())
		p.must(s.process.Process.Signal(syscall.SIGCONT))
		_, err = s.Receive()
		p.must(err)
	}
	p.Fatal("the server was never stopped while it held the lock")
	return nil
}

func TestKilledLockHolderBlocksNoProcess(t *testing.T) {
	p := newWorkspace(t, nil)
	waiter := p.serve()
	holder := startStoppedLockHolder(p)
	p.must(waiter.send(writeCall("file", "waited")))
	holder.kill()
	response, err := waiter.Receive()
	p.must(err)
	if reply, _ := response.Reply(); reply.IsError || p.readTree()["file"] != "waited" {
		t.Errorf("the queued write was not applied: %s", reply.Text)
	}
	p.run("verify")
}

func TestWaitersTimeOutOnAStoppedLockHolder(t *testing.T) {
	p := newWorkspace(t, treetest.Tree{"file": "old"})
	const shortTimeoutFlag = "--lock-timeout=300ms"
	earlier := p.serve(shortTimeoutFlag)
	holder := startStoppedLockHolder(p)
	for _, s := range []*server{earlier, p.serve(shortTimeoutFlag)} {
		s.expectRefusal(writeCall("file", "refused"), "nothing was changed", "--lock-timeout", "suspended")
		if text := s.mustCall(readCall("file")).Text; text != "old" {
			t.Errorf("the file reads %q", text)
		}
	}
	p.expectOutput(p.runCommand(p.newCommand("undo", shortTimeoutFlag)).stderr, "--lock-timeout", "suspended")

	p.must(holder.process.Process.Signal(syscall.SIGCONT))
	_, err := holder.Receive()
	p.must(err)
	// Processes that timed out are still queued, and must release the lock when they get it.
	p.serve().mustCall(editCall("file", "old", "new"))
	p.run("verify")
}

func TestStopSignalIsDeferredUntilTheLockIsReleased(t *testing.T) {
	p := newWorkspace(t, nil)
	p.user = &syscall.SysProcAttr{Setpgid: true} // as a job of a shell
	s, m := p.serve(), newModel(1, nil)
	s.mustCall(writeCall("busy", ""))
	lock := flock.New(filepath.Join(p.state, "journal.lock"))
	for range 30 {
		p.must(s.send(writeCall("busy", m.generateLines(5000))))
		sleepRandomly(10 * time.Millisecond)
		p.must(s.process.Process.Signal(syscall.SIGTSTP))
		_, err := syscall.Wait4(s.process.Process.Pid, nil, syscall.WUNTRACED, nil)
		p.must(err)
		if isFree, err := lock.TryLock(); !isFree {
			t.Errorf("the server stopped while it held the lock (%v)", err)
		}
		p.must(lock.Unlock())
		p.must(s.process.Process.Signal(syscall.SIGCONT))
		_, err = s.Receive()
		p.must(err)
	}
}
