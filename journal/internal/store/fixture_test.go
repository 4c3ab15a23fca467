package store_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

var ctx = context.Background()

// fixture is a journal, and the directory whose changes it records.
type fixture struct {
	*journal.Journal
	t       *testing.T
	workDir string
	scope   types.Scope
}

func newFixture(t *testing.T) *fixture {
	root, err := os.MkdirTemp("/dev/shm", "undofs-store") // syncs cost nothing there
	if err != nil {
		root = t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	f := &fixture{t: t, workDir: filepath.Join(fsops.Canonical(root), "work")}
	treetest.Must(t, os.Mkdir(f.workDir, 0o755))
	f = f.openSecondProcess()
	f.scope.Boundary, err = f.Boundary(fsops.Rules{Allowed: []string{f.workDir}})
	treetest.Must(t, err)
	return f
}

func (f *fixture) openSecondProcess() *fixture {
	j, err := journal.Open(filepath.Join(f.workDir, "..", "state"), journal.Options{LockWait: 20 * time.Second})
	treetest.Must(f.t, err)
	f.t.Cleanup(j.Close)
	return &fixture{j, f.t, f.workDir, f.scope}
}

func (f *fixture) databasePath() string { return filepath.Join(f.Dir(), "journal.db") }

func (f *fixture) walPath() string { return filepath.Join(f.Dir(), "journal.log") }

func (f *fixture) write(name, data string) (uint64, error) {
	result, err := f.Commit(ctx, journal.Request{Boundary: f.scope.Boundary, Build: func(p *journal.Plan) error {
		return p.Write(filepath.Join(f.workDir, name), []byte(data))
	}})
	if err != nil {
		return 0, err
	}
	return result.ID, nil
}

// makeVersion returns what writeVersions writes in a change. The third has many chunks.
func makeVersion(id uint64) string {
	random, text := rand.New(rand.NewPCG(id, 0)), new(strings.Builder)
	for lines := 0; lines < 3 || id == 3 && lines < 3000; lines++ {
		fmt.Fprintln(text, random.Uint64())
	}
	return text.String()
}

func (f *fixture) writeVersions(changes uint64) {
	for id := uint64(1); id <= changes; id++ {
		_, err := f.write("file", makeVersion(id))
		treetest.Must(f.t, err)
	}
}

// readWritten returns the bytes that a change wrote.
func (f *fixture) readWritten(id uint64) (string, error) {
	change, err := f.Change(ctx, f.scope, id)
	if err != nil {
		return "", err
	}
	reader, err := f.StateAt(ctx, change.Files[0].Path, types.Revision{ID: change.ID})
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(reader)
	return string(data), err
}

func (f *fixture) verifyProblems() string {
	report, err := f.Verify(ctx)
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(report.Problems, "\n")
}

// modifyBucket modifies one bucket directly through bbolt.
func (f *fixture) modifyBucket(bucket string, change func(*bolt.Bucket) error) {
	f.Close() // which checkpoints the WAL
	db, err := bolt.Open(f.databasePath(), 0o600, nil)
	treetest.Must(f.t, err)
	err = db.Update(func(tx *bolt.Tx) error { return change(tx.Bucket([]byte(bucket))) })
	treetest.Must(f.t, errors.Join(err, db.Close()))
}
