package projects

import (
	"os"
	"path/filepath"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
)

func TestFindRoot(t *testing.T) {
	home := fsops.Canonical(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for name, content := range map[string]string{
		".git/HEAD": "ref: refs/heads/main\n", "notes/a": "",
		"repo/.git/HEAD": "ref: refs/heads/main\n", "repo/.gitignore": "scratch/\n", "repo/web/a": "", "repo/scratch/x/a": "",
	} {
		path := filepath.Join(home, name)
		treetest.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		treetest.Must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	for project, expected := range map[string]string{
		"repo": "repo", "repo/web": "repo", "repo/scratch/x": "repo/scratch/x", "notes": "notes",
	} {
		if actual := fsops.Relative(FindRoot(filepath.Join(home, project)), home); actual != expected {
			t.Errorf("FindRoot(%s): actual %s, expected %s", project, actual, expected)
		}
	}
}
