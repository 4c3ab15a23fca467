package worktree

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/testing/gittest"
	"undofs/internal/vcs"
	"undofs/journal/internal/store"
)

// fixture is a work tree with a minimal replacement for the journal's scans.
type fixture struct {
	*testing.T
	root     string
	contents map[fsops.Hash][]byte
}

func (s fixture) scan() (map[string]fsops.State, []git.HeadState) {
	boundary, err := fsops.NewBoundary(fsops.Rules{Everywhere: true})
	if err != nil {
		s.Fatal(err)
	}
	ignores := git.NewIgnores(s.root)
	isGit := func(_ *fsops.Listing, entry fsops.Entry) bool { return entry.Name == vcs.GitName }
	tree, err := fsops.Walk{Boundary: boundary, MaxEntries: 1000, List: ignores.List, Skip: isGit}.Run(s.Context(), s.root)
	if err != nil {
		s.Fatal(err)
	}
	states := map[string]fsops.State{}
	for listing, entry := range tree.All() {
		path := fsops.Join(listing.Path, entry.Name)
		found, err := fsops.Load(s.Context(), path, 1<<20)
		if err != nil {
			s.Fatal(err)
		}
		states[path] = found.State
		s.contents[found.Content.Hash] = found.Data
	}
	return states, ReadHeadStates(ignores)
}

// run runs command and describes the steps of each changed path: F if a step followed
// HEAD, and otherwise the lines that it removed and added.
func (s fixture) run(command string) (string, Attributed) {
	before, from := s.scan()
	interval := Interval{From: from, Commands: []string{command}, Since: time.Now(), Read: func(c fsops.Content) ([]byte, error) { return s.contents[c.Hash], nil }}
	gittest.Sh(s.T, s.root, command)
	after, to := s.scan()
	interval.To = to
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if !before[path].Equal(after[path]) {
			interval.Steps = append(interval.Steps, store.Step{Path: path, Before: before[path], After: after[path]})
		}
	}
	result := Attribute(s.Context(), interval)
	for _, blob := range result.Blobs {
		s.contents[blob.Hash] = blob.Data
	}
	var parts []string
	for _, step := range result.Steps {
		if !step.Before.Equal(before[step.Path]) {
			s.Errorf("a step on %s does not start where the one before it ended", step.Path)
		}
		before[step.Path] = step.After
		parts = append(parts, fsops.Relative(step.Path, s.root)+":"+s.describeSteps(step))
	}
	for path := range all {
		if !before[path].Equal(after[path]) {
			s.Errorf("the steps on %s do not end in its state", path)
		}
	}
	return strings.Join(parts, " "), result
}

func (s fixture) describeSteps(step store.Step) (text string) {
	if step.FollowedHead {
		return "F"
	}
	old, current := strings.Fields(string(s.contents[step.Before.Content.Hash])), strings.Fields(string(s.contents[step.After.Content.Hash]))
	for _, line := range old {
		if !slices.Contains(current, line) {
			text += "-" + line
		}
	}
	for _, line := range current {
		if !slices.Contains(old, line) {
			text += "+" + line
		}
	}
	return text
}

// history makes main, and a branch up that changes the top of a, changes b, adds new/c and removes old/d.
const history = `seq 9 > a; echo b > b; echo e > e; mkdir old; echo d > old/d; git add -A; git commit -qm first
git switch -qc up; (echo top; seq 9) > a; echo B > b; mkdir new; echo c > new/c; rm -r old; git add -A; git commit -qm up
git switch -q main
`

const rest = " b:F new:F new/c:F old:F old/d:F"

