//go:build unix

package systemtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
)

const ordinaryUser, otherUser = 54321, 54322

// newUnprivilegedWorkspace returns a workspace whose commands do not run as root, with the given modes set.
func newUnprivilegedWorkspace(t *testing.T, tree treetest.Tree, modes map[string]fs.FileMode) *workspace {
	p := newWorkspace(t, tree)
	if os.Geteuid() == 0 {
		p.user = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ordinaryUser, Gid: ordinaryUser}}
		p.must(os.Chmod(filepath.Dir(p.root), 0o755))
		p.must(filepath.WalkDir(p.root, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, ordinaryUser, ordinaryUser) }))
	}
	for name, mode := range modes {
		p.must(os.Chmod(p.path(name), mode))
	}
	t.Cleanup(p.grantAccess)
	return p
}

// grantAccess lets the test read and remove everything.
func (p *workspace) grantAccess() {
	p.must(filepath.WalkDir(p.work, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o700) }))
}

func TestPermissionsRefuseChanges(t *testing.T) {
	tree := treetest.Tree{
		"plain": "text", "read-only": "text", "unreadable": "text",
		"mixed/plain": "text", "mixed/sealed": treetest.Directory, "mixed/sealed/file": "text", "mixed": treetest.Directory,
	}
	p := newUnprivilegedWorkspace(t, tree, map[string]fs.FileMode{"read-only": 0o444, "unreadable": 0o200, "mixed/sealed": 0o555})
	s := p.serve()
	for _, path := range []string{"read-only", "unreadable", "mixed/sealed/file"} {
		for _, c := range []call{writeCall(path, "new"), editCall(path, "text", "new"), batchCall(writeCall("plain", "new"), writeCall(path, "new"))} {
			s.expectRefusal(c, "permission denied", path)
		}
	}
	for _, c := range []call{
		appendCall("read-only", "more"), readCall("unreadable"), deleteCall("unreadable"), copyCall("unreadable", "copy"),
		writeCall("mixed/sealed/new", "new"), moveCall("plain", "mixed/sealed/new"), moveCall("mixed/sealed/file", "out"),
		deleteCall("mixed/sealed/file"), deleteCall("mixed"), {"create_directory", args{"path": "mixed/sealed/new"}},
	} {
		s.expectRefusal(c, "permission denied")
	}
	if history := p.readHistory(); len(history) > 0 {
		t.Errorf("refused calls are in the history: %+v", history)
	}
	p.grantAccess()
	treetest.Equal(t, tree, p.readTree())
}

func TestAnotherOwnersFileKeepsItsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can make a file of another owner")
	}
	p := newUnprivilegedWorkspace(t, treetest.Tree{"shared": "text"}, map[string]fs.FileMode{"shared": 0o664})
	p.must(os.Chown(p.path("shared"), otherUser, ordinaryUser))
	s := p.serve()
	s.expectRefusal(writeCall("shared", "new"), "shared", "same owner")
	treetest.Equal(t, treetest.Tree{"shared": "text"}, p.readTree())
	// An append is made in place, so the group's right to write is enough.
	s.mustCall(appendCall("shared", " and more"))
	s.mustCall(undoCall())
	treetest.Equal(t, treetest.Tree{"shared": "text"}, p.readTree())
}

func TestSearchesReportWhatTheyCannotRead(t *testing.T) {
	p := newUnprivilegedWorkspace(t, treetest.Tree{"open/a.txt": "needle", "locked/b.txt": "needle", "private.txt": "needle"},
		map[string]fs.FileMode{"locked": 0, "private.txt": 0})
	s := p.serve()
	p.expectOutput(string(s.mustCall(call{"search_files", args{"path": ".", "pattern": "**/*.txt"}}).Raw), "a.txt", "incomplete", "locked (EACCES)")
	p.expectOutput(string(s.mustCall(call{"search_content", args{"path": ".", "pattern": "needle"}}).Raw),
		"a.txt:1:needle", "incomplete", "locked (EACCES)", "private.txt (EACCES)")
}

func TestCopyAndUndoOfAReadOnlyDirectory(t *testing.T) {
	p := newUnprivilegedWorkspace(t, treetest.Tree{"tree/sealed/inner/file": "text", "tree/sealed/file": "text"},
		map[string]fs.FileMode{"tree/sealed": 0o555, "tree/sealed/inner": 0o555, "tree/sealed/file": 0o444})
	original := treetest.ReadWithModes(t, p.work)
	s := p.serve()
	for _, c := range []call{copyCall("tree", "copy"), {"redo", args{}}} {
		s.mustCall(c)
		treetest.Equal(t, treetest.ReadWithModes(t, p.path("tree")), treetest.ReadWithModes(t, p.path("copy")))
		s.mustCall(undoCall())
		treetest.Equal(t, original, treetest.ReadWithModes(t, p.work))
	}
}
