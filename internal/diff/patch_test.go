//go:build unix

package diff

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const plain, executable, symlink = 0o100644, 0o100755, 0o120000

type state struct {
	Mode    uint32
	Content string
}

func newFile(oldPath, newPath string, before, after state) File {
	return File{OldPath: oldPath, NewPath: newPath, OldMode: before.Mode, NewMode: after.Mode, Old: []byte(before.Content), New: []byte(after.Content)}
}

func readTree(t *testing.T, dir string) map[string]state {
	tree := map[string]state{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		name := strings.TrimPrefix(path, dir+"/")
		if info.Mode()&fs.ModeSymlink != 0 {
			target, err := os.Readlink(path)
			tree[name] = state{symlink, target}
			return err
		}
		mode := uint32(plain)
		if info.Mode()&0o100 != 0 {
			mode = executable
		}
		content, err := os.ReadFile(path)
		tree[name] = state{mode, string(content)}
		return err
	}))
	return tree
}

// checkApplies has git apply one patch of all the files, and then reverse it.
func checkApplies(t *testing.T, files []File) {
	t.Helper()
	dir := t.TempDir()
	var patch bytes.Buffer
	before, after := map[string]state{}, map[string]state{}
	for _, f := range files {
		must(t, WritePatch(&patch, f, true))
		if f.NewMode != 0 {
			after[f.NewPath] = state{f.NewMode, string(f.New)}
		}
		if f.OldMode == 0 {
			continue
		}
		before[f.OldPath] = state{f.OldMode, string(f.Old)}
		path := filepath.Join(dir, f.OldPath)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if f.OldMode == symlink {
			must(t, os.Symlink(string(f.Old), path))
		} else {
			must(t, os.WriteFile(path, f.Old, fs.FileMode(f.OldMode).Perm()))
		}
	}
	apply := func(expected map[string]state, args ...string) {
		cmd := runGit(t, dir, args...)
		cmd.Stdin = bytes.NewReader(patch.Bytes())
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		if d := cmp.Diff(expected, readTree(t, dir)); d != "" {
			t.Fatalf("after git %v:\n%s", args, d)
		}
	}
	apply(after, "apply", "--whitespace=nowarn")
	apply(before, "apply", "--whitespace=nowarn", "-R")
}

func TestGitAppliesEveryTransition(t *testing.T) {
	r := newRandom(1)
	binaryData := generateLines(500, func(int) string { return fmt.Sprint("\x00", r.Uint32()) })
	states := []state{
		{}, {plain, ""}, {executable, ""}, {plain, "a\nb\n"}, {executable, "a\nb\n"}, {executable, "a\nb"},
		{plain, "a\r\nb\r\n"}, {plain, "a\r\nc\r"}, {plain, "-- a\n\\ b\n\n\xff\n"},
		{plain, "\x00"}, {executable, string(binaryData)}, {symlink, "target"}, {symlink, "other target"},
	}
	var files []File
	for i, before := range states {
		for j, after := range states {
			name := fmt.Sprintf("%d-%d", i, j)
			files = append(files, newFile(name, name, before, after), newFile("from/"+name, "to/"+name, before, after))
		}
	}
	checkApplies(t, files)
}

func TestGitAppliesUnusualNames(t *testing.T) {
	for _, name := range []string{
		"a b", " a ", "a b/c b/d", "日本語 é", "tab\there", "new\nline", "cr\r", `"quoted"`, `back\slash`,
		"\x1b[0m", "\u202e", "latin\xe9", "-x", "dev/null", "x 2020-01-01 00:00:00",
	} {
		t.Run(name, func(t *testing.T) {
			if os.Mkdir(filepath.Join(t.TempDir(), filepath.Base(name)), 0o700) != nil {
				t.Skip("this file system refuses the name")
			}
			text, edited := state{plain, "a\n"}, state{plain, "b\n"}
			files := []File{newFile(name, "ordinary", text, edited), newFile("usual", "to/"+name, text, text)}
			for i, sides := range [][2]state{
				{text, edited}, {{}, text}, {text, {}}, {{}, {plain, ""}}, {text, {executable, "a\n"}}, {text, {plain, "\x00"}},
			} {
				path := fmt.Sprint(i, "/", name)
				files = append(files, newFile(path, path, sides[0], sides[1]))
			}
			checkApplies(t, files)
		})
	}
}

func TestGitAppliesEditedSources(t *testing.T) {
	var files []File
	for i, source := range readGoSources(t, "encoding/json") {
		name := fmt.Sprint(i)
		files = append(files, File{OldPath: name, NewPath: name, OldMode: plain, NewMode: plain, Old: source, New: applyRandomEdits(newRandom(i), source, 20, 0, CountLines(source))})
	}
	checkApplies(t, files)
}

func TestPatchForDisplay(t *testing.T) {
	text := state{plain, "a\n"}
	for expected, f := range map[string]File{
		"": newFile("x", "x", text, text),
		"diff --git a/home/é b/home/é\n--- a/home/é\n+++ b/home/é\n@@ -1 +1,2 @@\n a\n+b\n": newFile("/home/é", "/home/é", text, state{plain, "a\nb\n"}),
		"diff --git a/x b/x\nnew file mode 100644\nBinary files /dev/null and b/x differ\n": newFile("", "x", state{}, state{plain, "\x00"}),
		"diff --git a/x \"b/\\033é\"\nrename from x\nrename to \"\\033é\"\n":                newFile("x", "\x1bé", text, text),
	} {
		var actual strings.Builder
		must(t, WritePatch(&actual, f, false))
		if actual.String() != expected {
			t.Errorf("actual\n%s\nexpected\n%s", &actual, expected)
		}
	}
}