func TestAttribute(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the cases use symlinks and modes")
	}
	const conflict = "echo mine > b; git commit -qam mine"
	const noLog = "git config core.logAllRefUpdates false; git reflog expire --expire=all --all; rm -rf .git/logs"
	const upper = "git config filter.x.smudge 'sed s/^/x/'; git config filter.x.clean 'sed s/^x//'; mkdir .git/info; echo '[ab] filter=x' > .git/info/attributes; rm a b; git checkout -q ."
	const autocrlf = "git config core.autocrlf true; rm a b; git checkout -q ."
	for name, c := range map[string]struct{ setup, command, expected string }{
		"a switch":                        {"", "git switch -q up", "a:F" + rest},
		"a pull":                          {"", "git pull -q . up", "a:F" + rest},
		"a merge":                         {"echo f > f; git add f; git commit -qm f", "git merge -q up", "a:F" + rest},
		"a hard reset":                    {"", "git reset -q --hard up", "a:F" + rest},
		"a switch and an edit":            {"", "git switch -q up; echo x >> a; echo y >> e", "a:F a:+x b:F e:+y new:F new/c:F old:F old/d:F"},
		"a reset and a rewrite":           {"", "git reset -q --hard up; echo x > b", "a:F b:F b:-B+x new:F new/c:F old:F old/d:F"},
		"a switch and a removal":          {"", "git switch -q up; rm a", "a:F a:-top-1-2-3-4-5-6-7-8-9" + rest},
		"a switch and a chmod":            {"", "git switch -q up; chmod +x a", "a:F a:" + rest},
		"a commit":                        {"", "echo x >> a; git commit -qam x", "a:+x"},
		"a cherry-pick":                   {"git switch -qc one; echo x >> a; git commit -qam x; git switch -q main", "git cherry-pick one", "a:+x"},
		"a commit and a rebase":           {"", "echo x >> a; echo y >> e; git commit -qam x; git rebase -q up", "a:+x a:F b:F e:+y new:F new/c:F old:F old/d:F"},
		"a rebase and a commit":           {"", "git rebase -q up; echo x >> a; git commit -qam x", "a:F a:+x" + rest},
		"work merged from a branch":       {"", "git switch -qc w; echo x >> a; git commit -qam x; git switch -q main; git merge -q w", "a:+x"},
		"a stash":                         {"echo x >> a", "git stash -q", "a:-x"},
		"checkout of all files":           {"echo x >> a", "git checkout -- .", "a:-x"},
		"a reset in place":                {"echo x >> a", "git reset -q --hard", "a:-x"},
		"a file from a branch":            {"", "git checkout -q up -- b", "b:-b+B"},
		"a reset over an edit":            {"echo x >> a", "git reset -q --hard up", "a:F a:-x" + rest},
		"a reset over a conflicting edit": {"echo x > b", "git reset -q --hard up", "a:F b:-x+B new:F new/c:F old:F old/d:F"},
		"a reset over a lost file":        {"echo x >> old/d", "git reset -q --hard up", "a:F b:F new:F new/c:F old: old/d:-d-x"},
		"a pull with autostash":           {"echo x >> a", "git pull -q --rebase --autostash . up", "a:F" + rest},
		"a squash with an edit":           {"git switch -q up", "echo x >> a; git reset -q --soft main; git commit -qam all", "a:+x"},
		"a merge that stops":              {conflict, "! git merge -q up", "a:F" + rest},
		"a merge aborted":                 {conflict + "; ! git merge -q up; echo x >> e", "git reset -q --hard", "a:F b:F e:-x new:F new/c:F old:F old/d:F"},
		"a rebase that stops":             {conflict, "! git rebase -q up", "a:F" + rest},
		"a rebase aborted":                {conflict + "; ! git rebase -q up", "git rebase --abort", "a:F" + rest},
		"an aborted resolution":           {conflict + "; ! git merge -q up; echo both > b", "git merge --abort", "a:F b:-both+<<<<<<<+HEAD+mine+=======+B+>>>>>>>+up b:F new:F new/c:F old:F old/d:F"},
		"a forced checkout":               {"echo x >> a", "git checkout -qf up", "a:F a:-x" + rest},
		"a forced, filtered checkout":     {upper + "; echo y >> a", "git checkout -qf up", "a:-y+xtop b:-xb+xB new:F new/c:F old:F old/d:F"},
		"a merge concluded":               {conflict + "; ! git merge -q up; echo half > b", "echo both > b; git commit -qam m", "b:-half+both"},
		"no reflog":                       {noLog + "; GIT_AUTHOR_DATE=2020-01-01T00:00:00 git commit -q --allow-empty -m old; git switch -q up; git commit -q --amend --no-edit --date 2020-01-01T00:00:00; git switch -q main", "git switch -q up; echo x >> a; git commit -qam x", "a:F a:+x" + rest},
		"packed branches":                 {"git pack-refs --all", "git switch -q up", "a:F" + rest},
		"converted line ends":             {autocrlf, "git switch -q up", "a:F" + rest},
		"converted, and an edit":          {autocrlf, `git switch -q up; printf 'x\r\n' >> a`, "a:F a:+x" + rest},
		"a filter":                        {upper, "git switch -q up", "a:F" + rest},
		"a filter, and an edit":           {upper, "git switch -q up; echo y >> a", "a:+xtop+y" + rest},
		"a link and a mode":               {"git switch -qc l; ln -s a link; chmod +x e; git add -A; git commit -qm l; git switch -q main", "git switch -q l", "e:F link:F"},
		"a linked work tree":              {"git worktree add -q --detach w", "git -C w switch -q up; echo x >> a", "a:+x w/a:F w/b:F w/new:F w/new/c:F w/old:F w/old/d:F"},
	} {
		t.Run(name, func(t *testing.T) {
			gittest.Home(t)
			s := fixture{T: t, root: gittest.Repo(t, history+c.setup), contents: map[fsops.Hash][]byte{}}
			actual, result := s.run(c.command)
			if actual != c.expected {
				t.Errorf("actual  %s\nexpected %s\n%+v", actual, c.expected, result.Heads)
			}
			if len(result.Heads[0].Moves) == 0 && strings.HasPrefix(actual, "a:F") {
				t.Error("no HEAD move is recorded")
			}
			if expected := gittest.Sh(t, s.root, "git rev-parse HEAD"); result.Heads[0].Commit+"\n" != expected {
				t.Errorf("HEAD is %s, not %s", expected, result.Heads[0].Commit)
			}
		})
	}
}

