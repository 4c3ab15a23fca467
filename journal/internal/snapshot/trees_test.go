package snapshot

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// applyRandomEdits applies count edits to tree and to its model, which maps names to sizes. It returns the bytes written.
func applyRandomEdits(
	t *testing.T, random *rand.Rand, reader *Reader, tree *fsops.Content, model map[string]int64, count int,
) (writtenBytes int) {
	t.Helper()
	edits := map[string]Edit{}
	for range count {
		name := fmt.Sprintf("%05d", random.IntN(20_000))
		edits[name] = Edit{Name: name, Size: random.Int64(), IsRemoval: count > 1 && random.IntN(3) == 0}
	}
	var sorted []Edit
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		sorted = append(sorted, edits[name])
		if model[name] = edits[name].Size; edits[name].IsRemoval {
			delete(model, name)
		}
	}
	*tree = reader.UpdateTree(*tree, sorted, func(blobs ...store.Blob) error {
		writtenBytes += len(blobs[0].Data)
		return nil
	})
	if err := reader.Err(); err != nil {
		t.Fatal(err)
	}
	return writtenBytes
}

func TestPagedTreeMatchesAMap(t *testing.T) {
	random, reader := rand.New(rand.NewPCG(1, 2)), NewReader(t.Context(), nil)
	var tree fsops.Content
	model := map[string]int64{}
	for _, count := range []int{10, 1500, 1, 9000, 40, 1, 20_000, 3} {
		previousTree, previous := tree, maps.Clone(model)
		applyRandomEdits(t, random, reader, &tree, model, count)
		var names, expectedDiff []string
		for item := range reader.listItemsNotIn(tree, fsops.Content{}) {
			if found := reader.findItem(tree, item.Name); found == nil || found.Size != model[item.Name] {
				t.Fatalf("after %d edits, findItem(%q) = %v; expected size %d", count, item.Name, found, model[item.Name])
			}
			names = append(names, item.Name)
		}
		if !slices.Equal(names, slices.Sorted(maps.Keys(model))) {
			t.Fatalf("after %d edits, the tree has %d names, expected the %d of the model in order", count, len(names), len(model))
		}
		for index := range 20_000 {
			if name := fmt.Sprintf("%05d", index); previous[name] != model[name] {
				expectedDiff = append(expectedDiff, name)
			}
		}
		var actual []string
		for child := range (Pair{"/", reader.NewNode(Item{Tree: previousTree}), reader.NewNode(Item{Tree: tree})}).Diff {
			actual = append(actual, filepath.Base(child.Path))
		}
		if err := reader.Err(); err != nil || !slices.Equal(actual, expectedDiff) {
			t.Fatalf("after %d edits, Diff = %v, %v; expected %v", count, actual, err, expectedDiff)
		}
	}
}

func TestOneEditWritesOnePage(t *testing.T) {
	random, reader := rand.New(rand.NewPCG(3, 4)), NewReader(t.Context(), nil)
	var tree fsops.Content
	wholeBytes := applyRandomEdits(t, random, reader, &tree, map[string]int64{}, 60_000)
	if editBytes := applyRandomEdits(t, random, reader, &tree, map[string]int64{}, 1); editBytes > wholeBytes/10 {
		t.Errorf("one edit wrote %d bytes, expected under a tenth of the tree's %d", editBytes, wholeBytes)
	}
}
