package journal_test

import (
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
)

// This holds on any filesystem. A case-insensitive one renames through a temporary name.
func TestRenameThatOnlyChangesCase(t *testing.T) {
	root, before := fsops.Canonical(t.TempDir()), treetest.Tree{"readme": "r", "src": treetest.Directory, "src/a": "a"}
	treetest.Write(t, root, before)
	j, err := journal.Open(t.TempDir(), journal.Options{})
	treetest.Must(t, err)
	defer j.Close()
	boundary, err := j.Boundary(fsops.Rules{Allowed: []string{root}})
	treetest.Must(t, err)
	for from, to := range map[string]string{"readme": "README", "src": "Src"} {
		_, err := j.Commit(t.Context(), journal.Request{Boundary: boundary, Build: func(p *journal.Plan) error { return p.Move(from, to) }})
		treetest.Must(t, err)
	}
	treetest.Equal(t, treetest.Tree{"README": "r", "Src": treetest.Directory, "Src/a": "a"}, treetest.Read(t, root))
	_, err = j.Undo(t.Context(), journal.Origin{}, journal.Undo{Boundary: boundary, All: true})
	treetest.Must(t, err)
	treetest.Equal(t, before, treetest.Read(t, root))
}
