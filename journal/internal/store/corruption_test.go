package store_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// readDatabase returns the part of the database that is in use.
func (f *fixture) readDatabase() []byte {
	f.Close()
	status, err := f.Status(ctx)
	treetest.Must(f.t, err)
	data, err := os.ReadFile(f.databasePath())
	treetest.Must(f.t, err)
	return data[:status.Bytes]
}

func (f *fixture) expectUnlocked() {
	for _, name := range []string{"journal.lock", "queue.lock", "journal.db"} {
		lock := flock.New(filepath.Join(f.Dir(), name))
		if locked, err := lock.TryLock(); !locked || lock.Unlock() != nil {
			f.t.Fatalf("%s is still locked (%v)", name, err)
		}
	}
}

func TestCorruptJournalRefusesChanges(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.writeVersions(5)
	valid, page := f.readDatabase(), os.Getpagesize()
	for name, corrupted := range map[string][]byte{
		"emptied":              nil,
		"cut in a header":      valid[:100],
		"cut after a header":   valid[:page],
		"cut after both":       valid[:2*page],
		"cut in half":          valid[:len(valid)/2],
		"cut by a byte":        valid[:len(valid)-1],
		"zeroed":               make([]byte, len(valid)),
		"zeroed after headers": append(bytes.Clone(valid[:2*page]), make([]byte, len(valid)-2*page)...),
		"another kind of file": bytes.Repeat([]byte("some text\n"), 5000),
	} {
		treetest.Must(t, os.WriteFile(f.databasePath(), corrupted, 0o600))
		if _, err := f.write("file", "refused"); !errors.As(err, new(*types.CorruptionError)) || !strings.Contains(err.Error(), "is corrupt") {
			t.Errorf("%s: a write gives %v", name, err)
		}
		if problems := f.verifyProblems(); !strings.Contains(problems, "database") || strings.HasPrefix(problems, "error") {
			t.Errorf("%s: verify gives %q", name, problems)
		}
		if now, _ := os.ReadFile(f.databasePath()); !bytes.Equal(now, corrupted) {
			t.Errorf("%s: the corrupt file was written to", name)
		}
		treetest.Equal(t, treetest.Tree{"file": makeVersion(5)}, treetest.Read(t, f.workDir))
		f.expectUnlocked()
	}
}

func TestFlippedBitNeverGivesWrongBytes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("bbolt leaves some corrupt files mapped, and Windows then lets nobody rewrite them")
	}
	t.Parallel()
	const changes = 6
	f, random, flips := newFixture(t), rand.New(rand.NewPCG(1, 1)), 400
	if os.Getenv("UNDOFS_LONG") != "" {
		flips = 3000
	}
	f.writeVersions(changes)
	valid, page, detectedCount := f.readDatabase(), os.Getpagesize(), 0
	log, err := os.ReadFile(f.walPath())
	treetest.Must(t, err)
	for i := range flips {
		// Every other flip is at the start of a page, where bbolt keeps its structure.
		at, bit := random.IntN(len(valid)/page)*page+random.IntN([]int{page, 96}[i%2]), random.IntN(8)
		corruption := bytes.Clone(valid)
		corruption[at] ^= 1 << bit
		f.Close()
		treetest.Write(t, f.Dir(), treetest.Tree{"journal.db": string(corruption), "journal.log": string(log)})
		treetest.Write(t, f.workDir, treetest.Tree{"file": makeVersion(changes)})
		problems := f.verifyProblems()
		if problems != "" {
			detectedCount++
		}
		for id := uint64(1); id <= changes; id++ {
			if data, err := f.readWritten(id); err == nil && data != makeVersion(id) || err != nil && problems == "" {
				t.Fatalf("bit %d of byte %d: change %d gives %.40q, %v; verify gives %q", bit, at, id, data, err, problems)
			}
		}
		// Writes are skipped where a page's length is corrupt, since bbolt can then exhaust memory.
		if !strings.Contains(problems, "runs past the end") {
			expected := makeVersion(changes)
			if _, err := f.Undo(ctx, journal.Origin{}, journal.Undo{Scope: f.scope, ID: changes}); err == nil {
				expected = makeVersion(changes - 1)
			}
			treetest.Equal(t, treetest.Tree{"file": expected}, treetest.Read(t, f.workDir))
		}
		f.expectUnlocked()
	}
	t.Logf("%d of %d flips were detected; the rest changed nothing that is read", detectedCount, flips)
}

