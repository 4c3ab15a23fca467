package journal_test

import (
	"fmt"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

func TestHunksKeptInFormat2StayKept(t *testing.T) {
	for name, isRenamed := range map[string]bool{"at the same path": false, "in a renamed project": true} {
		t.Run(name, func(t *testing.T) { testFormat2Hunks(t, isRenamed) })
	}
}

func testFormat2Hunks(t *testing.T, isRenamed bool) {
	parent := newFixture(t, tree{"draft/a": "x\na\nx\na\nx\na\nx\n"})
	f := parent.openProject("draft")
	f.commit(write("a", "x\nb\nx\nb\nx\nb\nx\n"))
	type record struct {
		Hunks []string `cbor:"2,keyasint"`
	}
	const secondHunkID = "997ffd766318dbb4" + "1" // the digest of the lines, and the index among equal hunks
	treetest.Must(t, f.journal.GetCore().Update(ctx, func(tx *store.Tx) error {
		return store.Table[record]{Bucket: store.Reviewed}.Put(tx, f.path("a")+"\x00one", record{[]string{secondHunkID}})
	}))
	// Only a filesystem with creation times lets the journal detect a rename.
	if _, created, _ := fsops.Stat(f.root); isRenamed && created != 0 && !treetest.OnWine() {
		parent.rename("draft", "final")
		f = parent.openProject("final").catchUpProject()
	}
	loadStates := func() (states []types.ReviewState) {
		review, err := f.journal.Review(ctx, types.Query{Scope: f.scope()})
		treetest.Must(t, err)
		patches, err := review.ReadPatches(ctx, review.Files[0])
		treetest.Must(t, err)
		for _, hunk := range patches[0].Hunks {
			states = append(states, hunk.State)
		}
		treetest.Must(t, review.SetKept(ctx, nil, false))
		return states
	}
	expectEqual(t, fmt.Sprint(loadStates()), "[new kept new]")
	// The record is converted once, so it does not override the later decision.
	expectEqual(t, fmt.Sprint(loadStates()), "[new new new]")
}
