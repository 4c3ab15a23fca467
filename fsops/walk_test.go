package fsops

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

func walkPaths(t *testing.T, walk Walk, root string) (paths []string) {
	t.Helper()
	base, err := walk.Run(t.Context(), root)
	requireNoError(t, err)
	for directory, entry := range base.All() {
		paths = append(paths, directory.Prefix+entry.Name)
	}
	return paths
}

func TestWalk(t *testing.T) {
	base := newTree(t, treetest.Tree{"a/b/c": "", "a/.env": "", "a/state/journal.db": "", "link": treetest.LinkIfSupported("a"), "z": ""})
	b := newBoundary(t, Rules{Allowed: []string{base}, Deny: []string{".env"}, Private: filepath.Join(base, "a", "state")})
	for depth, expected := range []string{"a a/b a/b/c link z", "a link z", "a a/b link z"} {
		if got := strings.Join(walkPaths(t, Walk{Boundary: b, MaxEntries: 5, Depth: depth}, base), " "); got != expected {
			t.Errorf("depth %d gives %q, expected %q", depth, got, expected)
		}
	}
	if _, err := (Walk{Boundary: b, MaxEntries: 4}).Run(t.Context(), base); !errors.As(err, new(*WalkLimitError)) {
		t.Errorf("past the limit: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Walk{Boundary: b, MaxEntries: 5}).Run(ctx, base); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
