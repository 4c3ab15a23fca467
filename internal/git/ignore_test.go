package git_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/testing/gittest"
	"undofs/internal/vcs"
)

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// listIgnored returns the ignored files that a walk finds below dir, and checks that single queries agree.
func listIgnored(t *testing.T, dir string) (ignored []string) {
	t.Helper()
	boundary, err := fsops.NewBoundary(fsops.Rules{Everywhere: true})
	if err != nil {
		t.Fatal(err)
	}
	ignores := git.NewIgnores(dir)
	isGit := func(_ *fsops.Listing, entry fsops.Entry) bool { return entry.Name == vcs.GitName }
	root, err := fsops.Walk{Boundary: boundary, MaxEntries: 1e6, List: ignores.List, Skip: isGit}.Run(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	for listing, entry := range root.All() {
		path := fsops.Join(listing.Path, entry.Name)
		isIgnored := ignores.Ignored(path, entry.Kind)
		if git.NewIgnores(dir).Ignored(path, entry.Kind) != isIgnored {
			t.Errorf("a walk and a single query disagree on %s", path)
		}
		if isIgnored && entry.Kind != fsops.Directory {
			ignored = append(ignored, listing.Prefix+entry.Name)
		}
	}
	slices.Sort(ignored)
	return ignored
}

func checkAgreesWithGit(t *testing.T, dir string) (ignored int) {
	t.Helper()
	listed := gittest.Sh(t, dir, "git ls-files -z --others --ignored --exclude-standard")
	expected := slices.Sorted(strings.FieldsFuncSeq(listed, func(r rune) bool { return r == 0 }))
	if d := cmp.Diff(expected, listIgnored(t, dir)); d != "" {
		t.Fatalf("git (-) and undofs (+) differ:\n%s\n%q", d, gittest.Sh(t, dir, "find . -name .gitignore -print -exec cat {} ';'"))
	}
	return len(expected)
}

func TestRandomRulesAgreeWithGit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("some of these names are not allowed, or are the same name, on other systems")
	}
	home := gittest.Home(t)
	root := gittest.Repo(t, "")
	directories := []string{"", "a", "b", "a/b", "a/b/a", "b/c d", "b/[x]"}
	for _, directory := range directories {
		for _, name := range []string{"x", "x.log", "Y.LOG", "#z", "!z", "t ", "{x,y}", "é", "r\r"} {
			writeFile(t, filepath.Join(root, directory, name), "")
		}
	}
	gittest.Sh(t, root, "git add a/b/x.log b/x")
	parts := []string{"a", "b", "x", "*", "**", "*.log", "?", "[a-b]", "[!a]", "[[:upper:]]*", `\#z`, `\!z`, "#z", `t\ `, "t ", "{x,y}", `\[x]`, "c d", "é", "r\r", "["}
	ignored := 0
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		rules := func() string {
			text := pick("", "", "\ufeff")
			for range random.IntN(3) {
				pattern := pick(parts...)
				for random.IntN(3) == 0 {
					pattern += "/" + pick(parts...)
				}
				text += pick("", "", "!") + pick("", "", "/") + pattern + pick("", "", "/") + pick("\n", "\r\n")
			}
			return text
		}
		for _, directory := range directories[:4] {
			writeFile(t, filepath.Join(root, directory, ".gitignore"), rules())
		}
		writeFile(t, filepath.Join(root, ".git/info/exclude"), rules())
		writeFile(t, filepath.Join(home, ".config/git/ignore"), rules())
		ignored += checkAgreesWithGit(t, filepath.Join(root, pick("", "", "a")))
	}
	if ignored < 500 {
		t.Errorf("only %d files were ignored in all", ignored)
	}
}

