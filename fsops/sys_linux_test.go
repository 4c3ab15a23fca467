package fsops

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"undofs/internal/testing/treetest"
)

func TestReplaceKeepsModeAndOwner(t *testing.T) {
	dir := mustOpenDir(t, newTree(t, treetest.Tree{"a": "old"}))
	owner := os.Geteuid()
	if owner == 0 {
		owner = 1234
		requireNoError(t, os.Chown(dir.Path("a"), owner, 5678))
	}
	for _, mode := range []uint32{0o600, 0o666, 0o751, 0o4755, 0o2755} {
		requireNoError(t, unix.Chmod(dir.Path("a"), mode))
		if meta := replaceFile(t, dir, "a"); meta.Mode != mode || int(meta.UID) != owner {
			t.Errorf("got %+v, expected mode %o and owner %d", meta, mode, owner)
		}
	}
}

func TestCopyOfAnotherUsersFileDropsSetID(t *testing.T) {
	if meta := CopyMeta(Meta{Mode: 0o6755, UID: uint32(os.Geteuid()) + 1}); meta.Mode != 0o755 || int(meta.UID) != os.Geteuid() {
		t.Errorf("got %+v", meta)
	}
}

func setXattrOrSkip(t *testing.T, path, name string, value []byte) {
	t.Helper()
	err := unix.Setxattr(path, name, value, 0)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skipf("this filesystem has no %s", name)
	}
	requireNoError(t, err)
}

func TestReplaceKeepsXattrs(t *testing.T) {
	dir := mustOpenDir(t, newTree(t, treetest.Tree{"a": "old"}))
	setXattrOrSkip(t, dir.Path("a"), "user.tag", []byte("x\x00y"))
	requireNoError(t, os.Chmod(dir.Path("a"), 0o444))
	replaceFile(t, dir, "a")
	value := make([]byte, 3)
	if _, err := unix.Getxattr(dir.Path("a"), "user.tag", value); err != nil || string(value) != "x\x00y" {
		t.Errorf("got %q (%v)", value, err)
	}
}

func TestReplaceKeepsAnACLAndAddsNone(t *testing.T) {
	const access, none = "system.posix_acl_access", 1<<32 - 1
	// A version, and then a tag and rights, and an id, for the owner, this user, the group, the mask and others.
	acl, err := binary.Append(nil, binary.LittleEndian, []uint32{
		2, 6<<16 | 1, none, 4<<16 | 2, uint32(os.Geteuid()), 4<<16 | 4, none, 4<<16 | 16, none, 32, none,
	})
	requireNoError(t, err)
	dir := mustOpenDir(t, newTree(t, treetest.Tree{"with": "", "without": ""}))
	setXattrOrSkip(t, dir.Path("with"), access, acl)
	setXattrOrSkip(t, dir.path, "system.posix_acl_default", acl)
	for name, expected := range map[string]error{"with": nil, "without": unix.ENODATA} {
		replaceFile(t, dir, name)
		if _, err := unix.Getxattr(dir.Path(name), access, nil); !errors.Is(err, expected) {
			t.Errorf("reading the ACL of %s: %v, expected %v", name, err, expected)
		}
	}
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	base := newTree(t, treetest.Tree{"caf\xe9": "old", "x\xfe": "", "x\xff": ""})
	b := newBoundary(t, Rules{Allowed: []string{base}})
	path, err := b.Resolve(Live{}, "caf\ufffd", Write)
	requireNoError(t, err)
	replaceFile(t, mustOpenDir(t, base), filepath.Base(path))
	treetest.Equal(t, treetest.Tree{"caf\xe9": "new", "x\xfe": "", "x\xff": ""}, treetest.Read(t, base))
	if _, err := b.Resolve(Live{}, "x\ufffd", Read); err == nil || !strings.Contains(err.Error(), "Ambiguous") {
		t.Errorf("a name that could be either of two: %v", err)
	}
}

func TestOpenDirectoryIgnoresASymlinkSwap(t *testing.T) {
	base := newTree(t, treetest.Tree{"in/a": "inside", "out/a": "outside"})
	dir := mustOpenDir(t, base+"/in")
	requireNoError(t, os.Rename(base+"/in", base+"/moved"))
	requireNoError(t, os.Symlink("out", base+"/in"))
	requireNoError(t, dir.Append("a", []byte("!")))
	requireNoError(t, dir.Rename("a", dir, "b"))
	if err := dir.Stage("c", "c", newStagedFile("", NewMeta(File))); !errors.Is(err, ErrPathChanged) {
		t.Errorf("staging: %v", err)
	}
	treetest.Equal(t, treetest.Tree{"a": "outside"}, treetest.Read(t, base+"/out"))
	treetest.Equal(t, treetest.Tree{"b": "inside!"}, treetest.Read(t, base+"/moved"))
}

func TestOpenByComponents(t *testing.T) {
	base := newTree(t, treetest.Tree{"a/file": "", "a/link": makeSymlink("file"), "via": makeSymlink("a")})
	for path, expected := range map[string]error{
		"/": nil, base + "/a": nil, base + "/a/file": nil,
		base + "/a/link": unix.ELOOP, base + "/via/file": unix.ENOTDIR, base + "/b/file": unix.ENOENT,
	} {
		fd, err := openByComponents(path, unix.O_RDONLY)
		if !errors.Is(err, expected) {
			t.Errorf("%s: %v, expected %v", path, err, expected)
		} else if err == nil {
			requireNoError(t, unix.Close(fd))
		}
	}
}

func TestFIFOIsRefusedWithoutWaiting(t *testing.T) {
	dir := mustOpenDir(t, newTree(t, nil))
	requireNoError(t, unix.Mkfifo(dir.Path("fifo"), 0o600))
	_, _, byPath := Open(dir.Path("fifo"))
	if _, _, byName := dir.Open("fifo"); !errors.Is(byPath, ErrNotRegular) || !errors.Is(byName, ErrNotRegular) {
		t.Errorf("got %v and %v", byPath, byName)
	}
}

func TestLeaseConflictIsIgnoredOnANetworkFilesystem(t *testing.T) {
	if leasesAreLocal(unix.NFS_SUPER_MAGIC) || leasesAreLocal(unix.SMB2_SUPER_MAGIC) || !leasesAreLocal(unix.EXT4_SUPER_MAGIC) {
		t.Error("only a local disk's refusal shows a writer")
	}
}
