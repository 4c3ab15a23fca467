package faulttest

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
)

// call is a disk call that is about to be made.
type call struct {
	op, path string
	execute  func() error
}

// effect is how much of a call that fails reaches the disk.
type effect string

const (
	none  effect = "with no effect"
	whole effect = "having taken effect"
	torn  effect = "partially written"
)

var effects = []effect{none, whole, torn}

const never = math.MaxInt

// fault is what happens at one numbered disk call of a process, and after it.
type fault struct {
	at     int
	effect effect
	err    error
	// recurs reports whether a later call fails too.
	recurs func(first, later call) bool
	// concurrentWrite, in place of an error, is another program's work just before the call.
	concurrentWrite func(call)

	mu    sync.Mutex
	ops   []string // of the calls so far
	files []string // the last name in each one's path
	first *call    // nil until the fault is injected
	// unfinished holds the files that a dead process would have left: their removal is no intercepted call.
	unfinished map[string][]byte
}

var errKilled = errors.New("the process was killed")

func newKillFault(at int, e effect) *fault {
	return &fault{at: at, effect: e, err: errKilled, recurs: func(_, _ call) bool { return true }}
}

// run calls work in a simulated process, into which it injects the fault.
func (f *fixture) run(injected *fault, work func(*fixture, *journal.Journal) error) error {
	j := f.openJournal(fsops.Disk{Intercept: func(op, path string, do func() error) error {
		injected.mu.Lock()
		defer injected.mu.Unlock()
		switch {
		case op == "exchange" && f.isTargetBusy:
			return fsops.ErrBusyTarget
		case op == "exchange" && (f.noExchange || runtime.GOOS == "windows"):
			f.replacing[path] = true
			return errors.ErrUnsupported
		case op == "rename" && f.crossDevice && !f.hasReturnedEXDEV:
			f.hasReturnedEXDEV = true
			return syscall.EXDEV
		case op == "resize":
			defer func() { f.replacing[path] = true }()
		case op == "replace", op == "overwrite":
			defer delete(f.replacing, path)
		}
		faulty := func() error { return injected.intercept(f, call{op, path, do}) }
		if f.observe != nil {
			return f.observe(call{op, path, faulty})
		}
		return faulty()
	}})
	err := work(f, j)
	j.Close()
	for path, data := range injected.unfinished {
		treetest.Must(f, os.WriteFile(path, data, 0o600))
	}
	return err
}

func (injected *fault) intercept(f *fixture, c call) error {
	injected.ops = append(injected.ops, c.op)
	injected.files = append(injected.files, filepath.Base(c.path))
	switch {
	case injected.first != nil && injected.recurs != nil && injected.recurs(*injected.first, c):
		return injected.err
	case len(injected.ops)-1 != injected.at:
		return c.execute()
	}
	injected.first = &c
	if injected.concurrentWrite != nil {
		injected.concurrentWrite(c)
		return c.execute()
	}
	if injected.effect == whole {
		_ = c.execute()
	} else if injected.effect == torn && canTear(c.op) {
		tearWrite(f, c)
	}
	if errors.Is(injected.err, errKilled) {
		injected.unfinished = map[string][]byte{}
		for _, path := range f.listTempFiles(f.root, "..undofs-", ".journal.db") {
			injected.unfinished[path], _ = os.ReadFile(path)
		}
	}
	return injected.err
}

func canTear(op string) bool { return op == "append" || op == "resize" || op == "overwrite" }

// tearWrite lets only the first half of a write through: for an append by bytes, and otherwise by sectors.
func tearWrite(f *fixture, c call) {
	before, beforeErr := os.ReadFile(c.path)
	treetest.Must(f, errors.Join(beforeErr, c.execute()))
	after, err := os.ReadFile(c.path)
	treetest.Must(f, err)
	switch half := (len(before) + len(after)) / 2; {
	case c.op == "append":
		after = after[:half]
	case c.op == "overwrite":
		written := half / 2 &^ 511
		copy(after[written:], before[written:])
	case len(after) > len(before):
		after = after[:max(len(before), half&^511)]
	}
	treetest.Must(f, os.WriteFile(c.path, after, 0))
}

// listTempFiles returns the paths under dir whose names have one of the prefixes.
func (f *fixture) listTempFiles(dir string, prefixes ...string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		for _, prefix := range prefixes {
			if strings.HasPrefix(filepath.Base(path), prefix) {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths
}

// forEachCrashPoint calls runCase with every call's number and each effect that it can have.
func (s *sweep) forEachCrashPoint(runCase func(at int, e effect)) {
	for at := range s.ops {
		for _, e := range effects {
			// Calls run in parallel, so an append's number can vary between runs.
			if e != torn || slices.ContainsFunc(s.ops[max(at-2, 0):min(at+3, len(s.ops))], canTear) {
				runCase(at, e)
			}
		}
	}
}
