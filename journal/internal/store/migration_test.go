//go:build unix

package store_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/store"
)

func encodeProgress(id uint64, progressValue store.Progress) []byte {
	return appendChecksum("", binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, id), uint32(progressValue)))
}

// unpackFormat1 returns a state directory that holds format 1's sample journal.
func unpackFormat1(t *testing.T) string {
	compressed, err := os.ReadFile("../../../migrations/testdata/format1.db.gz")
	treetest.Must(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	treetest.Must(t, err)
	data, err := io.ReadAll(reader)
	treetest.Must(t, err)
	dir := fsops.Canonical(t.TempDir())
	treetest.Write(t, dir, treetest.Tree{"journal.db": string(data)})
	return dir
}

// newInterruptedJournal returns format 1's sample with a commit under way.
func newInterruptedJournal(t *testing.T, pending store.Pending, progress []byte) string {
	dir := unpackFormat1(t)
	db, err := bolt.Open(filepath.Join(dir, "journal.db"), 0o600, &bolt.Options{NoSync: true})
	treetest.Must(t, err)
	defer db.Close()
	treetest.Must(t, db.Update(func(tx *bolt.Tx) error {
		state := tx.Bucket([]byte("state"))
		put := func(key string, record any) error {
			payload, err := store.Encode(record)
			return errors.Join(err, state.Put([]byte(key), appendChecksum(key, payload)))
		}
		var head map[int]any
		stored := state.Get([]byte("head"))
		treetest.Must(t, store.Decode(stored[:len(stored)-crc32.Size], &head))
		head[5] = pending.ID()
		return errors.Join(put("head", head), put("pending", pending))
	}))
	if progress != nil {
		treetest.Must(t, os.WriteFile(filepath.Join(dir, "progress"), progress, 0o600))
	}
	return dir
}

// crashDuringMigration stops a process at the migration's one commit, before or after that takes effect.
func crashDuringMigration(t *testing.T, dir string, takesEffect bool) {
	errDead := errors.New("dead")
	disk := fsops.Disk{Intercept: func(_, _ string, call func() error) error {
		if takesEffect {
			treetest.Must(t, call())
		}
		return errDead
	}}
	if _, err := store.New(dir, time.Minute, disk).Begin(ctx, false); !errors.Is(err, errDead) {
		t.Fatalf("got %v", err)
	}
}

func TestUnfinishedCommitOfFormat1KeepsItsProgress(t *testing.T) {
	const id, complete = 9, store.Applied + 1
	steps := []store.Step{{Path: "/a"}}
	for name, c := range map[string]struct {
		progress []byte
		kept     map[int]store.Step
		expected store.Progress
	}{
		"complete":             {progress: encodeProgress(id, complete), expected: complete},
		"applied":              {progress: encodeProgress(id, store.Applied), expected: store.Applied},
		"one batch started":    {progress: encodeProgress(id, 1), expected: 1},
		"rolled back":          {progress: encodeProgress(id, 0), expected: 0},
		"not marked yet":       {progress: encodeProgress(id-1, complete), expected: store.NotStarted},
		"progress missing":     {expected: store.Applied},
		"progress corrupt":     {progress: make([]byte, 16), expected: store.Applied},
		"lost during rollback": {kept: map[int]store.Step{0: steps[0]}, expected: 2},
	} {
		dir := newInterruptedJournal(t, store.Pending{Entries: []uint64{id}, Token: "token", Batches: [][]store.Step{steps, steps}, Retained: c.kept}, c.progress)
		crashDuringMigration(t, dir, false)
		crashDuringMigration(t, dir, true)
		process := store.New(dir, time.Minute, fsops.Disk{})
		tx, err := process.Begin(ctx, false)
		treetest.Must(t, err)
		commits, err := tx.ListPending()
		tx.Close()
		process.Close()
		treetest.Must(t, err)
		actual := complete
		for _, pending := range commits {
			actual = pending.Progress
			if pending.Token != "token" || len(pending.Batches) != 2 || len(pending.Retained) != len(c.kept) {
				t.Errorf("%s: the pending record is %+v", name, pending)
			}
		}
		if actual != c.expected {
			t.Errorf("%s: the progress is %#x, expected %#x", name, actual, c.expected)
		}
	}
}
