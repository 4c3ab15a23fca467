package journal_test

import (
	"os"
	"slices"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/internal/history"
	"undofs/journal/types"
)

func TestOverlappingCallsRecordEachChangeOnce(t *testing.T) {
	rename := func(f *fixture, from, to string) { treetest.Must(f.t, os.Rename(f.path(from), f.path(to))) }
	for name, calls := range map[string]func(*fixture){
		"the second begins after the first has written": func(f *fixture) {
			first := f.beginCall()
			f.writeFiles(tree{"a": "1", "new": "1"})
			treetest.Must(f.t, os.Remove(f.path("b")))
			second := f.beginCall()
			f.endCall(first)
			expectEqual(f.t, f.endCall(second).ID, 0)
		},
		"the first writes before and after the second begins": func(f *fixture) {
			first := f.beginCall()
			f.writeFiles(tree{"a": "1"})
			second := f.beginCall()
			f.writeFiles(tree{"a": "2"})
			f.endCall(first)
			expectEqual(f.t, f.endCall(second).ID, 0)
		},
		"the second lies within the first": func(f *fixture) {
			first := f.beginCall()
			f.writeFiles(tree{"a": "1"})
			f.capture(func() { f.writeFiles(tree{"a": "2"}) })
			expectEqual(f.t, f.endCall(first).ID, 0) // the second call's opening scan has found its part
		},
		"the second edits what the first has moved": func(f *fixture) {
			first := f.beginCall()
			rename(f, "a", "c")
			second := f.beginCall()
			f.endCall(first)
			f.writeFiles(tree{"c": "1"})
			expectEqual(f.t, f.describeFiles(f.endCall(second).ID), "modified c")
		},
		"both lie beneath a server's change": func(f *fixture) {
			first, second := f.beginCall(), f.beginCall()
			f.writeFiles(tree{"a": "1"})
			f.commit(write("a", "2"))
			f.endCall(second)
			expectEqual(f.t, f.endCall(first).ID, 0)
		},
		"both write beneath a server's change": func(f *fixture) {
			first := f.beginCall()
			f.writeFiles(tree{"a": "1"})
			second := f.beginCall()
			f.writeFiles(tree{"a": "2"})
			f.commit(write("a", "3"))
			f.endCall(second)
			f.endCall(first)
		},
		"a server writes a file that the call removed": func(f *fixture) {
			f.capture(func() {
				treetest.Must(f.t, os.Remove(f.path("a")))
				f.commit(write("a", "1"))
			})
		},
		"a server moves a file to where the call removed one": func(f *fixture) {
			f.capture(func() {
				treetest.Must(f.t, os.Remove(f.path("b")))
				f.commit(move("a", "b"))
			})
		},
		"a server moves a directory to where the call removed one": func(f *fixture) {
			f.capture(func() {
				treetest.Must(f.t, os.RemoveAll(f.path("e")))
				f.commit(move("d", "e"))
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tree{"a": "0", "b": "other", "d/x": "in d", "e/x": "in e", "e/y": "also in e"})
			start := f.readTree()
			calls(f)
			end := f.readTree()
			changes := f.getHistory()
			slices.SortFunc(changes, func(a, b *types.Change) int { return history.StepsOf(b)[0].Compare(history.StepsOf(a)[0]) })
			for _, change := range changes { // by ID, since some are uncertain
				f.undo(journal.Undo{ID: change.ID})
			}
			f.expectTree(start)
			for range changes {
				f.undo(journal.Undo{Redo: true})
			}
			f.expectTree(end)
		})
	}
}

func TestCallSurvivesConcurrentPrune(t *testing.T) {
	f := newFixture(t, tree{"a": "0"})
	f.capture(func() {
		f.commit(write("a", "by the server"))
		treetest.Must(t, f.journal.Prune(ctx, 0, confirmAll))
		f.writeFiles(tree{"a": "by the command"})
	})
	f.undo(journal.Undo{})
	f.expectTree(tree{"a": "0"})
}
