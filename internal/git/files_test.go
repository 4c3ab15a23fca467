package git

import (
	"os"
	"path/filepath"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
)

func TestCacheRereadsOnlyChangedFiles(t *testing.T) {
	path := filepath.Join(fsops.Canonical(t.TempDir()), "config")
	builds := 0
	get := func() int { return getCached("", []string{path}, func() int { builds++; return builds }) }
	get()
	if get() != 1 {
		t.Error("a file that stays missing was read again")
	}
	treetest.Must(t, os.WriteFile(path, nil, 0o666))
	if get() != 2 {
		t.Error("a new file was not read")
	}
	treetest.Must(t, os.Remove(path))
	if get() != 1 {
		t.Error("a value from a file with a racy timestamp was cached")
	}
}
