package journal_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

type tree = treetest.Tree

var ctx = context.Background()

// fixture is a workspace with a journal of its own.
type fixture struct {
	t        treetest.T
	root     string
	journal  *journal.Journal
	boundary *fsops.Boundary
	session  string
}

func newFixture(t *testing.T, files tree) *fixture {
	t.Helper()
	return newFixtureWith(t, files, journal.Options{})
}

func newFixtureWith(t *testing.T, files tree, options journal.Options) *fixture {
	t.Helper()
	f := openFixture(t, t.TempDir(), files, options)
	t.Cleanup(f.close)
	return f
}

func openFixture(t treetest.T, base string, files tree, options journal.Options) *fixture {
	t.Helper()
	f := &fixture{t: t, root: filepath.Join(fsops.Canonical(base), "work"), session: "one"}
	treetest.Must(t, os.Mkdir(f.root, 0o755))
	f.writeFiles(files)
	var err error
	f.journal, err = journal.Open(filepath.Join(base, "state"), options)
	treetest.Must(t, err)
	f.boundary, err = f.journal.Boundary(fsops.Rules{Allowed: []string{f.root}})
	treetest.Must(t, err)
	return f
}

// close ends every test with a check of the journal.
func (f *fixture) close() {
	defer f.journal.Close()
	result, err := f.journal.Verify(ctx)
	if err != nil || len(result.Problems) > 0 {
		f.t.Fatalf("verify: %v %v", err, result.Problems)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) writeFiles(files tree) { treetest.Write(f.t, f.root, files) }

func (f *fixture) readTree() tree { return treetest.Read(f.t, f.root) }

func (f *fixture) expectTree(expected tree) {
	f.t.Helper()
	treetest.Equal(f.t, expected, f.readTree())
}

func (f *fixture) scope() types.Scope { return types.Scope{Boundary: f.boundary} }

// op is one step of a plan.
type op = func(*journal.Plan) error

func write(name, content string) op {
	return func(p *journal.Plan) error { return p.Write(name, []byte(content)) }
}

func replace(name, old, content string) op {
	return func(p *journal.Plan) error {
		return p.Edit(name, func(_ string, data []byte) ([]byte, error) {
			if !bytes.Contains(data, []byte(old)) {
				return nil, errors.New("no match")
			}
			return bytes.Replace(data, []byte(old), []byte(content), 1), nil
		})
	}
}

func appendTo(name, content string) op {
	return func(p *journal.Plan) error {
		return p.Append(name, func([]byte) ([]byte, error) { return []byte(content), nil })
	}
}

func move(from, to string) op   { return func(p *journal.Plan) error { return p.Move(from, to) } }
func copyTo(from, to string) op { return func(p *journal.Plan) error { return p.Copy(from, to) } }
func mkdir(name string) op      { return func(p *journal.Plan) error { return p.MakeDir(name) } }
func remove(name string) op     { return func(p *journal.Plan) error { return p.Delete(name, true) } }

func (f *fixture) request(ops ...op) journal.Request {
	return journal.Request{Session: f.session, Tool: "test", Boundary: f.boundary, Build: func(p *journal.Plan) error {
		for _, add := range ops {
			if err := add(p); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (f *fixture) tryCommit(ops ...op) error {
	_, err := f.journal.Commit(ctx, f.request(ops...))
	return err
}

// commit commits the steps as one change, and returns its ID.
func (f *fixture) commit(ops ...op) uint64 {
	f.t.Helper()
	result, err := f.journal.Commit(ctx, f.request(ops...))
	treetest.Must(f.t, err)
	return result.ID
}

func (f *fixture) tryUndo(undo journal.Undo) (*journal.Undone, error) {
	if undo.Boundary == nil {
		undo.Boundary = f.boundary
	}
	return f.journal.Undo(ctx, journal.Origin{Session: f.session}, undo)
}

func (f *fixture) undo(undo journal.Undo) uint64 {
	f.t.Helper()
	undone, err := f.tryUndo(undo)
	treetest.Must(f.t, err)
	return undone.ID
}

// expectConflict expects an undo to be refused, with the tree untouched.
func (f *fixture) expectConflict(undo journal.Undo) types.Conflict {
	f.t.Helper()
	before := f.readTree()
	_, err := f.tryUndo(undo)
	var refusal *types.ConflictError
	if !errors.As(err, &refusal) {
		f.t.Fatalf("got %v, expected a conflict", err)
	}
	f.expectTree(before)
	return refusal.Conflicts[0]
}

func (f *fixture) getHistory() []*types.Change {
	f.t.Helper()
	changes, err := f.journal.History(ctx, types.Query{Scope: f.scope()})
	treetest.Must(f.t, err)
	return changes
}

func (f *fixture) getChange(id uint64) *types.Change {
	f.t.Helper()
	change, err := f.journal.Change(ctx, f.scope(), id)
	treetest.Must(f.t, err)
	return change
}

// describeFiles describes a change's files as "action path".
func (f *fixture) describeFiles(id uint64) string {
	f.t.Helper()
	var files []string
	for _, file := range f.getChange(id).Files {
		files = append(files, fmt.Sprint(file.Action, " ", fsops.Relative(file.Path, f.root)))
	}
	return strings.Join(files, ", ")
}

func (f *fixture) readContent(id uint64, name string, before bool) (string, error) {
	reader, err := f.journal.StateAt(ctx, f.path(name), types.Revision{ID: id, Before: before})
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(reader)
	return string(data), err
}

func expectEqual[T comparable](t treetest.T, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Fatalf("actual %.2000v, expected %.2000v", fmt.Sprint(actual), fmt.Sprint(expected))
	}
}

func expectLess[T int | int64](t treetest.T, smaller, larger T) {
	t.Helper()
	if smaller >= larger {
		t.Fatalf("expected %d to be less than %d", smaller, larger)
	}
}

func expectError(t treetest.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Fatalf("got error %v, expected one with %q", err, expected)
	}
}

func numberedLines(n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, "line %d\n", i)
	}
	return b.String()
}
