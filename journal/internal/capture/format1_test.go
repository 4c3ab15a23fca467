package capture_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// writeFormat1Snapshot writes a snapshot as format 1 did. directories maps each path to its items.
func (f *fixture) writeFormat1Snapshot(key, root string, directories map[string]tree) {
	old := store.New(f.journal.Dir(), time.Minute, fsops.Disk{})
	defer old.Close()
	s, err := old.Begin(ctx, true)
	f.must(err)
	defer s.Close()
	put := func(data []byte, err error) fsops.Content {
		f.must(err)
		f.must(s.Put(store.Blob{Content: fsops.ContentOf(data), Data: data}))
		return fsops.ContentOf(data)
	}
	var listing []any
	for dir, files := range directories {
		var items []any
		for _, name := range slices.Sorted(maps.Keys(files)) {
			state := fsops.State{Kind: fsops.Directory, Meta: fsops.NewMeta(fsops.Directory)}
			if files[name] != directory {
				state = fsops.State{Kind: fsops.File, Content: put([]byte(files[name]), nil), Meta: fsops.NewMeta(fsops.File)}
			}
			items = append(items, []any{name, state, []int{0, 0, 0, 0}, false, "", name == "skipped"})
		}
		listing = append(listing, []any{dir, [16]byte{}, put(store.Encode(items)), false, []any{[]int{0, 0, 0, 0}, ""}})
	}
	f.must(store.LegacySnapshots.Put(s, key, store.LegacySnapshot{Key: key, Root: root, Tree: put(store.Encode(listing)), Time: time.Now().UnixNano()}))
	f.must(s.Commit())
}

func TestFormat1SnapshotsAndOpenCallsAreConverted(t *testing.T) {
	f := newFixture(t, tree{"a": "2", "skipped/x": "1", "new/deep/file": "1"})
	scanned := map[string]tree{f.root: {"a": "1", "d": directory, "new": directory, "skipped": directory}, f.path("d"): {"b": "only copy"}}
	f.writeFormat1Snapshot("tree "+f.root, f.root, scanned)
	f.writeFormat1Snapshot("call old use", f.root, scanned)
	f.endCall("old use")
	f.expectLog("old: modified a, deleted d/b, deleted d")
	f.expectContent("d/b", types.Revision{}, "only copy")

	externalDir := filepath.Join(f.base, "far")
	f.writeFormat1Snapshot("call old write", filepath.Join(externalDir, "file"), map[string]tree{filepath.Dir(f.base): {filepath.Base(f.base): directory}})
	f.must(os.Mkdir(externalDir, 0o755))
	f.must(os.WriteFile(filepath.Join(externalDir, "file"), nil, 0o644))
	f.endCall("old write")
	f.expectLog("old: modified a, deleted d/b, deleted d", "old: created ../far, created ../far/file")
}
