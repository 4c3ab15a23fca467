package fsops

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

func mustOpenDir(t *testing.T, path string) *Dir {
	t.Helper()
	dir, err := OpenDir(path)
	requireNoError(t, err)
	t.Cleanup(dir.Close)
	return dir
}

func newStagedFile(content string, meta Meta) Staged {
	return Staged{Kind: File, Meta: meta, Exact: true, Write: func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}}
}

// replaceFile gives name new content as a commit does, and checks that its Meta stays.
func replaceFile(t *testing.T, dir *Dir, name string) Meta {
	t.Helper()
	const content = "new"
	before, err := dir.Load(t.Context(), name, MetaOnly)
	requireNoError(t, err)
	requireNoError(t, dir.Stage("temporary", name, newStagedFile(content, before.Meta)))
	exchanged, err := dir.Replace("temporary", name, func() error { return nil })
	requireNoError(t, err)
	if exchanged {
		requireNoError(t, dir.Remove("temporary", File))
	}
	requireNoError(t, dir.Sync())
	after, err := dir.Load(t.Context(), name, 1<<10)
	requireNoError(t, err)
	if string(after.Data) != content || !after.Meta.Equal(before.Meta) {
		t.Fatalf("%q is now %q with %+v, expected %q with %+v", name, after.Data, after.Meta, content, before.Meta)
	}
	return after.Meta
}

func TestReplaceAnyName(t *testing.T) {
	for _, name := range []string{"a", strings.Repeat("n", 255), strings.Repeat("é", 127), " -x"} {
		base := newTree(t, treetest.Tree{name: "old"})
		replaceFile(t, mustOpenDir(t, base), name)
		treetest.Equal(t, treetest.Tree{name: "new"}, treetest.Read(t, base))
	}
}

func TestReplaceKeepsReadOnly(t *testing.T) {
	base := newTree(t, treetest.Tree{"a": "old"})
	requireNoError(t, os.Chmod(filepath.Join(base, "a"), 0o444))
	if meta := replaceFile(t, mustOpenDir(t, base), "a"); meta.Mode != 0o444 {
		t.Errorf("the mode is %o", meta.Mode)
	}
}

func TestFailedStagingLeavesNothing(t *testing.T) {
	base, staged := newTree(t, nil), newStagedFile("", NewMeta(File))
	staged.Write = func(io.Writer) error { return io.ErrShortWrite }
	if err := mustOpenDir(t, base).Stage("temporary", "a", staged); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	treetest.Equal(t, treetest.Tree{}, treetest.Read(t, base))
}

func TestChangesInADirectory(t *testing.T) {
	base := newTree(t, treetest.Tree{"a": "one", "b": "two", "gone": ""})
	dir := mustOpenDir(t, base)
	if err := dir.Rename("a", dir, "b"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("renaming onto a file: %v", err)
	}
	for _, tail := range []string{"w", "ww", "woo"} {
		if err := dir.TruncateTail("b", 1, []byte(tail), false); !errors.Is(err, ErrChanged) {
			t.Errorf("cutting %q off two: %v", tail, err)
		}
	}
	withModTime := newStagedFile("dated", NewMeta(File))
	withModTime.Modified = time.Date(2020, 1, 2, 3, 4, 6, 0, time.UTC).UnixNano()
	requireNoError(t, dir.Stage("c", "c", withModTime))
	if info, err := dir.Stat("c"); err != nil || info.Modified != withModTime.Modified || info.Inode == 0 {
		t.Errorf("got %+v (%v)", info, err)
	}
	requireNoError(t, dir.Stage("sub", "sub", Staged{Kind: Directory, Meta: NewMeta(Directory)}))
	requireNoError(t, dir.Append("a", []byte(" more")))
	requireNoError(t, dir.TruncateTail("b", 1, []byte("wo"), false))
	requireNoError(t, dir.Rename("a", mustOpenDir(t, dir.Path("sub")), "moved"))
	requireNoError(t, dir.Remove("gone", File))
	expected := treetest.Tree{"b": "t", "c": "dated", "sub": treetest.Directory, "sub/moved": "one more"}
	treetest.Equal(t, expected, treetest.Read(t, base))
}

func TestAStagedSymlinkIsNotFollowed(t *testing.T) {
	treetest.RequireSymlinks(t)
	base := newTree(t, treetest.Tree{"b": "b"})
	dir := mustOpenDir(t, base)
	requireNoError(t, dir.Stage("link", "link", Staged{Kind: Symlink, Target: "b"}))
	if err := dir.Append("link", []byte("x")); !errors.Is(err, ErrPathChanged) {
		t.Errorf("appending through a symlink: %v", err)
	}
	treetest.Equal(t, treetest.Tree{"b": "b", "link": makeSymlink("b")}, treetest.Read(t, base))
}

func TestWaitForWritersOfAClosedFile(t *testing.T) {
	if mustOpenDir(t, newTree(t, treetest.Tree{"a": ""})).WaitForWriters("a", time.Second) {
		t.Error("a closed file counts as busy")
	}
}
