// Package treetest makes and compares trees of real files, for tests.
package treetest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// T is the part of testing.T and rapid.T that this package uses.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Tree maps slash-separated relative paths to a file's content, [Directory], or the [Link] of a target.
type Tree map[string]string

// Directory stands for a directory in a [Tree].
const Directory = "<directory>"

// Link stands for a symlink in a [Tree].
func Link(target string) string { return "<link> " + target }

// Must fails the test if err is not nil.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Write makes the tree's entries under root, with any missing directories.
// If one is a symlink, and none can be made here, it skips the test.
func Write(t T, root string, tree Tree) {
	t.Helper()
	for name, content := range tree {
		path := filepath.Join(root, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, Link("")); isLink {
			RequireSymlinks(t)
			Must(t, os.Symlink(target, path))
		} else if content == Directory {
			Must(t, os.MkdirAll(path, 0o755))
		} else {
			Must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// Read returns every entry under root.
func Read(t T, root string) Tree {
	t.Helper()
	return read(t, root, func(content string, _ fs.FileMode) string { return content })
}

// ReadWithModes is [Read] with each entry's mode before its content.
func ReadWithModes(t T, root string) Tree {
	t.Helper()
	return read(t, root, func(content string, mode fs.FileMode) string { return fmt.Sprint(mode, " ", content) })
}

func read(t T, root string, describe func(content string, mode fs.FileMode) string) Tree {
	t.Helper()
	tree := Tree{}
	Must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == root {
			return err
		}
		content := Directory
		switch mode := info.Mode(); {
		case mode.IsRegular():
			var data []byte
			data, err = os.ReadFile(path)
			content = string(data)
		case mode&fs.ModeSymlink != 0:
			content, err = os.Readlink(path)
			content = Link(content)
		case !mode.IsDir():
			content = "<special>"
		}
		tree[filepath.ToSlash(path[len(root)+1:])] = describe(content, info.Mode())
		return err
	}))
	return tree
}

// Equal fails the test if the trees differ.
func Equal(t T, expected, actual Tree) {
	t.Helper()
	if difference := cmp.Diff(expected, actual); difference != "" {
		t.Fatalf("the tree differs (-expected +actual):\n%.4000s", difference)
	}
}