func encodeKey(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

func flipBitIn(key []byte) func(*bolt.Bucket) error {
	return func(b *bolt.Bucket) error {
		value := bytes.Clone(b.Get(key))
		value[len(value)/2] ^= 1
		return b.Put(key, value)
	}
}

// forgeEntry alters an entry and gives it a valid checksum.
func forgeEntry(id uint64) func(*bolt.Bucket) error {
	return func(b *bolt.Bucket) error {
		var entry store.Entry
		value := b.Get(encodeKey(id))
		decodeErr := store.Decode(value[:len(value)-crc32.Size], &entry)
		entry.Client = "someone else"
		payload, err := store.Encode(entry)
		return errors.Join(decodeErr, err, b.Put(encodeKey(id), appendChecksum(string(encodeKey(id)), payload)))
	}
}

func deleteKey(key []byte) func(*bolt.Bucket) error {
	return func(b *bolt.Bucket) error { return b.Delete(key) }
}

func TestVerifyReportsCorruption(t *testing.T) {
	t.Parallel()
	second := sha256.Sum256([]byte(makeVersion(2)))
	for _, c := range []struct {
		name, bucket string
		change       func(*bolt.Bucket) error
		expected     string
	}{
		{"corrupt entry", "entries", flipBitIn(encodeKey(2)), "the entry of change 2 fails its checksum"},
		{"altered entry", "entries", forgeEntry(2), "the hash chain breaks before change 3"},
		{"altered newest entry", "entries", forgeEntry(4), "the hash chain does not match the stored head"},
		{"removed first entry", "entries", deleteKey(encodeKey(1)), "the hash chain breaks before change 2"},
		{"removed entry", "entries", deleteKey(encodeKey(2)), "the hash chain breaks before change 3"},
		{"removed newest entry", "entries", deleteKey(encodeKey(4)), "the hash chain does not match the stored head"},
		{"corrupt chunk", "chunks", flipBitIn(encodeKey(1)), "file in change 1"},
		{"removed chunk of many", "chunks", deleteKey(encodeKey(5)), "file in change 3"},
		{"corrupt manifest", "contents", flipBitIn(second[:]), "in contents fails its checksum"},
		{"removed manifest", "contents", deleteKey(second[:]), "file in change 2"},
		{"corrupt head", "state", flipBitIn([]byte("head")), `"head" in state fails its checksum`},
	} {
		f := newFixture(t)
		f.writeVersions(4)
		f.modifyBucket(c.bucket, c.change)
		if !strings.Contains(f.verifyProblems(), c.expected) {
			t.Errorf("%s: verify gives %q, expected %q", c.name, f.verifyProblems(), c.expected)
		}
	}
}

func TestCorruptContentIsNotRestoredOrShared(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.writeVersions(2)
	f.modifyBucket("chunks", flipBitIn(encodeKey(1)))
	if _, err := f.Undo(ctx, journal.Origin{}, journal.Undo{Scope: f.scope}); !errors.As(err, new(*types.CorruptionError)) {
		t.Fatalf("undo gives %v", err)
	}
	treetest.Equal(t, treetest.Tree{"file": makeVersion(2)}, treetest.Read(t, f.workDir))
	_, err := f.write("again", makeVersion(1))
	if problems := f.verifyProblems(); err != nil || problems != "" {
		t.Fatalf("saving the same bytes again does not repair them: %v %s", err, problems)
	}
}

func appendChecksum(key string, payload []byte) []byte {
	sum := crc32.Checksum(slices.Concat([]byte(key), payload), crc32.MakeTable(crc32.Castagnoli))
	return binary.BigEndian.AppendUint32(payload, sum)
}

func TestCorruptNewEntryIsNotSkipped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.writeVersions(3)
	f.modifyBucket("entries", flipBitIn(encodeKey(2)))
	scope := f.scope
	scope.Paths = []string{f.workDir} // found through the index
	for _, when := range []string{"before it is indexed", "after"} {
		if _, err := f.History(ctx, types.Query{Scope: scope}); !errors.As(err, new(*types.CorruptionError)) {
			t.Errorf("%s: the history gives %v", when, err)
		}
		for i := range 70 {
			_, err := f.write("other", strings.Repeat("x", i))
			treetest.Must(t, err)
		}
	}
}

