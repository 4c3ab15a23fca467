package systemtest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"undofs/internal/testing/treetest"
)

func TestFullDisk(t *testing.T) {
	for name, directories := range map[string][]string{"workspace": {"work"}, "journal": {"home"}, "both": {"."}} {
		t.Run(name, func(t *testing.T) {
			p, images := newWorkspaceOnImages(t, directories...)
			disk, m, s := images[0], newModel(1, p.readTree()), p.serve()
			tree := func() treetest.Tree {
				found := p.readTree()
				maps.DeleteFunc(found, func(path, _ string) bool { return strings.HasPrefix(path, "ballast") })
				return found
			}
			const noSpace = "no space left on device"

			release := disk.fill()
			s.expectRefusal(writeCall("left/first", "before there is a journal"), noSpace)
			treetest.Equal(t, m.tree, tree())
			release()

			accepted, refused := 0, 0
			for range chooseSize(25, 200) {
				s.mustCall(m.generateNextVersion(oneOf((*model).createTree, anyStep)).call)
				before := m.version
				release := disk.fill()
				if path := m.pickPath(isPlainText); path != "" {
					log, err := os.Stat(filepath.Join(p.state, "journal.log"))
					p.must(err)
					s.expectRefusal(writeCall(path, m.generateLines(8000+int(log.Size())/16)), noSpace) // more than the WAL's capacity
					if s.mustCall(readCall(path)).Text != m.tree[path] {
						t.Fatalf("%s reads differently on a full disk", path)
					}
				}
				if reply := s.tryCall(m.generateNextVersion(anyChange).call); reply.IsError {
					p.expectOutput(reply.Text, noSpace)
					m.version = before
					refused++
				} else {
					accepted++ // a move or a delete may need no new block
				}
				treetest.Equal(t, m.tree, tree())
				s.mustCall(call{"history", args{}})
				release()
			}

			if actual, expected := len(p.readHistory()), 2*accepted+refused; actual != expected {
				t.Errorf("the history has %d changes, but %d were accepted", actual, expected)
			}
			p.run("verify")
			s.mustCall(call{"undo", args{"session": "current"}})
			treetest.Equal(t, newMinimalTree(), p.readTree())
			t.Logf("on the full disk %d changes were refused and %d needed no space", refused, accepted)
		})
	}
}

// readWithAttributes adds each entry's owner and its attribute user.note.
func readWithAttributes(p *workspace, root string) treetest.Tree {
	tree := treetest.ReadWithModes(p, root)
	for name := range tree {
		var stat unix.Stat_t
		p.must(unix.Lstat(filepath.Join(root, name), &stat))
		value := make([]byte, 64)
		size, _ := unix.Lgetxattr(filepath.Join(root, name), "user.note", value)
		tree[name] += " " + string(value[:max(size, 0)]) + " " + map[bool]string{true: "theirs", false: "ours"}[stat.Uid == otherUser]
	}
	return tree
}

func TestMoveAcrossDevices(t *testing.T) {
	p, _ := newWorkspaceOnImages(t, "work/left", "work/right")
	treetest.Write(t, p.path("left"), treetest.Tree{
		"file": "alone\r\n", "directory/script": "#!/bin/sh\n", "directory/sealed/secret": "\x00\xff", "directory/empty": treetest.Directory,
		"directory/link": treetest.Link("script"), "directory/dangling": treetest.Link("../nowhere"),
	})
	p.must(os.Lchown(p.path("left/directory/sealed/secret"), otherUser, otherUser))
	for name, mode := range map[string]fs.FileMode{
		"file": 0o640, "directory/script": 0o755, "directory/sealed/secret": 0o400, "directory/sealed": 0o555, "directory/empty": 0o770 | fs.ModeSetgid,
	} {
		p.must(unix.Setxattr(p.path("left/"+name), "user.note", []byte(name), 0))
		p.must(os.Chmod(p.path("left/"+name), mode))
	}
	original := readWithAttributes(p, p.path("left"))

	s := p.serve()
	s.mustCall(moveCall("left/file", "right/file"))
	s.mustCall(moveCall("left/directory", "right/directory"))
	treetest.Equal(t, original, readWithAttributes(p, p.path("right")))
	treetest.Equal(t, treetest.Tree{}, treetest.Read(t, p.path("left")))

	s.mustCall(undoCall())
	s.mustCall(undoCall())
	treetest.Equal(t, original, readWithAttributes(p, p.path("left")))
	treetest.Equal(t, treetest.Tree{}, treetest.Read(t, p.path("right")))
	p.run("verify")
}
