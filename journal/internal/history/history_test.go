package history

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// newJournal returns a journal with entries and commands, and a scope that hides nothing.
func newJournal(t *testing.T, entries []*store.Entry, commands ...turns.Command) (*txn.Journal, types.Scope) {
	dir := t.TempDir()
	j := &txn.Journal{Dir: dir, Now: time.Now, Store: store.New(dir, time.Minute, fsops.Disk{}), Upgrade: func(*store.Tx) error { return nil }}
	t.Cleanup(j.Store.Close)
	treetest.Must(t, j.Update(t.Context(), func(tx *store.Tx) error {
		for _, command := range commands {
			treetest.Must(t, turns.AddCommand(tx, command))
		}
		return tx.Append(entries...)
	}))
	boundary, err := fsops.NewBoundary(fsops.Rules{Everywhere: true})
	treetest.Must(t, err)
	return j, types.Scope{Boundary: boundary}
}

func TestListTurns(t *testing.T) {
	root := fsops.Canonical(t.TempDir())
	newEntry := func(turn uint64, project, path string) *store.Entry {
		step := store.Step{Path: filepath.Join(root, path), After: fsops.State{Kind: fsops.File}}
		return &store.Entry{Session: "s", Turn: turn, Project: filepath.Join(root, project), Steps: []store.Step{step}}
	}
	j, scope := newJournal(t, []*store.Entry{
		newEntry(1, "app", "app/web/a"), newEntry(2, "app/web", "elsewhere/b"), newEntry(3, "app/api", "app/api/c"),
		newEntry(4, "other", "app/web/d"), newEntry(5, "app", "app/api/e"), newEntry(1, "app", "app/server.log"),
	})
	for dir, expected := range map[string]string{
		"app": "5 4 3 2 1", "app/web": "5 4 2 1", "app/api": "5 3 1", "other": "4", "elsewhere": "2", "unrelated": "",
	} {
		scope.Dir = filepath.Join(root, dir)
		ids, err := Read(t.Context(), j, func(reader *Reader) (ids []string, _ error) {
			for key := range reader.ListTurns(scope) {
				ids = append(ids, fmt.Sprint(key.Turn))
			}
			return ids, nil
		})
		treetest.Must(t, err)
		if actual := strings.Join(ids, " "); actual != expected {
			t.Errorf("turns in %s: actual %q, expected %q", dir, actual, expected)
		}
	}
}

func TestChangesReadsPagesAndInterleavesCommands(t *testing.T) {
	root := fsops.Canonical(t.TempDir())
	var entries []*store.Entry
	for _, stepCount := range []int{1, 2500, 2500, 1} { // each large entry ends a page
		entry := &store.Entry{}
		for i := range stepCount {
			entry.Steps = append(entry.Steps, store.Step{Path: filepath.Join(root, fmt.Sprint(i))})
		}
		entries = append(entries, entry)
	}
	var commands []turns.Command
	for i, after := range []uint64{0, 2, 2, 3, 4} {
		commands = append(commands, turns.Command{Time: int64(i + 1), After: after, Project: root, Command: string(rune('a' + i))})
	}
	j, scope := newJournal(t, entries, commands...)
	for expected, query := range map[string]types.Query{
		"4 3 2 1":           {},
		"4 3 2":             {Limit: 3},
		"e 4 d 3 c b 2 1 a": {IncludeCommands: true},
		"e 4 d 3 c":         {IncludeCommands: true, Limit: 5},
		"e 4 d":             {IncludeCommands: true, After: 3, Limit: -1},
		"d 3 c b":           {IncludeCommands: true, After: 2, Before: 4},
	} {
		query.Scope = scope
		var names []string
		for change, err := range Changes(t.Context(), j, query) {
			treetest.Must(t, err)
			names = append(names, strings.TrimPrefix(fmt.Sprint(change.ID, change.Command), "0"))
		}
		if actual := strings.Join(names, " "); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}