func TestLayoutsAgreeWithGit(t *testing.T) {
	const files = "mkdir -p d/e; touch a.log b.LOG d/c.log d/e/f.log d/e/g.log d/e/h\n"
	const tracked = "git add d/c.log d/e/f.log; echo '*.log' > .gitignore\n"
	for name, c := range map[string]struct{ script, dir string }{
		"index version 3":     {script: tracked + "git add -N -f d/e/g.log"},
		"index version 4":     {script: tracked + "git update-index --index-version 4"},
		"a split index":       {script: tracked + "git update-index --split-index"},
		"SHA-256":             {script: "rm -rf .git; git init -q --object-format=sha256 .\n" + tracked},
		"a named global file": {script: `echo '*.log' > ~/mine; git config --global core.excludesFile '~/mine'`},
		"an included file": {script: `echo '*.log' > ~/mine; git config -f ~/more core.excludesFile '~/mine'
			git config --global includeIf.onbranch:main.path more`},
		"case ignored":        {script: "git config core.ignoreCase true; echo '*.Log' > .gitignore"},
		"a linked work tree":  {dir: "w", script: tracked + "git commit -qm 1; mkdir .git/info; echo '*.log' > .git/info/exclude; git worktree add -q w; touch w/x.log"},
		"a nested repository": {dir: "d", script: "echo h > .gitignore; echo c.log > d/.gitignore; git init -q d"},
		"a false .git":        {dir: "d", script: "echo h > .gitignore; mkdir d/.git"},
	} {
		t.Run(name, func(t *testing.T) {
			gittest.Home(t)
			if checkAgreesWithGit(t, filepath.Join(gittest.Repo(t, files+c.script), c.dir)) == 0 {
				t.Error("nothing was ignored")
			}
		})
	}
}

func TestOutsideARepositoryAndWithoutGit(t *testing.T) {
	t.Setenv("PATH", "")
	above := fsops.Canonical(t.TempDir())
	writeFile(t, filepath.Join(above, ".gitignore"), "*\n")
	writeFile(t, filepath.Join(above, "p/.gitignore"), "*.log\n")
	writeFile(t, filepath.Join(above, "p/d/a.log"), "")
	writeFile(t, filepath.Join(above, "p/d/b"), "")
	if actual := fmt.Sprint(listIgnored(t, filepath.Join(above, "p"))); actual != "[d/a.log]" {
		t.Errorf("ignored: %s", actual)
	}
}

func TestStartingInAnIgnoredDirectory(t *testing.T) {
	gittest.Home(t)
	dir := filepath.Join(gittest.Repo(t, "echo out > .gitignore; mkdir out; echo b > out/.gitignore"), "out")
	ignores := git.NewIgnores(dir)
	ignores.StartAt(dir)
	if ignores.Ignored(fsops.Join(dir, "a"), fsops.File) || !ignores.Ignored(fsops.Join(dir, "b"), fsops.File) {
		t.Error("only the directory's own rules should count")
	}
}

func TestConfinedRulesSkipHiddenExcludeFiles(t *testing.T) {
	const files = "echo guess > ~/secret; echo users > ~/mine; git config --global core.excludesFile '~/mine'; mkdir -p .git/info\n"
	for name, script := range map[string]string{
		"in its settings": "git config core.excludesFile ~/secret",
		"in an include":   "git config -f .git/more core.excludesFile ~/secret; git config include.path more",
		"by a symlink":    "ln -sf ~/secret .git/info/exclude",
	} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" && strings.HasPrefix(script, "ln") {
				t.Skip("the shell makes no symlinks on Windows")
			}
			gittest.Home(t)
			root := gittest.Repo(t, files+script)
			if !git.NewIgnores(root).Ignored(fsops.Join(root, "guess"), fsops.File) {
				t.Fatal("the exclude file is not applied without a boundary")
			}
			confined := git.NewIgnores(root)
			confined.IsVisible = func(path string) bool { return fsops.Within(path, root) }
			if confined.Ignored(fsops.Join(root, "guess"), fsops.File) {
				t.Error("a rule from a hidden exclude file was applied")
			}
			if !confined.Ignored(fsops.Join(root, "users"), fsops.File) {
				t.Error("the user's own rules no longer apply")
			}
		})
	}
}