func TestVerifyReportsAnEntryMissingFromTheIndex(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.writeVersions(70)
	f.modifyBucket("index", func(index *bolt.Bucket) error {
		first, _ := index.Cursor().First()
		return index.Delete(first)
	})
	if actual := f.verifyProblems(); !strings.Contains(actual, "is missing from an index") {
		t.Errorf("verify reports %q, expected a change that is missing from an index", actual)
	}
}

func TestHiddenEntryIsNotSkipped(t *testing.T) {
	t.Parallel()
	for id := range uint64(3) {
		f := newFixture(t)
		f.writeVersions(3)
		f.modifyBucket("entries", deleteKey(encodeKey(id+1)))
		byPath := f.scope
		byPath.Paths = []string{f.workDir}
		for _, scope := range []types.Scope{f.scope, byPath} {
			_, listErr := f.History(ctx, types.Query{Scope: scope})
			_, findErr := f.Change(ctx, scope, id+1)
			_, undoErr := f.Undo(ctx, journal.Origin{}, journal.Undo{Scope: scope, All: true})
			for _, err := range []error{listErr, findErr, undoErr} {
				if !errors.As(err, new(*types.CorruptionError)) {
					t.Errorf("without entry %d: %v", id+1, err)
				}
			}
		}
		treetest.Equal(t, treetest.Tree{"file": makeVersion(3)}, treetest.Read(t, f.workDir))
	}
}

func TestCorruptWALRefusesChanges(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.writeVersions(2)
	f.Close()
	checkpointed, err := os.ReadFile(f.databasePath())
	treetest.Must(t, err)
	for _, name := range []string{"one", "two"} {
		treetest.Must(t, f.SetCheckpoint(ctx, f.scope, name)) // which stays in the WAL
	}
	f.Close()
	log, err := os.ReadFile(f.walPath())
	treetest.Must(t, err)
	flipped := bytes.Replace(log, []byte("one"), []byte("ore"), 1)
	f.writeVersions(1)
	f.Close()
	newer, err := os.ReadFile(f.walPath())
	treetest.Must(t, err)
	for expected, corruption := range map[string][]byte{"fails its checksum": flipped, "is truncated": log[:60], "is newer than the database": newer} {
		treetest.Write(t, f.Dir(), treetest.Tree{"journal.db": string(checkpointed), "journal.log": string(corruption)})
		if _, err := f.write("file", "refused"); !errors.As(err, new(*types.CorruptionError)) || !strings.Contains(f.verifyProblems(), expected) {
			t.Errorf("a log that %s: a write gives %v, and verify %q", expected, err, f.verifyProblems())
		}
		treetest.Must(t, os.Remove(f.walPath()))
		treetest.Must(t, f.AcceptLostLog(ctx))
		if data, err := f.readWritten(2); data != makeVersion(2) || f.verifyProblems() != "" {
			t.Errorf("without the log that %s: %v %s", expected, err, f.verifyProblems())
		}
		f.Close()
	}
}

func TestLostWALFailsVerifyUntilAccepted(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(path string) error{
		"removed": os.Remove,
		"emptied": func(path string) error { return os.Truncate(path, 0) },
	} {
		f := newFixture(t)
		f.writeVersions(2)
		expectProblem := func(when, expected string) {
			if actual := f.verifyProblems(); !strings.Contains(actual, expected) || expected == "" && actual != "" {
				t.Errorf("%s, %s: verify reports %q, expected %q", name, when, actual, expected)
			}
		}
		treetest.Must(t, lose(f.walPath()))
		expectProblem("at once", "removed or emptied")
		f.writeVersions(1)
		treetest.Must(t, f.Prune(ctx, -1, func(types.Removal) bool { return true }))
		expectProblem("after a change and a compaction", "removed or emptied")
		treetest.Must(t, f.AcceptLostLog(ctx))
		expectProblem("after it is accepted", "")
	}
}
