package journal_test

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// gitHistory adds a second commit to main, a branch with a commit of its own, two tags and three stash entries.
const gitHistory = `git switch -qc idea; echo idea > idea; git add idea; git commit -qm idea; git switch -q main
	seq 20 > a; echo new > b; git rm -q gone; git add -A; git commit -qm second; git tag light; git tag -am note annotated idea
	for n in 1 2 3; do echo $n >> a; git stash -q; done
	`

const pruneObjects = "; git reflog expire --expire=now --all; git gc -q --prune=now"

func newGitFixture(t *testing.T, setup string) *fixture {
	f := newRepository(t, tree{"a": "1\n", "gone": "1\n", "kept": numberedLines(20)})
	f.runGit(gitHistory + setup)
	return f
}

func (f *fixture) runGit(script string) string {
	f.t.Helper()
	return gittest.Sh(f.t.(*testing.T), f.root, script)
}

// describeRepository returns the refs, the stash, the index and the work tree, and fails if objects are missing.
func (f *fixture) describeRepository() string {
	f.t.Helper()
	return f.runGit(`git fsck --no-dangling >&2; git symbolic-ref -q HEAD || git rev-parse HEAD; git for-each-ref refs/heads refs/tags
		git stash list --format='%H %gs'; git ls-files --stage; git status --short; git diff`)
}

func TestUndoAndRedoRestoreTheRepositoryExactly(t *testing.T) {
	for name, test := range map[string]struct {
		setup    string
		commands []string
	}{
		"deleted branch":              {"", []string{"git branch -qD idea"}},
		"deleted packed refs":         {"git pack-refs --all", []string{"git branch -qD idea; git tag -d light annotated"}},
		"moved tag":                   {"", []string{"git tag -f light idea"}},
		"cleared stash":               {"", []string{"git stash clear"}},
		"popped stash":                {"", []string{"git stash pop -q"}},
		"pruned objects":              {"", []string{"git branch -qD idea; git tag -d annotated; git stash clear" + pruneObjects}},
		"pruned in a later call":      {"", []string{"git branch -qD idea; git tag -d annotated; git stash clear", "true" + pruneObjects}},
		"forced branch":               {"", []string{"git branch -f idea main"}},
		"hard reset":                  {"", []string{"git reset -q --hard HEAD~1"}},
		"hard reset over edits":       {"echo edit >> a; echo edit >> kept", []string{"git reset -q --hard HEAD~1"}},
		"hard reset, then pruned":     {"git stash clear; git tag -d light", []string{"git reset -q --hard HEAD~1" + pruneObjects}},
		"mixed reset":                 {"", []string{"git reset -q HEAD~1"}},
		"soft reset":                  {"", []string{"git reset -q --soft HEAD~1"}},
		"reset, then a commit":        {"", []string{"git reset -q --hard HEAD~1", "echo x >> a; git commit -qam x"}},
		"commit, then a reset":        {"", []string{"echo x >> a; git commit -qam x", "git reset -q --hard HEAD~2"}},
		"checkout -B":                 {"", []string{"git checkout -qB main idea"}},
		"staged edit, file, deletion": {"", []string{"echo x >> a; echo x > new; rm b; chmod +x kept; git add -A"}},
		"staged, then edited again":   {"", []string{"echo x > a; git add a", "echo y > a"}},
		"staged rename":               {"", []string{"mkdir d; git mv a d/c"}},
		"staged binary file":          {"", []string{`printf '\0' > a; git add a`}},
		"staged beside a staged edit": {"sed -i.bak s/line.2$/mine/ kept; rm kept.bak; git add kept", []string{"echo x >> kept; git add kept"}},
		"unstaged beside a staged":    {"echo mine >> kept; git add kept", []string{"echo x >> kept"}},
		"discarded beside a staged":   {"echo mine >> kept; git add kept; (echo wip; cat kept) > t; mv t kept", []string{"git checkout -q kept"}},
		"staged with CRLF":            {"git config core.autocrlf true; rm a; git checkout -q a", []string{`printf 'x\r\n' >> a; git add a`}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newGitFixture(t, test.setup)
			before := f.describeRepository()
			for _, command := range test.commands {
				f.captureShell(command)
			}
			after := f.describeRepository()
			expectEqual(t, f.undoAndListSkipped(wholeSession), "")
			expectEqual(t, f.describeRepository(), before)
			expectEqual(t, len(f.captureShell("true").Changes), 0)
			f.undo(journal.Undo{Redo: true})
			expectEqual(t, f.describeRepository(), after)
		})
	}
}

