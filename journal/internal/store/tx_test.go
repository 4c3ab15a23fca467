package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/store/internal/chunk"
)

// noSync skips syncs, for the tests without power cuts.
var noSync = fsops.Disk{Intercept: func(op, _ string, call func() error) error {
	if op == "sync" {
		return nil
	}
	return call()
}}

func newDirectory(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "undofs-store")
	if err != nil {
		dir = t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return fsops.Canonical(dir)
}

// newProcess returns a store that shares nothing with the others in dir but the files.
func newProcess(t *testing.T, dir string) *Store {
	s := New(dir, time.Minute, noSync)
	t.Cleanup(s.Close)
	return s
}

func (s *Store) withLock(fn func(*Tx) error) error {
	tx, err := s.Begin(context.Background(), true)
	if err != nil {
		return err
	}
	defer tx.Close()
	return fn(tx)
}

func keepNothing(Viewer, *ContentSet) error { return nil }

var notes = Table[string]{Bucket: Reviewed}

// expectRows checks every way of reading a table against a map.
func expectRows(t *testing.T, tx *Tx, expected map[string]string, key string) {
	t.Helper()
	prefix := key[:1]
	var expectedRows []Row[string]
	var before *string
	for _, k := range slices.Sorted(maps.Keys(expected)) {
		if strings.HasPrefix(k, prefix) {
			expectedRows = append(expectedRows, Row[string]{k, expected[k]})
		}
		if strings.HasPrefix(k, prefix) && k < key {
			before = new(expected[k])
		}
	}
	if rows, err := notes.All(tx, prefix); err != nil || !slices.Equal(rows, expectedRows) {
		t.Fatalf("All(%q) gives %.20v, %v; expected %.20v", prefix, rows, err, expectedRows)
	}
	if record, err := notes.Before(tx, prefix, key); err != nil || !reflect.DeepEqual(record, before) {
		t.Fatalf("Before(%q) gives %.20v, %v; expected %.20v", key, *cmp.Or(record, new("nil")), err, *cmp.Or(before, new("nil")))
	}
	if value, err := notes.Get(tx, key); err != nil || (value != nil) != (expected[key] != "") || value != nil && *value != expected[key] {
		t.Fatalf("Get(%q) is wrong: %v", key, err)
	}
}

func TestCommitsAreVisibleToOtherProcesses(t *testing.T) {
	t.Parallel()
	dir, random := newDirectory(t), rand.New(rand.NewPCG(1, 2))
	processes := []*Store{newProcess(t, dir), newProcess(t, dir), newProcess(t, dir)}
	committed := map[string]string{}
	for round := range 1500 {
		process := processes[random.IntN(len(processes))]
		treetest.Must(t, process.withLock(func(tx *Tx) error {
			now := maps.Clone(committed)
			for range random.IntN(6) {
				key := fmt.Sprintf("%c%d", 'a'+random.IntN(3), random.IntN(12))
				expectRows(t, tx, now, key)
				switch n := random.IntN(400); {
				case n < 160:
					delete(now, key)
					treetest.Must(t, notes.Delete(tx, key))
				case n == 160: // too large for the WAL
					treetest.Must(t, notes.Put(tx, "z", strings.Repeat("z", maxFrame+round)))
				default:
					now[key] = fmt.Sprint(round)
					treetest.Must(t, notes.Put(tx, key, now[key]))
				}
				expectRows(t, tx, now, key)
			}
			ending := random.IntN(20)
			if ending < 3 {
				return nil // without committing
			}
			committed = now
			return []func() error{tx.CheckpointWAL, tx.CommitAsync, tx.Commit}[min(ending-3, 2)]()
		}))
		switch random.IntN(100) {
		case 0:
			treetest.Must(t, process.Compact(t.Context(), process, keepNothing))
		case 1, 2:
			process.Close()
		}
	}
}

func newBlob(data []byte) Blob { return Blob{Content: fsops.ContentOf(data), Data: data} }

func TestPendingCommitsSurviveCheckpointAndCompaction(t *testing.T) {
	t.Parallel()
	dir := newDirectory(t)
	first, needed := newProcess(t, dir), newBlob([]byte("what recovery restores"))
	var all []*Pending
	for progressValue := range Progress(3) {
		treetest.Must(t, first.withLock(func(tx *Tx) error {
			entry := &Entry{Steps: []Step{{Path: "/a", Before: fsops.State{Kind: fsops.File, Content: needed.Content}}}}
			treetest.Must(t, errors.Join(tx.Put(needed), tx.Append(entry)))
			all = append(all, &Pending{Entries: []uint64{entry.ID}, Batches: [][]Step{entry.Steps}})
			return errors.Join(tx.SetPending(all[progressValue]), tx.SetProgress(all[progressValue], progressValue), tx.CheckpointWAL())
		}))
	}
	treetest.Must(t, first.withLock(func(tx *Tx) error { return errors.Join(tx.DeletePending(all[1]), tx.Commit()) }))
	treetest.Must(t, first.Compact(t.Context(), first, keepNothing))
	treetest.Must(t, newProcess(t, dir).withLock(func(tx *Tx) error {
		commits, err := tx.ListPending()
		if len(commits) != 2 || commits[0].Progress != 0 || commits[1].Progress != 2 || commits[1].ID() != 3 {
			t.Errorf("pending: %+v", commits)
		}
		if isRemoved, err := tx.RemoveEntries(all[0].Entries); isRemoved || err != nil {
			t.Errorf("RemoveEntries in the middle of the chain = %t, %v; expected false, nil", isRemoved, err)
		}
		_, readErr := ReadAll(tx.View, needed.Content)
		return errors.Join(err, readErr)
	}))
}

