package faulttest

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// Every line is unique, so that it can be looked for wherever it ends up.
var initial = treetest.Tree{
	"a":          "first of a\nsecond of a\n",
	"b":          "only of b\n",
	"large":      strings.Repeat(strings.Repeat("x", 999)+"\n", 140),
	"other":      treetest.Directory,
	"tree/c":     "only of c\n",
	"tree/link":  treetest.LinkIfSupported("c"),
	"tree/sub/d": "only of d\n",
}

var initialModes = map[string]os.FileMode{"a": 0o640, "tree/c": 0o755, "tree/sub": 0o750}

// scenario is one kind of change.
type scenario struct {
	name  string
	setup func(f *fixture, j *journal.Journal) error
	act   func(f *fixture, j *journal.Journal) error
	// concurrentPaths are the files that another program saves.
	concurrentPaths []string

	replaces     bool // so it differs on a filesystem with no exchange
	noExchange   bool
	crossDevice  bool // the first rename fails with EXDEV
	isTargetBusy bool // no rename can replace a file
	noJournal    bool
	group        bool // its changes succeed or fail one by one
	captured     bool // the setup changes the tree, and act records that
	compacts     bool
	erases       string // bytes that must leave the state directory
}

type step func(f *fixture, p *journal.Plan) error

func write(name, data string) step {
	return func(f *fixture, p *journal.Plan) error { return p.Write(f.path(name), []byte(data)) }
}

func appendTo(name, data string) step {
	return func(f *fixture, p *journal.Plan) error {
		return p.Append(f.path(name), func([]byte) ([]byte, error) { return []byte(data), nil })
	}
}

func move(from, to string) step {
	return func(f *fixture, p *journal.Plan) error { return p.Move(f.path(from), f.path(to)) }
}

func duplicate(from, to string) step {
	return func(f *fixture, p *journal.Plan) error { return p.Copy(f.path(from), f.path(to)) }
}

func remove(name string) step {
	return func(f *fixture, p *journal.Plan) error { return p.Delete(f.path(name), true) }
}

func makeDir(name string) step {
	return func(f *fixture, p *journal.Plan) error { return p.MakeDir(f.path(name)) }
}

var (
	ctx    = context.Background()
	origin = journal.Origin{Session: "faults", Tool: "test"}
)

func (f *fixture) request(steps ...step) journal.Request {
	return journal.Request{Origin: origin, Boundary: f.boundary, Build: func(p *journal.Plan) error {
		for _, step := range steps {
			if err := step(f, p); err != nil {
				return err
			}
		}
		return nil
	}}
}

func commit(steps ...step) func(*fixture, *journal.Journal) error {
	return func(f *fixture, j *journal.Journal) error {
		_, err := j.Commit(ctx, f.request(steps...))
		return err
	}
}

func commitAll(steps ...step) func(*fixture, *journal.Journal) error {
	return func(f *fixture, j *journal.Journal) (err error) {
		var jobs []*journal.Job
		for _, step := range steps {
			jobs = append(jobs, &journal.Job{Context: ctx, Request: f.request(step)})
		}
		j.CommitAll(jobs)
		for _, job := range jobs {
			err = errors.Join(err, job.Err)
			if job.Err == nil {
				f.acknowledged = append(f.acknowledged, job.Result.ID)
			}
		}
		return err
	}
}

func undo(f *fixture, j *journal.Journal) error {
	_, err := j.Undo(ctx, origin, journal.Undo{Scope: f.getScope()})
	return err
}

func confirmAll(types.Removal) bool { return true }

func prune(_ *fixture, j *journal.Journal) error { return j.Prune(ctx, 0, confirmAll) }

func forget(f *fixture, j *journal.Journal) error { return j.Forget(ctx, f.path("a"), confirmAll) }

func beginCapture(f *fixture, j *journal.Journal) error {
	_, err := j.BeginCapture(ctx, types.Capture{Origin: origin, Call: "call", Project: f.work})
	return errors.Join(err, os.WriteFile(f.path("a"), []byte("by a command\n"), 0), os.Remove(f.path("b")))
}

func endCapture(_ *fixture, j *journal.Journal) error {
	_, err := j.EndCapture(ctx, types.Capture{Call: "call"}, types.CallResult{})
	return err
}

