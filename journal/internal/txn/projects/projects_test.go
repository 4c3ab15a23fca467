package projects

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/store"
)

func TestRenamesAreDetected(t *testing.T) {
	for name, test := range map[string]struct {
		// actions are "move FROM TO", "create DIR", "register DIR" or "detect DIR". The projects a and a/inner exist at first.
		actions  []string
		expected []string
	}{
		"no rename":            {[]string{"detect ."}, nil},
		"from the new path":    {[]string{"move a b", "detect b"}, []string{"a to b"}},
		"from the old path":    {[]string{"move a b", "detect a"}, []string{"a to b"}},
		"from the parent":      {[]string{"move a b", "detect ."}, []string{"a to b"}},
		"from a descendant":    {[]string{"move a b", "detect b/inner"}, []string{"a to b"}},
		"a reused name":        {[]string{"move a b", "create a", "register a", "detect b"}, []string{"a to b"}},
		"twice":                {[]string{"move a b", "detect b", "move b c", "detect c"}, []string{"a to c", "b to c"}},
		"inner and outer":      {[]string{"move a/inner a/x", "detect a", "move a b", "detect b"}, []string{"a/inner to b/x", "a to b"}},
		"an unrelated sibling": {[]string{"create b", "move a b/deep", "detect ."}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			base := fsops.Canonical(t.TempDir())
			treetest.Must(t, os.MkdirAll(filepath.Join(base, "a", "inner"), 0o755))
			if probe(base).id == "" {
				test.expected = nil // a filesystem without creation times has no projects
			}
			journal := store.New(t.TempDir(), time.Minute, fsops.Disk{})
			defer journal.Close()
			tx, err := journal.Begin(t.Context(), true)
			treetest.Must(t, err)
			defer tx.Close()
			for _, action := range append([]string{"register a", "register a/inner"}, test.actions...) {
				tracker := &Tracker{Tx: tx, Renamed: func(*store.Tx, store.Rename, bool) error { return nil }}
				words := strings.Fields(action)
				switch path := filepath.Join(base, words[1]); words[0] {
				case "move":
					treetest.Must(t, os.Rename(path, filepath.Join(base, words[2])))
				case "create":
					treetest.Must(t, os.Mkdir(path, 0o755))
				case "register":
					treetest.Must(t, tracker.Register(path))
				case "detect":
					treetest.Must(t, tracker.DetectRenames(path))
				}
				treetest.Must(t, tx.CommitAsync())
			}
			var actual []string
			for _, rename := range tx.Renames() {
				actual = append(actual, fsops.Relative(rename.From, base)+" to "+fsops.Relative(rename.To, base))
			}
			if !slices.Equal(actual, test.expected) {
				t.Errorf("renames = %q, expected %q", actual, test.expected)
			}
		})
	}
}
