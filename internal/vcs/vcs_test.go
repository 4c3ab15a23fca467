package vcs_test

import (
	"path/filepath"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/internal/vcs"
)

func TestFindMetadata(t *testing.T) {
	gittest.Home(t)
	root := fsops.Canonical(t.TempDir())
	gittest.Sh(t, root, `git init -q --bare store; git init -q --separate-git-dir=elsewhere linked
		mkdir -p plain/objects plain/refs half/objects; touch half/HEAD; git init -q store/main`)
	for path, expected := range map[string]string{
		"a/.git":                  "a/.git",
		"a/.GIT/config":           "a/.GIT",
		"a/.jj/repo/store/git/x":  "a/.jj",
		"a/.hg/store":             "a/.hg",
		"a/.sl/store":             "a/.sl",
		"a/.svn/wc.db":            "a/.svn",
		"a/.git/modules/b/.git/x": "a/.git",
		"store/hooks/update":      "store",
		"elsewhere/HEAD":          "elsewhere",
		"linked/.git":             "linked/.git",
		"store/main/file":         "",
		"linked/file":             "",
		"a/.github/workflows":     "",
		"a/.gitignore":            "",
		"a/x.git/HEAD":            "",
		"plain/objects/x":         "",
		"half/HEAD":               "",
	} {
		if expected != "" {
			expected = filepath.Join(root, expected)
		}
		if actual := vcs.FindMetadata(filepath.Join(root, path)); actual != expected {
			t.Errorf("FindMetadata(%q) = %q, expected %q", path, actual, expected)
		}
	}
}

func TestObjectPaths(t *testing.T) {
	for relative, expected := range map[string][2]bool{
		"objects/ab/cdef":       {true, false},
		"objects/pack/a.pack":   {true, true},
		"objects/info/packs":    {false, false},
		"store/00changelog.i":   {true, true},
		"repo/store/extra/head": {true, true},
		"refs/heads/objects/x":  {false, false},
	} {
		if actual := [2]bool{vcs.IsObject(relative), vcs.CanReplaceObjects(relative)}; actual != expected {
			t.Errorf("IsObject and CanReplaceObjects of %q = %v, expected %v", relative, actual, expected)
		}
	}
}