func scenarios() (all []scenario) {
	files := strings.Fields
	replace, extend := write("a", "new a\n"), appendTo("b", "added to b\n")
	batch := commit(replace, write("tree/c", "new c\n"), extend, move("tree", "moved"), write("moved/sub/d", "new d\n"),
		move("a", "moved/a"), makeDir("made/deep"), write("made/deep/e", "new e\n"), remove("moved/link"))
	for _, s := range []scenario{
		{name: "first change", act: commit(replace), noJournal: true, replaces: true, concurrentPaths: files("a")},
		{name: "create", act: commit(write("new", "new file\n")), concurrentPaths: files("new")},
		{name: "create directory", act: commit(makeDir("made")), concurrentPaths: files("made/theirs")},
		{name: "replace", act: commit(replace), replaces: true, concurrentPaths: files("a")},
		{name: "append", act: commit(extend), concurrentPaths: files("b")},
		{name: "append to large", act: commit(appendTo("large", "added to large\n")), concurrentPaths: files("large")},
		{name: "delete", act: commit(remove("a")), concurrentPaths: files("a")},
		{name: "delete empty directory", act: commit(remove("other")), concurrentPaths: files("other/theirs")},
		{name: "move", act: commit(move("a", "other/a")), concurrentPaths: files("a other/a")},
		{name: "move directory", act: commit(move("tree", "other/tree")), concurrentPaths: files("tree/c other/tree/c")},
		{name: "move across devices", act: commit(move("tree", "other/tree")), crossDevice: true, concurrentPaths: files("tree/c other/tree/c")},
		{name: "delete tree of an image", act: commit(remove("tree")), crossDevice: true, concurrentPaths: files("tree/c tree/sub/theirs")},
		{name: "delete empty directory of an image", act: commit(remove("other")), crossDevice: true, concurrentPaths: files("other/theirs")},
		{name: "grow in place", act: commit(write("a", strings.Repeat("a longer a\n", 400))), isTargetBusy: true, concurrentPaths: files("a")},
		{name: "shrink in place", act: commit(write("large", strings.Repeat("a shorter large\n", 400))), isTargetBusy: true, concurrentPaths: files("large")},
		{name: "batch in place", act: commit(replace, remove("b")), isTargetBusy: true, concurrentPaths: files("a b")},
		{name: "copy tree", act: commit(duplicate("tree", "copy")), concurrentPaths: files("copy/c copy/sub/theirs")},
		{name: "delete tree", act: commit(remove("tree")), concurrentPaths: files("tree/c tree/sub/theirs")},
		{name: "batch", act: batch, replaces: true, concurrentPaths: files("a b tree/c moved/sub/d made/deep/e")},
		{name: "group", act: commitAll(replace, extend, remove("tree/sub")), group: true, replaces: true, concurrentPaths: files("a tree/sub/d")},
		{name: "undo", setup: commit(replace), act: undo, replaces: true, concurrentPaths: files("a")},
		{name: "undo append", setup: commit(extend), act: undo, concurrentPaths: files("b")},
		{name: "undo delete tree", setup: commit(remove("tree")), act: undo, concurrentPaths: files("tree/c")},
		{name: "undo batch", setup: batch, act: undo, replaces: true, concurrentPaths: files("a b moved/c")},
		{name: "capture", setup: beginCapture, act: endCapture, captured: true},
		{name: "prune", setup: commit(extend), act: prune, compacts: true},
		{name: "forget", setup: commitAll(replace, extend), act: forget, compacts: true, erases: "second of a"},
	} {
		all = append(all, s)
		if s.replaces {
			s.name, s.noExchange = s.name+" with no exchange", true
			all = append(all, s)
		}
	}
	return all
}

// sweep is a scenario with the results of a run without faults.
type sweep struct {
	scenario
	t             *testing.T
	ops           []string // of its disk calls
	files         []string // that those calls are made on
	before, after state
	undone        treetest.Tree // what undoing it leaves
}

func forEachScenario(t *testing.T, test func(*sweep)) {
	t.Parallel()
	for _, sc := range scenarios() {
		t.Run(sc.name, func(t *testing.T) {
			t.Parallel()
			s := &sweep{scenario: sc, t: t}
			s.withFixture("with no fault", func(f *fixture) {
				s.before = f.readState()
				if !s.captured {
					f.start = s.before.tree
				}
				counter := &fault{at: never}
				treetest.Must(f, f.run(counter, s.act))
				s.ops, s.files = counter.ops, counter.files
				s.after, s.undone = f.readState(), f.start
			})
			test(s)
		})
	}
}
