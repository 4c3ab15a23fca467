package capture_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

type tree = treetest.Tree

const directory = treetest.Directory

var ctx = context.Background()

// fixture is a project with a journal of its own.
type fixture struct {
	*testing.T
	base, root string
	journal    *journal.Journal
	boundary   *fsops.Boundary
}

func newFixture(t *testing.T, files tree) *fixture {
	return newFixtureWithOptions(t, files, journal.Options{})
}

func newFixtureWithOptions(t *testing.T, files tree, options journal.Options) *fixture {
	t.Helper()
	gittest.Home(t)
	f := &fixture{T: t, base: fsops.Canonical(t.TempDir())}
	f.root = filepath.Join(f.base, "work")
	f.must(os.Mkdir(f.root, 0o755))
	f.writeFiles(files)
	f.journal = f.openJournal(options)
	var err error
	f.boundary, err = f.journal.Boundary(fsops.Rules{Everywhere: true})
	f.must(err)
	t.Cleanup(func() {
		defer f.journal.Close()
		if result, err := f.journal.Verify(ctx); err != nil || len(result.Problems) > 0 {
			t.Errorf("verify: %v %v", err, result)
		}
	})
	return f
}

func (f *fixture) openJournal(options journal.Options) *journal.Journal {
	j, err := journal.Open(filepath.Join(f.base, "state"), options)
	f.must(err)
	return j
}

func (f *fixture) must(err error) {
	f.Helper()
	treetest.Must(f, err)
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) writeFiles(files tree) { treetest.Write(f, f.root, files) }

func (f *fixture) readTree() tree { return treetest.ReadWithModes(f, f.root) }

func (f *fixture) expectTree(expected tree) {
	f.Helper()
	treetest.Equal(f, expected, f.readTree())
}

func (f *fixture) runShell(script string) string {
	f.Helper()
	return gittest.Sh(f.T, f.root, script)
}

func (f *fixture) getScope() types.Scope { return types.Scope{Boundary: f.boundary} }

// beginCall opens a call. By default it is a shell call in the project, of the session "one".
func (f *fixture) beginCall(capture types.Capture) string {
	f.Helper()
	capture.Call = rand.Text()
	capture.Session = cmp.Or(capture.Session, "one")
	capture.Project = cmp.Or(capture.Project, f.root)
	_, err := f.journal.BeginCapture(ctx, capture)
	f.must(err)
	return capture.Call
}

func (f *fixture) beginCallIn(session string) string {
	f.Helper()
	return f.beginCall(types.Capture{Session: session})
}

func (f *fixture) endCallWithResult(call string, result types.CallResult) types.ScanResult {
	f.Helper()
	captured, err := f.journal.EndCapture(ctx, types.Capture{Call: call}, result)
	f.must(err)
	return captured
}

func (f *fixture) endCall(call string) types.ScanResult {
	f.Helper()
	return f.endCallWithResult(call, types.CallResult{})
}

// runScript captures a script.
func (f *fixture) runScript(script string) types.ScanResult {
	f.Helper()
	call := f.beginCall(types.Capture{})
	f.runShell(script)
	return f.endCall(call)
}

func (f *fixture) catchUp() {
	f.Helper()
	_, err := f.journal.CatchUp(ctx, f.getScope())
	f.must(err)
}

// commitAsServer makes a change as a server would.
func (f *fixture) commitAsServer(build func(*journal.Plan) error) error {
	_, err := f.journal.Commit(ctx, journal.Request{Session: "server", Boundary: f.boundary, Build: build})
	return err
}

func (f *fixture) writeAsServer(name, content string) {
	f.Helper()
	f.must(f.commitAsServer(func(p *journal.Plan) error { return p.Write(f.path(name), []byte(content)) }))
}

// getChanges returns the history, oldest first.
func (f *fixture) getChanges() []*types.Change {
	f.Helper()
	changes, err := f.journal.History(ctx, types.Query{Scope: f.getScope()})
	f.must(err)
	slices.Reverse(changes)
	return changes
}

// formatLog formats each change as "session: action path, ...". An uncertain session is followed by "?" and by its rival.
func (f *fixture) formatLog() (lines []string) {
	f.Helper()
	for _, change := range f.getChanges() {
		var files []string
		for _, file := range change.Files {
			name, _ := filepath.Rel(f.root, file.Path)
			files = append(files, fmt.Sprint(file.Action, " ", filepath.ToSlash(name)))
		}
		author := change.Session
		if change.Uncertain {
			author += "?" + change.Overlapped
		}
		lines = append(lines, author+": "+strings.Join(files, ", "))
	}
	return lines
}

func (f *fixture) expectLog(expected ...string) {
	f.Helper()
	if actual := f.formatLog(); !slices.Equal(actual, expected) {
		f.Fatalf("log:\n%s\nexpected:\n%s", strings.Join(actual, "\n"), strings.Join(expected, "\n"))
	}
}

func (f *fixture) expectUnsaved(all []types.UnsavedPath, expected ...string) {
	f.Helper()
	kinds := map[types.UnsavedKind]string{types.NotSaved: "not saved", types.NoLongerSaved: "outgrown", types.RemovedUnsaved: "removed", types.ReplacedUnsaved: "replaced"}
	var actual []string
	for _, unsaved := range all {
		actual = append(actual, fsops.Relative(unsaved.Path, f.root)+" "+kinds[unsaved.Kind])
	}
	if !slices.Equal(actual, expected) {
		f.Fatalf("unsaved paths = %q, expected %q", actual, expected)
	}
}

// getRevision returns the current revision.
func (f *fixture) getRevision() types.Revision {
	f.Helper()
	revision, err := f.journal.FindRevisionAt(ctx, time.Now())
	f.must(err)
	return revision
}

func (f *fixture) tryRestore(request types.Restore) (*journal.Restored, error) {
	request.Boundary = f.boundary
	request.Path = f.path(request.Path)
	return f.journal.Restore(ctx, journal.Origin{Session: "person"}, request)
}

func (f *fixture) restore(name string, at types.Revision) *journal.Restored {
	f.Helper()
	restored, err := f.tryRestore(types.Restore{Path: name, At: at})
	f.must(err)
	return restored
}

func (f *fixture) undo(id uint64) {
	f.Helper()
	_, err := f.journal.Undo(ctx, journal.Origin{Session: "person"}, journal.Undo{Scope: f.getScope(), ID: id})
	f.must(err)
}

func (f *fixture) readContent(name string, at types.Revision) (string, error) {
	reader, err := f.journal.StateAt(ctx, f.path(name), at)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(reader)
	return string(data), err
}

func (f *fixture) expectContent(name string, at types.Revision, expected string) {
	f.Helper()
	if actual, err := f.readContent(name, at); actual != expected || err != nil {
		f.Fatalf("%s = %.100q (%v), expected %.100q", name, actual, err, expected)
	}
}

// waitForStableTimestamps waits until the timestamps of the files written so far are old enough for a scan to cache.
func waitForStableTimestamps() { time.Sleep(70 * time.Millisecond) }
