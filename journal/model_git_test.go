package journal_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

const person, upstream = "person", "upstream"

// gitAction is one edit in a repository. Each has lines of its own, so the files show whether it is in effect.
type gitAction struct {
	author, file  string
	adds, removes string
}

// gitModel is two agents and a person in one work tree, and others who push to its remote.
type gitModel struct {
	*fixture
	t      *testing.T
	random *rand.Rand
	edits  []gitAction
	// unused has an edit for each line and file that no action has edited yet.
	unused  []gitAction
	stashed string // who has stashed, and will pop
	script  []string
}

func newGitModel(t *testing.T, seed int) *gitModel {
	m := &gitModel{t: t, random: rand.New(rand.NewPCG(uint64(seed), 0))}
	files := tree{}
	for _, name := range []string{"a", "b", "src/c"} {
		for slot := range 12 {
			line := fmt.Sprintf("<%s %d>", filepath.Base(name), slot)
			files[name] += line + "\n}\n\n"
			m.unused = append(m.unused, gitAction{file: name, removes: line})
		}
	}
	for n := range 6 {
		old, created := fmt.Sprint("old/", n), fmt.Sprint("new", n%2, "/", n)
		files[old] = fmt.Sprintf("<old %d>\n", n)
		m.unused = append(m.unused, gitAction{file: old, removes: fmt.Sprintf("<old %d>", n)}, gitAction{file: created})
	}
	m.random.Shuffle(len(m.unused), func(i, j int) { m.unused[i], m.unused[j] = m.unused[j], m.unused[i] })
	m.fixture = newFixture(t, files)
	m.runShell(`git init -q --template= -b main . && git add -A && git commit -qm first && git branch work
		git clone -q --template= . ../remote && git remote add origin ../remote`)
	m.capture(func() {})
	return m
}

func (m *gitModel) runShell(script string) string { return gittest.Sh(m.t, m.root, script) }

// runAs runs script: an agent's within a call, and the person's outside any. git may refuse it.
func (m *gitModel) runAs(author, script string) {
	m.script = append(m.script, author+": "+script)
	run := func() { m.runShell("{ " + script + "; } >/dev/null 2>&1 || true") }
	if author == person {
		run()
		return
	}
	m.session = author
	m.capture(run)
}

// randomEdit returns the script of a new edit.
func (m *gitModel) randomEdit(author string) string {
	if len(m.unused) == 0 {
		return "true"
	}
	d := m.unused[0]
	m.unused = m.unused[1:]
	d.author = author
	if !strings.HasPrefix(d.file, "old/") {
		d.adds = fmt.Sprintf("<%s %d>", author, len(m.edits))
	}
	m.edits = append(m.edits, d)
	switch {
	case d.adds == "":
		return "rm " + d.file
	case d.removes == "":
		return fmt.Sprintf("mkdir -p %s && echo '%s' > %s", filepath.Dir(d.file), d.adds, d.file)
	default:
		return fmt.Sprintf("sed 's/%s/%s/' %s > ../edited && cat ../edited > %[3]s", d.removes, d.adds, d.file)
	}
}

func (m *gitModel) pick(choices ...string) string { return choices[m.random.IntN(len(choices))] }

func (m *gitModel) randomAction() {
	const commit = "git add -A && git commit -qm more"
	author, branch := m.pick("one", "one", "two", person), m.pick("main", "work")
	pull := "git pull -q " + m.pick("--rebase", "--no-rebase --no-edit", "--rebase --autostash") + " origin main"
	switch m.pick("work", "work", "work", "commit", "switch", "stash", "rebase", "merge", "pull", "all at once") {
	case "work":
		m.runAs(author, m.randomEdit(author))
	case "commit":
		m.runAs(author, commit)
	case "switch":
		m.runAs(author, "git switch -q "+branch)
	case "stash":
		if m.stashed != "" {
			m.popStash()
			return
		}
		m.runAs(author, "git stash -q"+m.pick("", " -u"))
		m.stashed = author
	case "rebase":
		m.runAs(author, commit+"; git rebase -q "+branch)
	case "merge":
		m.runAs(author, commit+"; git merge -q --no-edit "+branch)
	case "pull":
		m.runAs(person, "cd ../remote && "+m.randomEdit(upstream)+" && "+commit)
		m.runAs(author, pull)
	case "all at once":
		m.runAs(person, "cd ../remote && "+m.randomEdit(upstream)+" && "+commit)
		m.runAs(author, strings.Join([]string{m.randomEdit(author), commit, pull, m.randomEdit(author)}, "; "))
	}
}

func (m *gitModel) popStash() {
	if m.stashed != "" {
		m.runAs(person, "git add -A && git commit -qm before") // git pops only onto clean files
		m.runAs(m.stashed, "git stash pop -q")
		m.stashed = ""
	}
}

// describeWorkTree returns the files, HEAD and the index.
func (m *gitModel) describeWorkTree() (files tree, head, index string) {
	files = treetest.ReadWithModes(m.t, m.root)
	maps.DeleteFunc(files, func(name, _ string) bool { return isUnder(name, ".git") })
	return files, m.runShell("git rev-parse HEAD --symbolic-full-name HEAD"), m.runShell("git ls-files --stage")
}

func (m *gitModel) checkUndo(session string) {
	m.capture(func() {})
	before, headBefore, indexBefore := m.describeWorkTree()
	request := journal.Undo{All: true, Session: session}
	m.session = "terminal"
	undone, err := m.tryUndo(request)
	var skipped []types.Skipped
	if allSkipped, ok := errors.AsType[*types.AllSkippedError](err); ok {
		skipped = allSkipped.Skipped
	} else if err == nil {
		skipped = undone.Skipped
	} else if !errors.Is(err, types.ErrNothingToUndo) {
		m.t.Fatalf("undoing %s: %v", session, err)
	}
	after, headAfter, _ := m.describeWorkTree()
	expectEqual(m.t, headAfter, headBefore)
	for _, d := range m.edits {
		isInEffect := func(files tree) bool {
			if d.adds != "" {
				return strings.Contains(files[d.file], d.adds)
			}
			return !strings.Contains(files[d.file], d.removes)
		}
		listed := slices.ContainsFunc(skipped, func(l types.Skipped) bool { return l.Path == m.path(d.file) })
		switch {
		case d.author != session && isInEffect(before) != isInEffect(after):
			m.t.Fatalf("undoing %s changed whether %+v is in effect; before: %v", session, d, isInEffect(before))
		case d.author == session && isInEffect(after) && (!listed || !isInEffect(before)):
			m.t.Fatalf("after undoing %s, %+v is in effect; before: %v, listed as skipped: %v", session, d, isInEffect(before), listed)
		}
	}
	if err == nil {
		m.undo(journal.Undo{Redo: true})
		redone, _, index := m.describeWorkTree()
		expectEqual(m.t, index, indexBefore)
		treetest.Equal(m.t, before, redone)
	}
}

func TestSessionUndoRevertsOnlyThatSession(t *testing.T) {
	gittest.Home(t)
	seeds := 4
	if os.Getenv("UNDOFS_LONG") != "" {
		seeds = 300
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newGitModel(t, seed)
			defer func() {
				if t.Failed() {
					t.Log("\n" + strings.Join(m.script, "\n"))
					m.logHistory(t)
				}
			}()
			for range 2 {
				for range 10 {
					m.randomAction()
				}
				m.popStash()
				m.checkUndo("one")
				m.checkUndo("two")
			}
		})
	}
}