func TestRepositoryConfigurationRunsNoProgram(t *testing.T) {
	home := gittest.Home(t)
	s := fixture{T: t, root: gittest.Repo(t, history+"git update-index --split-index"), contents: map[fsops.Hash][]byte{}}
	elsewhere := gittest.Repo(t, "")
	t.Setenv("GIT_DIR", fsops.Join(elsewhere, ".git"))
	t.Setenv("GIT_INDEX_FILE", fsops.Join(elsewhere, "index"))
	command := "unset GIT_DIR GIT_INDEX_FILE; git switch -q up; echo x >> a; mkdir .git/info; echo '* filter=x diff=x' > .git/info/attributes\n"
	for _, key := range []string{"core.fsmonitor", "core.pager", "filter.x.smudge", "filter.x.clean", "filter.x.process", "diff.external", "diff.x.textconv"} {
		command += fmt.Sprintf("git config %s 'touch ~/ran; false'\n", key)
	}
	if actual, _ := s.run(command); !strings.HasSuffix(actual, rest) {
		t.Errorf("actual %s", actual)
	}
	if !git.Open(s.root).Index().Tracks("new/c") {
		t.Error("the index was not read")
	}
	if _, err := os.Stat(fsops.Join(home, "ran")); err == nil {
		t.Error("a program from the repository's configuration ran")
	}
}

func TestLabel(t *testing.T) {
	gittest.Home(t)
	root := gittest.Repo(t, "touch kept.log; git add -A; git commit -qm 1; echo '*.log' > .gitignore; git commit -q --allow-empty -m 2; git init -q -b inner sub")
	file := fsops.State{Kind: fsops.File}
	entry := &store.Entry{}
	for _, name := range []string{"kept.log", "new.log", "sub/new.log"} {
		entry.Steps = append(entry.Steps, store.Step{Path: fsops.Canonical(root + "/" + name), After: file})
	}
	Label(entry)
	if actual := fmt.Sprint(entry.Steps[0].Ignored, entry.Steps[1].Ignored, entry.Steps[2].Ignored); actual != "false true false" {
		t.Errorf("ignored: %s", actual)
	}
	if len(entry.Heads) != 2 || entry.Heads[0].Branch != "main" || entry.Heads[1].Branch != "inner" || entry.Heads[1].Commit != "" {
		t.Fatalf("heads: %+v", entry.Heads)
	}
	gittest.Sh(t, root, "git switch -qc back HEAD~")
	repo := git.Open(root)
	for commit, expected := range map[string]bool{entry.Heads[0].Commit: false, repo.Head().Commit: true, strings.Repeat("1", 40): false} {
		if actual := repo.IsAncestor(t.Context(), commit, repo.Head().Commit); actual != expected {
			t.Errorf("IsAncestor(%s, HEAD) = %t, expected %t", commit, actual, expected)
		}
	}
}
