package hook

import (
	"fmt"
	"testing"

	"undofs/internal/spool"
	"undofs/internal/testing/treetest"
)

func TestIsLargeTree(t *testing.T) {
	root, tree := t.TempDir(), treetest.Tree{}
	for index := range maxSmallTreeEntries - 1 {
		tree[fmt.Sprint("directory/", index)] = ""
	}
	treetest.Write(t, root, tree)
	h := &handler{spool: spool.New(t.TempDir())}
	if h.isLargeTree(root) {
		t.Errorf("isLargeTree = true for %d entries, expected false", maxSmallTreeEntries)
	}
	treetest.Write(t, root, treetest.Tree{"extra": ""})
	if !h.isLargeTree(root) {
		t.Errorf("isLargeTree = false for %d entries, expected true", maxSmallTreeEntries+1)
	}
}
