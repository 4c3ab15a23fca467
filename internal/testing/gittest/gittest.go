// Package gittest runs real git for tests, isolated from the user's configuration.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"undofs/fsops"
)

// Home gives the test an empty home directory, and returns it.
func Home(t *testing.T) string {
	t.Helper()
	home := fsops.Canonical(t.TempDir())
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": filepath.Join(home, ".config"), "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true",
		"GIT_AUTHOR_NAME": "a", "GIT_AUTHOR_EMAIL": "a@example.invalid", "GIT_COMMITTER_NAME": "a", "GIT_COMMITTER_EMAIL": "a@example.invalid",
	} {
		t.Setenv(name, value)
	}
	// A test that runs from one of git's hooks inherits these.
	for _, name := range []string{"GIT_CONFIG_GLOBAL", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		t.Setenv(name, "")
		_ = os.Unsetenv(name)
	}
	return home
}

// Sh runs a script in dir and returns its standard output. The test fails if the script does.
// It is skipped if there is no git or no sh.
func Sh(t *testing.T, dir, script string) string {
	t.Helper()
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("this test needs " + program)
		}
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Stderr = dir, new(strings.Builder)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, output, cmd.Stderr)
	}
	return string(output)
}

// Repo returns a new directory in which script has run, after git init.
func Repo(t *testing.T, script string) string {
	t.Helper()
	root := fsops.Canonical(t.TempDir())
	Sh(t, root, "git init -q --template= -b main .\n"+script)
	return root
}
