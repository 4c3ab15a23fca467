package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"undofs/fsops"
	"undofs/journal/types"
)

func setHome(t *testing.T) string {
	home := fsops.Canonical(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

func loadText(t *testing.T, text string) (Config, error) {
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestLoad(t *testing.T) {
	home := setHome(t)
	for name, test := range map[string]struct {
		text     string
		expected Config
	}{
		"empty": {"", Config{}},
		"limits": {
			"keep-for = '2w'\nkeep-size = '1GiB'\nmax-saved = 2_048\nmax-captured-file = '1kB'\nmax-entries = 1_000\nlock-timeout = '5s'",
			Config{Limits: types.Limits{
				SavedBytes: 2048, CapturedFile: 1000, WalkEntries: 1000, LockWait: 5 * time.Second, KeepFor: 14 * day, KeepBytes: 1 << 30,
			}},
		},
		"lists": {
			"exclude = ['*.pem']\nprotect = ['~/notes/']",
			Config{Exclude: []string{"*.pem"}, Protect: []string{filepath.Join(home, "notes")}},
		},
		"BOM and CRLF": {"\xef\xbb\xbfguard = false\r\n", Config{GuardDisabled: true}},
		"UTF-16":       {"\xff\xfe" + strings.Join(strings.Split("guard=false", ""), "\x00") + "\x00", Config{GuardDisabled: true}},
	} {
		actual, err := loadText(t, test.text)
		if difference := cmp.Diff(test.expected, actual); difference != "" || err != nil {
			t.Errorf("%s: error %v (-expected +actual):\n%s", name, err, difference)
		}
	}
	if actual, err := Load(filepath.Join(home, relativePath)); err != nil || actual.GuardDisabled {
		t.Errorf("missing file: got %+v, %v; expected the defaults", actual, err)
	}
	if _, err := Load(filepath.Join(home, "mistyped.toml")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("mistyped path: got %v, expected %v", err, fs.ErrNotExist)
	}
}

func TestLoadRejectsInvalidInput(t *testing.T) {
	for text, expected := range map[string]string{
		"\nkeep_for = '1d'":    `unknown key "keep_for"; the keys are exclude,`,
		"\nkeep-for = 'soon'":  `keep-for: expected an age such as 90s, 45m, 12h, 30d or 2w, got "soon"`,
		"keep-for = 30":        `expected an age such as 90s, 45m, 12h, 30d or 2w, got "30"`,
		"keep-size = '0'":      "expected a value greater than zero",
		"max-entries = -1":     "expected a value greater than zero",
		"exclude = '*.pem'":    "line 1: ",
		"exclude = ['[a']":     `exclude: invalid glob "[a"`,
		"exclude = ['']":       `exclude: invalid glob ""`,
		"protect = ['notes']":  `protect: expected an absolute path or one that starts with ~/, got "notes"`,
		"guard = 'no'":         "line 1: ",
		"guard = true\nguard?": "line 2: ",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got error %v, expected %q", text, err, expected)
		}
	}
}

func TestGlobs(t *testing.T) {
	home := setHome(t)
	for _, test := range []struct {
		pattern, path string
		expected      bool
	}{
		{"**/*.pem", "project/keys/a.pem", true},
		{"*.pem", "project/.hidden/.a.pem", true},
		{"*.pem", "project/a.pem.txt", false},
		{"secrets/", "project/secrets/deep/a", true},
		{"secrets/**", "project/secrets", true},
		{"config/*.key", "project/config/a.key", true},
		{"config/*.key", "project/myconfig/a.key", false},
		{"~/private", "private/a", true},
		{"~/private", "project/private/a", false},
		{"~/*/a", "project/a", true},
	} {
		globs, err := CompileGlobs([]string{test.pattern})
		if actual := globs.Match(filepath.Join(home, test.path)); actual != test.expected || err != nil {
			t.Errorf("%q on %s: got %v, %v; expected %v", test.pattern, test.path, actual, err, test.expected)
		}
	}
}
