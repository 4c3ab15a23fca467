package snapshot_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/shell"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

const commitAll = "git init -q --template= -b main; git add -A; git commit -qm first"

// fixture is a project with a journal, and a home directory at ../home.
type fixture struct {
	*testing.T
	base, root string
	journal    *journal.Journal
	scope      types.Scope
}

// newFixture runs script in a new project, and scans it.
func newFixture(t *testing.T, options journal.Options, script string) *fixture {
	t.Helper()
	f := &fixture{T: t, base: makeLayout(t, "mkdir work")}
	f.root = filepath.Join(f.base, "work")
	f.runShell(script)
	var err error
	f.journal, err = journal.Open(filepath.Join(f.base, "state"), options)
	treetest.Must(t, err)
	f.scope.Boundary, err = f.journal.Boundary(fsops.Rules{Everywhere: true})
	treetest.Must(t, err)
	t.Cleanup(func() {
		defer f.journal.Close()
		if result, err := f.journal.Verify(context.Background()); err != nil || len(result.Problems) > 0 {
			t.Errorf("Verify = %v, %v; expected no problems", result, err)
		}
	})
	f.scan()
	return f
}

func (f *fixture) getPath(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) runShell(script string) string {
	f.Helper()
	return gittest.Sh(f.T, f.root, script)
}

func (f *fixture) scan() types.ScanResult {
	f.Helper()
	result, err := f.journal.Scan(f.Context(), f.root)
	treetest.Must(f, err)
	return result
}

// beginCall opens a call with the class and targets that the parser finds in command.
func (f *fixture) beginCall(command string) types.ScanResult {
	f.Helper()
	parsed := shell.Parse(command, shell.Environment{Dir: f.root, Home: filepath.Join(f.base, "home")})
	capture := types.Capture{Session: "agent", Call: "call", Project: f.root, Cwd: f.root}
	if parsed.Class == types.ExplicitCall {
		capture.Effects.Class = types.ExplicitCall
	}
	capture.Effects.Targets = parsed.Targets
	result, err := f.journal.BeginCapture(f.Context(), capture)
	treetest.Must(f, err)
	return result
}

func (f *fixture) endCall() types.ScanResult {
	f.Helper()
	result, err := f.journal.EndCapture(f.Context(), types.Capture{Call: "call"}, types.CallResult{})
	treetest.Must(f, err)
	return result
}

func (f *fixture) runCall(command string) types.ScanResult {
	f.Helper()
	f.beginCall(command)
	f.runShell(command)
	return f.endCall()
}

func (f *fixture) undoSession() {
	f.Helper()
	scope := f.scope
	scope.Session = "agent"
	_, err := f.journal.Undo(f.Context(), journal.Origin{Session: "person"}, journal.Undo{Scope: scope, All: true})
	treetest.Must(f, err)
}

func (f *fixture) getNow() types.Revision {
	f.Helper()
	at, err := f.journal.FindRevisionAt(f.Context(), time.Now())
	treetest.Must(f, err)
	return at
}

func (f *fixture) restore(request types.Restore) (*journal.Restored, error) {
	request.Boundary, request.Path = f.scope.Boundary, f.getPath(request.Path)
	return f.journal.Restore(f.Context(), journal.Origin{Session: "person"}, request)
}

// readSaved returns the file as the journal has it now, or the reason that it does not.
func (f *fixture) readSaved(name string) (string, types.UnsavedReason) {
	f.Helper()
	state, err := f.journal.StateAt(f.Context(), f.getPath(name), f.getNow())
	if notSaved, isNotSaved := errors.AsType[*types.NotSavedError](err); isNotSaved {
		return "", notSaved.Reason
	} else if _, isNotScanned := errors.AsType[*types.NotScannedError](err); isNotScanned {
		return "", types.NotScanned
	}
	treetest.Must(f, err)
	data, err := io.ReadAll(state)
	treetest.Must(f, err)
	return string(data), types.Saved
}

func (f *fixture) expectReason(name string, expected types.UnsavedReason) {
	f.Helper()
	if _, actual := f.readSaved(name); actual != expected {
		f.Errorf("%s: %s; expected: %s", name, actual, expected)
	}
}

func (f *fixture) expectOutput(script, expected string) {
	f.Helper()
	if actual := f.runShell(script); actual != expected {
		f.Errorf("%s printed %q, expected %q", script, actual, expected)
	}
}

// expectSteps compares all recorded steps, oldest first, with descriptions such as "deleted work/a".
func (f *fixture) expectSteps(expected ...string) {
	f.Helper()
	changes, err := f.journal.History(f.Context(), types.Query{Scope: f.scope})
	treetest.Must(f, err)
	var actual []string
	for _, change := range slices.Backward(changes) {
		for _, file := range change.Files {
			description := fmt.Sprint(file.Action, " ", fsops.Relative(file.Path, f.base))
			if file.RepositoryRemoved {
				description = "lost " + fsops.Relative(file.RepositoryPath, f.base)
			}
			actual = append(actual, description)
		}
	}
	if !slices.Equal(actual, expected) {
		f.Errorf("steps = %q, expected %q", actual, expected)
	}
}

// waitForStableFingerprints waits until the files written so far are old enough for a scan to trust their times.
func waitForStableFingerprints() { time.Sleep(70 * time.Millisecond) }