func TestCommitIsRecoverableOnceAwaitedDirectoryExists(t *testing.T) {
	t.Parallel()
	old, renamed := filepath.FromSlash("/old/sub"), filepath.FromSlash("/new/sub")
	treetest.Must(t, newProcess(t, newDirectory(t)).withLock(func(tx *Tx) error {
		expectRecoverable := func(availableDir string, expected int) {
			t.Helper()
			recoverable, err := tx.ListRecoverable(func(directory string) bool { return directory == availableDir })
			if len(recoverable) != expected || err != nil {
				t.Errorf("with %q available, %d commits are recoverable, expected %d: %v", availableDir, len(recoverable), expected, err)
			}
		}
		pending := &Pending{Entries: []uint64{1}}
		treetest.Must(t, errors.Join(tx.SetPending(pending), tx.SetAwaitedDirs(pending, []string{old})))
		expectRecoverable("", 0)
		expectRecoverable(old, 1)
		treetest.Must(t, tx.SetRenames([]Rename{{From: filepath.Dir(old), To: filepath.Dir(renamed), Through: 1}}))
		expectRecoverable(renamed, 1)
		treetest.Must(t, tx.SetPending(pending))
		expectRecoverable("", 1)
		return nil
	}))
}

func TestSaver(t *testing.T) {
	t.Parallel()
	process, random := newProcess(t, newDirectory(t)), rand.NewChaCha8([32]byte{})
	large, small := make([]byte, 2*blockSize+1000), newBlob([]byte("small"))
	_, _ = random.Read(large)
	var saver *Saver
	treetest.Must(t, process.withLock(func(tx *Tx) error {
		saver = tx.NewSaver(process.withLock)
		return nil
	}))
	content, err := saver.PutStream(bytes.NewReader(large), int64(len(large)))
	treetest.Must(t, errors.Join(err, saver.Put(small, newBlob(nil), small)))
	treetest.Must(t, process.withLock(func(tx *Tx) error { return errors.Join(saver.Finish(tx), tx.Commit()) }))
	for _, expected := range []Blob{{Content: content, Data: large}, small} {
		if data, err := ReadAll(process.withLock, expected.Content); err != nil || !bytes.Equal(data, expected.Data) {
			t.Errorf("%d bytes are not read back: %v", expected.Size, err)
		}
	}
	treetest.Must(t, process.Compact(t.Context(), process, keepNothing))
	if err := process.withLock(saver.Finish); !errors.Is(err, ErrStale) {
		t.Errorf("after a compaction: %v", err)
	}
}

func TestEditsShareChunksAndReadBack(t *testing.T) {
	t.Parallel()
	process, random := newProcess(t, newDirectory(t)), rand.New(rand.NewPCG(3, 4))
	randomBytes := func(size int) (data []byte) {
		for range size {
			data = append(data, byte(random.Uint32()))
		}
		return data
	}
	earlier := newBlob(randomBytes(10 * chunk.MaxSize))
	treetest.Must(t, process.withLock(func(tx *Tx) error {
		treetest.Must(t, tx.Put(earlier))
		for range 200 {
			size := len(earlier.Data)
			start := []int{0, size, random.IntN(size)}[min(random.IntN(8), 2)]
			end := min(start+random.IntN(3000), size)
			edited, chunks := newBlob(slices.Concat(earlier.Data[:start], randomBytes(random.IntN(3000)), earlier.Data[end:])), tx.head.LastChunk
			edited.Base = &earlier
			treetest.Must(t, tx.Put(edited))
			if data, err := ReadAll(tx.View, edited.Content); err != nil || !bytes.Equal(data, edited.Data) {
				t.Fatalf("an edit from %d to %d is not read back: %v", start, end, err)
			}
			if added := tx.head.LastChunk - chunks; added > 6 {
				t.Fatalf("an edit from %d to %d adds %d chunks", start, end, added)
			}
			earlier = newBlob(edited.Data)
		}
		return nil
	}))
}

func TestOwnPanicIsNotCorruption(t *testing.T) {
	t.Parallel()
	process := newProcess(t, newDirectory(t))
	func() {
		defer func() {
			if recover() == nil {
				t.Error("the panic was recovered")
			}
		}()
		_ = process.withLock(func(tx *Tx) error {
			return tx.run(func() error { panic("a bug") })
		})
	}()
	treetest.Must(t, process.withLock((*Tx).Commit))
}