func TestUndoOfAResetAfterASwitchStaysOnThatBranch(t *testing.T) {
	f := newGitFixture(t, "")
	expected := f.describeRepository()
	f.runGit("git switch -q idea")
	f.captureShell("git switch -q main; git reset -q --hard HEAD~1")
	f.undo(journal.Undo{})
	expectEqual(t, f.describeRepository(), expected)
}

func TestRefThatChangedSinceIsSkipped(t *testing.T) {
	f := newGitFixture(t, "")
	f.captureShell("git reset -q --hard HEAD~1")
	f.runGit("git commit -q --allow-empty -m mine")
	expected := f.describeRepository()
	expectEqual(t, f.undoAndListSkipped(wholeSession), "all, 1 a followed, 1 b followed, 1 gone followed, 1  refChanged")
	expectEqual(t, f.describeRepository(), expected)
}

func TestLockedRefFailsTheWholeUndo(t *testing.T) {
	f := newGitFixture(t, "")
	f.captureShell("git reset -q --hard HEAD~1")
	expected := f.describeRepository()
	const locks = ".git/refs/heads/main.lock .git/reftable/tables.list.lock"
	f.runGit("touch " + locks + " 2>/dev/null || true")
	_, err := f.tryUndo(journal.Undo{})
	expectError(t, err, "refs/heads/main")
	f.runGit("rm -f " + locks + " 2>/dev/null || true")
	expectEqual(t, f.describeRepository(), expected)
	f.undo(journal.Undo{})
}

func TestRemovedWorkTreeIsUsableAfterUndo(t *testing.T) {
	f := newGitFixture(t, "echo tree > .gitignore; git worktree add -q tree idea; echo staged >> tree/a; git -C tree add a; echo wip > tree/new")
	const describe = "git -C tree status --short --branch; git -C tree log --format=%s"
	expected := f.runGit(describe)
	f.captureShell("git worktree remove --force tree; git branch -qD idea")
	f.undo(journal.Undo{})
	expectEqual(t, f.runGit(describe), expected)
}

func TestDiscardedConflictResolutionIsRestored(t *testing.T) {
	const diverge = "git switch -q idea; echo theirs > a; git commit -qam theirs; git switch -q main"
	for _, operation := range []string{"merge", "rebase"} {
		t.Run(operation, func(t *testing.T) {
			start, abort := "! git "+operation+" -q idea", "git "+operation+" --abort"
			f := newGitFixture(t, diverge)
			original := f.readTree()["a"]
			for _, command := range []string{start, "echo resolved > a", abort, "echo x > other"} {
				f.captureShell(command)
			}
			f.undo(wholeSession)
			expectEqual(t, f.readTree()["a"], original)

			f.runGit(start + "; echo resolved > a")
			f.captureShell(abort)
			f.undo(journal.Undo{})
			expectEqual(t, f.readTree()["a"], "resolved\n")
		})
	}
}

