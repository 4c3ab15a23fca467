//go:build unix

package journal_test

import (
	"fmt"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
)

func TestALargeChangeFitsALowLimitOnOpenFiles(t *testing.T) {
	start := tree{}
	var writes []op
	for i := range 150 {
		name := fmt.Sprintf("top/%d/file", i)
		start[name], writes = "old", append(writes, write(name, "new"))
	}
	f := newFixture(t, start)
	start = f.readTree()

	var usual syscall.Rlimit
	treetest.Must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	treetest.Must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 128, Max: usual.Max}))
	defer func() { treetest.Must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)) }()

	f.commit(writes...)
	f.commit(remove("top"))
	f.undo(journal.Undo{All: true})
	f.expectTree(start)
}
