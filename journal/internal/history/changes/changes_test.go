package changes

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

type fixture struct {
	testing.TB
	journal *txn.Journal
	root    string
	scope   types.Scope
	states  map[string]fsops.State
	steps   []store.Step // by change ID, from 1
}

// newFixture records one change for each part of script, which semicolons separate. A part is a session followed
// by "write PATH LINE,LINE", "rm PATH", "mv FROM TO" or "undo ID". The session git runs a git command.
func newFixture(t testing.TB, script string) *fixture {
	dir := t.TempDir()
	f := &fixture{TB: t, root: fsops.Canonical(t.TempDir()), states: map[string]fsops.State{}}
	f.journal = &txn.Journal{Dir: dir, Now: time.Now, Store: store.New(dir, time.Minute, fsops.Disk{}), Upgrade: func(*store.Tx) error { return nil }}
	t.Cleanup(f.journal.Store.Close)
	var err error
	f.scope.Boundary, err = fsops.NewBoundary(fsops.Rules{Everywhere: true})
	treetest.Must(t, err)
	for part := range strings.SplitSeq(script, ";") {
		fields := strings.Fields(part)
		step := store.Step{Path: filepath.Join(f.root, fields[2])}
		step.Before = f.states[step.Path]
		switch fields[1] {
		case "write":
			step.After = f.storeFile([]byte(strings.NewReplacer(",", "\n", "_", " ").Replace(fields[3]) + "\n"))
		case "mv":
			step.From, step.Path, step.After = step.Path, filepath.Join(f.root, fields[3]), step.Before
		case "undo":
			id, _ := strconv.ParseUint(fields[2], 10, 64)
			step = f.steps[id-1].Inverse()
			step.Reverts = []store.Ref{{ID: id}}
		}
		f.record(fields[0], step)
	}
	return f
}

func (f *fixture) storeFile(data []byte) fsops.State {
	content := fsops.ContentOf(data)
	treetest.Must(f, f.journal.Update(f.Context(), func(tx *store.Tx) error { return tx.Put(store.Blob{Content: content, Data: data}) }))
	return fsops.State{Kind: fsops.File, Content: content}
}

func (f *fixture) record(session string, step store.Step) {
	f.states[step.Path] = step.After
	if step.IsMove() {
		f.states[step.Path], f.states[step.From] = f.states[step.From], fsops.State{}
		step.Before, step.After = fsops.State{Kind: fsops.File}, fsops.State{Kind: fsops.File}
	}
	treetest.Must(f, f.journal.Update(f.Context(), func(tx *store.Tx) error {
		treetest.Must(f, txn.CountLines(&step, func(content fsops.Content) ([]byte, error) { return store.ReadAll(tx.View, content) }))
		entry := &store.Entry{Session: session, Outside: session == types.OutsideSession, Steps: []store.Step{step}}
		if session == "git" {
			entry.Command = "git stash"
		}
		return tx.Append(entry)
	}))
	f.steps = append(f.steps, step)
}

func (f *fixture) readNetDiff(session string) (*Diff, string) {
	query := types.Query{Scope: f.scope}
	query.Session = session
	d, err := history.Read(f.Context(), f.journal, func(reader *history.Reader) (*Diff, error) { return ReadNetDiff(f.journal, reader, query) })
	treetest.Must(f, err)
	var lines []string
	for _, file := range d.Files {
		lines = append(lines, fmt.Sprintf("%s %s +%d -%d", file.Action, fsops.Relative(file.Path, f.root), file.Added, file.Removed))
	}
	return d, strings.Join(lines, ", ")
}