func TestUndoNamesWhatRemains(t *testing.T) {
	const remote = "git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q origin"
	for name, test := range map[string]struct{ setup, command, later, expected string }{
		"commit of the work": {"", "echo x >> a; git commit -qam work", "", "commits [work] undone: git reset ID"},
		"commit only":        {"echo x >> a", "git commit -qam mine", "", "commits [mine]: git reset ID"},
		"committed later":    {"", "echo x >> a", "git commit -qam later; git commit -q --allow-empty -m other", "commits [later] undone: git revert ID"},
		"unrelated commit":   {"", "echo x >> a", "echo y >> kept; git commit -qm other kept", ""},
		"pushed commit":      {remote, "echo x >> a; git commit -qam work; git push -q origin main", "", "commits [work] undone origin/main: git revert ID"},
		"pushed reset":       {remote, "git reset -q --hard HEAD~1; git push -qf origin main", "", "push origin/main: git push --force-with-lease origin main"},
		"amend":              {"", "echo x >> a; git commit -qa --amend --no-edit", "", "ref rewritten: git reset ID"},
		"merge":              {"", "git merge -q --no-edit idea", "", "ref merged: git reset --keep ID"},
		"rebase":             {"", "git rebase -q idea", "", "ref rewritten: git reset --keep ID"},
		"forced checkout":    {"git switch -q idea; echo edit >> a", "git checkout -qf main", "", ""},
		"stash":              {"echo x >> a", "git stash -q", "", "ref created: git stash drop 0"},
		"new branch":         {"", "git branch new", "", "ref created: git branch --delete new"},
		"lock file":          {"", "echo x > go.sum", "", "dependencies: "},
	} {
		t.Run(name, func(t *testing.T) {
			f := newGitFixture(t, test.setup)
			f.captureShell(test.command)
			f.runGit(test.later)
			var remaining []types.Remainder
			undone, err := f.tryUndo(wholeSession)
			if allSkipped, ok := errors.AsType[*types.AllSkippedError](err); ok {
				remaining = allSkipped.Remaining
			} else {
				treetest.Must(t, err)
				remaining = undone.Remaining
			}
			var descriptions []string
			for _, remainder := range remaining {
				descriptions = append(descriptions, describeRemainder(remainder))
				if len(remainder.Command) > 0 && remainder.Command[1] != "revert" {
					expectEqual(t, f.runGit(strings.Join(remainder.Command, " ")+" >&2; git diff --name-only -- kept b"), "")
				}
			}
			expectEqual(t, strings.Join(descriptions, "; "), test.expected)
		})
	}
}

func describeRemainder(remainder types.Remainder) string {
	words := []string{string(remainder.Kind)}
	for _, commit := range remainder.Commits {
		words = append(words, "["+commit.Subject+"]")
	}
	if remainder.Kind == types.RemainingRef {
		words = append(words, string(remainder.Git.Action))
	}
	if remainder.ContainsUndoneWork {
		words = append(words, "undone")
	}
	description := strings.TrimSpace(strings.Join(append(words, remainder.RemoteBranch), " "))
	return fmt.Sprintf("%s: %s", description, regexp.MustCompile(`[0-9a-f]{10}`).ReplaceAllString(strings.Join(remainder.Command, " "), "ID"))
}

func TestPlainUndoSkipsACommit(t *testing.T) {
	f := newGitFixture(t, "")
	f.captureShell("echo x > b")
	f.captureShell("git commit -qam work")
	f.undo(journal.Undo{})
	expectEqual(t, f.readTree()["b"], "new\n")
}

func TestJujutsuColocatedRepository(t *testing.T) {
	if _, err := exec.LookPath("jj"); err != nil {
		t.Skip("this test needs jj")
	}
	t.Setenv("GIT_DEFAULT_REF_FORMAT", "files") // Jujutsu cannot read a reftable
	t.Setenv("JJ_USER", "a")
	t.Setenv("JJ_EMAIL", "a@example.invalid")
	f := newGitFixture(t, "git stash clear; jj git init --quiet --colocate")
	const describe = "jj status >&2; jj diff --summary; jj bookmark list -T 'name ++ \" \"'; git fsck --no-dangling >&2"

	f.captureShell("echo x > b; jj commit --quiet -m work")
	expectEqual(t, f.undoAndListSkipped(journal.Undo{}), "")
	expectEqual(t, f.runGit(describe), "M b\nidea main ")

	f.captureShell("jj bookmark delete --quiet idea")
	f.undo(journal.Undo{})
	expectEqual(t, f.runGit(describe), "M b\nidea main ")
}
