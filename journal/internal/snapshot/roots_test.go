package snapshot_test

import (
	"path/filepath"
	"slices"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

var kindNames = []string{"tree", "external", "file", "named", "destroyed", "protected"}

func expectRoots(t *testing.T, base, input string, roots []snapshot.Root, expected []string) {
	t.Helper()
	var actual []string
	for _, root := range roots {
		actual = append(actual, kindNames[root.Kind]+" "+fsops.Relative(root.Path, base))
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("roots of %s = %q, expected %q", input, actual, expected)
	}
}

// makeLayout returns a directory that contains the home and temporary directories, and whatever script creates.
func makeLayout(t *testing.T, script string) string {
	gittest.Home(t)
	base := fsops.Canonical(t.TempDir())
	gittest.Sh(t, base, "mkdir home tmp; "+script)
	for _, name := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(name, filepath.Join(base, "home"))
	}
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(base, "tmp"))
	}
	return base
}

func TestFindTreeRoots(t *testing.T) {
	base := makeLayout(t, `git init -q home; git init -q mono; git init -q other
		mkdir -p home/notes mono/web mono/api mono/scratch/try other/src plain; echo scratch > mono/.gitignore`)
	for _, test := range []struct {
		project, dir string
		expected     []string
	}{
		{"mono/web", "mono/web", []string{"tree mono"}},
		{"mono/web", "mono/api", []string{"tree mono"}},
		{"mono/scratch/try", "mono/scratch/try", []string{"tree mono/scratch/try"}},
		{"home/notes", "home/notes", []string{"tree home/notes"}},
		{"mono", "mono/scratch", []string{"tree mono", "external mono/scratch"}},
		{"mono", "other/src", []string{"tree mono", "tree other"}},
		{"mono", "plain", []string{"tree mono", "external plain"}},
		{"mono", "home", []string{"tree mono"}},
		{"mono", "tmp", []string{"tree mono"}},
	} {
		roots := snapshot.FindTreeRoots(filepath.Join(base, test.project), filepath.Join(base, test.dir))
		expectRoots(t, base, test.project+" and "+test.dir, roots, test.expected)
	}
}

func TestNamedRoots(t *testing.T) {
	base := makeLayout(t, `git init -q work; cd work; echo vendor > .gitignore
		mkdir -p node_modules/x vendor/tracked env ../home/.cache/x ../home/vendor ../tmp/scratch
		touch env/pyvenv.cfg vendor/tracked/a; git add -f vendor/tracked; printf 'SQLite format 3\0' > db`)
	j := &txn.Journal{Dir: filepath.Join(base, "state")}
	for path, expected := range map[string][]string{
		"work/a":                {"destroyed work/a"},
		"work/new/deep/a":       {"destroyed work/new"},
		"work/db-wal":           {"destroyed work/db", "destroyed work/db-journal", "destroyed work/db-shm", "destroyed work/db-wal"},
		"work/.git/objects":     {"destroyed work/.git"},
		"work/.git/config":      {"destroyed work/.git/config"},
		"work/vendor/tracked/a": {"destroyed work/vendor/tracked/a"},
		"home/vendor":           {"destroyed home/vendor"},
		"tmp/scratch/a":         {"destroyed tmp/scratch/a"},
		"work/node_modules":     nil,
		"work/node_modules/x":   nil,
		"work/vendor/other":     nil,
		"work/env":              nil,
		"home/.cache/x":         nil,
		"tmp/scratch":           nil,
		"state/journal.db":      nil,
	} {
		targets := []types.Target{{Path: filepath.Join(base, path), Destroys: true}}
		expectRoots(t, base, path, snapshot.NamedRoots(j, filepath.Join(base, "work"), targets), expected)
	}
}