func TestNetDiff(t *testing.T) {
	const start = "outside write a 1,2,3,4,5; "
	for name, test := range map[string]struct{ script, expected string }{
		"edits are joined":          {"s write a x,2,3,4,5; s write a y,2,3,4,5", "modified a +1 -1"},
		"edits cancel out":          {"s write a x; s write a 1,2,3,4,5", ""},
		"temporary file":            {"s write t x; s mv t u; s rm u", ""},
		"undone":                    {"s write a x; cli undo 2", ""},
		"redone":                    {"s rm a; cli undo 2; cli undo 3", "deleted a +0 -5"},
		"another session's edit":    {"s write a x,2,3,4,5; o write a x,2,o,4,5; s write a x,2,o,4,y", "modified a +2 -2"},
		"another session's move":    {"s write a x,2,3,4,5; o mv a b; s write b x,2,3,4,y", "modified b +2 -2"},
		"undone move":               {"s write a x,2,3,4,5; s mv a b; s write b x,2,3,4,y; cli undo 3", "modified a +2 -2"},
		"rewind":                    {"s write a x; s write a y; outside write a 1,2,3,4,5", ""},
		"rewind of the last edit":   {"s write a x,2,3,4,5; s write a y; outside write a x,2,3,4,5", "modified a +1 -1"},
		"rewind of a creation":      {"s write n x; outside rm n", ""},
		"rewind, then a new edit":   {"s write a x; outside write a 1,2,3,4,5; s write a 1,2,3,4,y", "modified a +1 -1"},
		"rewind, then other edits":  {"s write a x,2,3,4,5; outside write a 1,2,3,4,5; outside write a 1,2,3,4,p", ""},
		"undone rewind":             {"s write a x,2,3,4,5; outside write a 1,2,3,4,5; cli undo 3", "modified a +1 -1"},
		"stash and pop":             {"s write a x,2,3,4,5; outside write a 1,2,3,4,5; git write a x,2,3,4,p", "modified a +1 -1"},
		"another call is no rewind": {"s write a x,2,3,4,5; o write a 1,2,3,4,5", "modified a +1 -1"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, actual := newFixture(t, start+test.script).readNetDiff("s"); actual != test.expected {
				t.Errorf("actual %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestBlame(t *testing.T) {
	for name, test := range map[string]struct{ script, expected string }{
		"edits":                   {"one write a 1,2; two write a 1,x,2", "one two one"},
		"move":                    {"one write b 1; two mv b a", "one"},
		"whitespace":              {"one write a f(a),b; two write a __f(_a_),b_,c", "one one two"},
		"undo":                    {"one write a 1,2; two write a 1; cli undo 2", "one one"},
		"stash":                   {"one write a 1; two write a 1,2; outside write a 1; outside write a 1,2", "one two"},
		"edit between stash, pop": {"one write a 1,2; two write a 1,2,3; git write a 1,2; three write a 0,1,2; git write a 0,1,2,3", "three one one two"},
		"exact return":            {"one write a 1,2; two write a x; three write a 1,2", "one one"},
		"equal lines":             {"one write a },1; two write a },1,}; three rm a; cli undo 3", "one one two"},
		"rewritten after rewind":  {"one write a 1; two write a 1,2; outside write a 1; three write a 1,2", "one three"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.script)
			path := filepath.Join(f.root, "a")
			data, err := store.ReadAll(f.journal.Viewer(t.Context()), f.states[path].Content)
			treetest.Must(t, err)
			treetest.Must(t, os.WriteFile(path, data, 0o644))
			lines, err := Blame(t.Context(), f.journal, f.scope.Boundary, path)
			treetest.Must(t, err)
			var authors []string
			for _, line := range lines {
				authors = append(authors, cmp.Or(line.Session, "-"))
			}
			if actual := strings.Join(authors, " "); actual != test.expected {
				t.Errorf("actual %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestAppendsToALargeFileAreCountedExactly(t *testing.T) {
	const lineCount = txn.MaxDiffable/1000 + 200
	f := newFixture(t, "outside write other x")
	data := bytes.Repeat([]byte(strings.Repeat("x", 999)+"\n"), lineCount)
	state := f.storeFile(data)
	for range 2 {
		data = append(data, "appended\n"...)
		step := store.Step{Path: filepath.Join(f.root, "log"), Before: state, After: f.storeFile(data)}
		f.record("s", step)
		state = step.After
	}
	d, summary := f.readNetDiff("s")
	actual := []string{summary, fmt.Sprint(f.steps[2].Added, f.steps[2].Removed)}
	for patch, err := range d.Patches(t.Context(), d.Files) {
		treetest.Must(t, err)
		actual = append(actual, string(patch.Omitted))
	}
	if expected := []string{"modified log +2 -0", "1 0", string(types.TooLarge)}; !slices.Equal(actual, expected) {
		t.Errorf("net diff, recorded counts and patch: actual %q, expected %q", actual, expected)
	}
}

func TestNetDiffRestartsIfAMovedDirectoryChangesDuringIt(t *testing.T) {
	f := newFixture(t, "outside write other x")
	f.journal.Limits.WalkEntries = 10
	treetest.Write(t, f.root, treetest.Tree{"new/a": "a\n"})
	directory := fsops.State{Kind: fsops.Directory}
	move := store.Step{From: filepath.Join(f.root, "old"), Path: filepath.Join(f.root, "new"), Before: directory, After: directory}
	treetest.Must(t, f.journal.Update(t.Context(), func(tx *store.Tx) error {
		return tx.Append(&store.Entry{Session: "s", Steps: []store.Step{move}})
	}))
	query := types.Query{Scope: f.scope}
	query.Session = "s"
	attemptCount := 0
	d, err := history.Read(t.Context(), f.journal, func(reader *history.Reader) (*Diff, error) {
		if attemptCount++; attemptCount == 1 {
			treetest.Write(t, f.root, treetest.Tree{"new/later": "x\n"})
			f.record("other", store.Step{Path: filepath.Join(f.root, "new", "later"), After: f.storeFile([]byte("x\n"))})
		}
		return ReadNetDiff(f.journal, reader, query)
	})
	treetest.Must(t, err)
	var actual []string
	for _, file := range d.Files {
		actual = append(actual, fsops.Relative(file.Path, f.root))
	}
	if expected := []string{"new/a"}; !slices.Equal(actual, expected) || attemptCount != 2 {
		t.Errorf("actual %q in %d attempts, expected %q in 2", actual, attemptCount, expected)
	}
}

func TestGroupByRef(t *testing.T) {
	// Each update is written as "action name old new", with - for an absent ID.
	for updates, expected := range map[string]string{
		"committed main a b, committed main b c":               "committed main a c",
		"committed main a b, reset main b z, merged main z y":  "reset main a y",
		"created idea - a, committed idea a b, reset idea b a": "created idea - a",
		"reset idea b a, deleted idea a -":                     "deleted idea b -",
		"deleted idea a -, committed main a b":                 "deleted idea a -, committed main a b",
		"created refs/stash - a, deleted refs/stash b -":       "created refs/stash - a, deleted refs/stash b -",
		"created refs/stash - a, deleted refs/stash a -":       "",
	} {
		var steps []*history.RecordedStep
		for text := range strings.SplitSeq(strings.ReplaceAll(updates, "-", ""), ", ") {
			fields := strings.Split(text, " ")
			update := &types.GitUpdate{Action: types.GitAction(fields[0]), Name: fields[1], Old: fields[2], New: fields[3]}
			steps = append(steps, &history.RecordedStep{Step: store.Step{Path: "/project", Git: update}})
		}
		var runs []string
		groups, _ := groupByRef(steps)
		for _, run := range groups {
			runs = append(runs, fmt.Sprintf("%s %s %s %s", run.Net.Action, run.Net.Name, run.Net.Old, run.Net.New))
		}
		if actual := strings.Join(runs, ", "); actual != strings.ReplaceAll(expected, "-", "") {
			t.Errorf("%s: got %q, expected %q", updates, actual, expected)
		}
	}
}

func TestChangesetIsActive(t *testing.T) {
	for script, expected := range map[string]bool{
		"s write a x":                                 true,
		"s write a x; cli undo 1":                     false,
		"s write t x; s rm t":                         false,
		"s write t x; s mv t u; s rm u":               false,
		"s write t x; outside write t x,mine; s rm t": true,
	} {
		f := newFixture(t, script)
		f.scope.Session = "s"
		actual, err := history.Read(t.Context(), f.journal, func(reader *history.Reader) (bool, error) {
			return slices.Collect(ListChangesets(f.journal, reader, f.scope, (*history.Reader).ListSessions))[0].IsActive(), nil
		})
		treetest.Must(t, err)
		if actual != expected {
			t.Errorf("%s: actual %t, expected %t", script, actual, expected)
		}
	}
}

func TestNetDiffOfAPathIncludesTheMoveOfItsAncestor(t *testing.T) {
	f := newFixture(t, "outside write other x")
	f.journal.Limits.WalkEntries = 10
	treetest.Write(t, f.root, treetest.Tree{"pkg/sub/a": "a\n", "pkg/b": "b\n"})
	directory := fsops.State{Kind: fsops.Directory}
	move := store.Step{From: filepath.Join(f.root, "lib"), Path: filepath.Join(f.root, "pkg"), Before: directory, After: directory}
	treetest.Must(t, f.journal.Update(t.Context(), func(tx *store.Tx) error {
		return tx.Append(&store.Entry{Session: "s", Steps: []store.Step{move}})
	}))
	for path, expected := range map[string]string{"lib/sub": "moved pkg/sub/a +0 -0", "pkg/b": "moved pkg/b +0 -0", "lib/absent": ""} {
		f.scope.Paths = []string{filepath.Join(f.root, path)}
		if _, actual := f.readNetDiff(""); actual != expected {
			t.Errorf("%s: actual %q, expected %q", path, actual, expected)
		}
	}
}
