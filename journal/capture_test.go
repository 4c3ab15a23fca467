package journal_test

import (
	"cmp"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func (f *fixture) beginCall() types.Capture {
	f.t.Helper()
	return f.beginCallAs(types.Capture{Project: f.root})
}

// beginCallAs begins a call, in the fixture's session unless it names another.
func (f *fixture) beginCallAs(capture types.Capture) types.Capture {
	f.t.Helper()
	capture.Call = rand.Text()
	capture.Session = cmp.Or(capture.Session, f.session)
	capture.Tool = "run"
	_, err := f.journal.BeginCapture(ctx, capture)
	treetest.Must(f.t, err)
	return capture
}

func (f *fixture) endCall(capture types.Capture) types.ScanResult {
	f.t.Helper()
	captured, err := f.journal.EndCapture(ctx, types.Capture{Call: capture.Call}, types.CallResult{})
	treetest.Must(f.t, err)
	return captured
}

func (f *fixture) capture(work func()) types.ScanResult {
	f.t.Helper()
	capture := f.beginCall()
	work()
	return f.endCall(capture)
}

func (f *fixture) captureShell(script string) types.ScanResult {
	f.t.Helper()
	return f.capture(func() { gittest.Sh(f.t.(*testing.T), f.root, script) })
}

func TestCommandIsUndoneAndRedoneExactly(t *testing.T) {
	for _, script := range []string{
		"rm -r d .env", "mv d e", "mv a d/b; echo new > a", "mv a t; mv d/a a; mv t d/a", "chmod 600 a; chmod 700 d",
		"rm a; mkdir a; echo x > a/x", "mv d/a keep; rm -r d; mv keep d", "rm a; ln -s d a", "rm link; echo x > link",
		"echo x >> d/a; chmod 444 d/a", "mkdir -p n/m; mv a n/m/a", "printf 2 > a; touch -r d/a a",
	} {
		t.Run(script, func(t *testing.T) {
			f := newFixture(t, tree{"a": "1", "d/a": "inner", "d/empty": directory, "link": treetest.Link("a"), ".env": "KEY=1", ".gitignore": ".env\n"})
			before := treetest.ReadWithModes(t, f.root)
			f.captureShell(script)
			after := treetest.ReadWithModes(t, f.root)
			f.undo(journal.Undo{})
			treetest.Equal(t, before, treetest.ReadWithModes(t, f.root))
			f.undo(journal.Undo{Redo: true})
			treetest.Equal(t, after, treetest.ReadWithModes(t, f.root))
		})
	}
}

func TestSkippedDirectoriesAreMovedBack(t *testing.T) {
	for _, script := range []string{"mv .git old", "mv app moved", "mv build old; mv app/build old/in", "mkdir new; mv app/.git app/build new; rm -r app"} {
		t.Run(script, func(t *testing.T) {
			f := newFixture(t, tree{
				".git/HEAD": "1", ".gitignore": "build", "build/CACHEDIR.TAG": "2", "app/.gitignore": "build", "app/.git/HEAD": "3", "app/build/CACHEDIR.TAG": "4",
			})
			before, overlapping := f.readTree(), f.beginCall()
			expectEqual(t, len(f.captureShell(script).Unsaved), 0)
			expectEqual(t, f.endCall(overlapping).ID, 0)
			after := f.readTree()
			f.undo(journal.Undo{})
			f.expectTree(before)
			f.undo(journal.Undo{Redo: true})
			f.expectTree(after)
		})
	}
}

func TestCaptureRecordsStepsAndUnsavedPaths(t *testing.T) {
	for script, expected := range map[string]struct{ files, unsaved string }{
		"cat a; touch a":            {},
		"mv a b":                    {files: "moved b"},
		"mv a b; echo 2 >> b":       {files: "moved b, modified b"},
		"mv src lib; rm lib/main":   {files: "moved lib, deleted lib/main"},
		"mkdir new; mv src new/src": {files: "created new, moved new/src"},
		"echo x > .git/HEAD; echo x > node_modules/out; mkdir __pycache__; echo x > __pycache__/x": {},
		"echo x > data/labels":                                 {files: "modified data/labels"},
		"mkdir data/env; touch data/env/pyvenv.cfg data/env/x": {},
		": > .gitignore":                                       {files: "modified .gitignore"},
		"echo vendor >> .gitignore; rm vendor/patched":         {files: "modified .gitignore, deleted vendor/patched"},
		"rm -r node_modules":                                   {files: "unchanged node_modules", unsaved: "node_modules removed"},
		"rm -r node_modules; sleep 0.02; mkdir node_modules":   {files: "unchanged node_modules", unsaved: "node_modules replaced"},
		"rm -r node_modules; sleep 0.02; mkdir new":            {files: "created new, unchanged node_modules", unsaved: "node_modules removed"},
		"mv node_modules old":                                  {files: "moved old"},
		"mkdir src/.git; echo > src/.git/HEAD":                 {},
		"echo gitdir: elsewhere > src/.git":                    {files: "created src/.git"},
		"rm huge; echo 2 > a":                                  {files: "modified a, unchanged huge", unsaved: "huge removed"},
		"echo small > huge":                                    {files: "unchanged huge", unsaved: "huge replaced"},
		"cp huge copy":                                         {unsaved: "copy not saved"},
		"cat huge > a":                                         {files: "unchanged a", unsaved: "a outgrown"},
		"mkfifo pipe; mkdir new; echo > new/on":                {files: "created new, created new/on"},
	} {
		t.Run(script, func(t *testing.T) {
			f := newFixtureWith(t, tree{
				"a": "1", "src/main": "1", ".git/HEAD": "1", "node_modules/out": "1", "data/labels": "1", "vendor/patched": "1",
				".gitignore": "node_modules/\n__pycache__\ndata\n", "huge": strings.Repeat("x", 200),
			}, journal.Options{CapturedFile: 100})
			captured, files := f.captureShell(script), ""
			if captured.ID != 0 {
				files = f.describeFiles(captured.ID)
			}
			expectEqual(t, files, expected.files)
			expectEqual(t, f.formatUnsaved(captured.Unsaved), expected.unsaved)
		})
	}
}

func TestEditsWithinOneClockTickAreDetected(t *testing.T) {
	f := newFixture(t, tree{"a": "0"})
	for content := range strings.SplitSeq("123456789", "") {
		expectEqual(t, f.describeFiles(f.capture(func() { f.writeFiles(tree{"a": content}) }).ID), "modified a")
	}
}

func TestChangesInCachedDirectoriesAreDetected(t *testing.T) {
	f := newFixture(t, tree{"add/a": "1", "edit/a": "1", "hide/a": "1", "swap/a": "1", "times": directory})
	time.Sleep(100 * time.Millisecond) // the directories' timestamps are now old enough for a scan to reuse their cached entries
	expectEqual(t, f.captureShell("true").ID, 0)
	changed := f.captureShell("echo > add/b; echo > edit/a; echo > hide/b; touch -r times hide; rm swap/a; mkdir swap/a")
	expectEqual(t, f.describeFiles(changed.ID), "created add/b, modified edit/a, created hide/b, deleted swap/a, created swap/a")
}

func TestLaterCallExcludesEarlierEdits(t *testing.T) {
	f := newFixture(t, tree{"a": "1", "notes": "1"})
	f.beginCall()
	f.writeFiles(tree{"notes": "mine"})
	expectEqual(t, f.describeFiles(f.captureShell("echo 2 > a").ID), "modified a")
}

func TestNothingIsRecordedTwice(t *testing.T) {
	f := newFixture(t, tree{"a": "1", "b": "1", "d/c": "1", "log": numberedLines(40_000), ".gitignore": "build\n", "build/x": "1", "build/CACHEDIR.TAG": ""})
	start := f.readTree()
	first, second := f.beginCall(), f.beginCall()
	f.writeFiles(tree{"a": "2"})
	f.commit(write("b", "2"), move("d", "e"), appendTo("log", "more\n"), write("build/y", "1"), move("build/x", "x"))
	expectEqual(t, f.describeFiles(f.endCall(second).ID), "modified a")
	f.writeFiles(tree{"e/c": "2"})
	expectEqual(t, f.describeFiles(f.endCall(first).ID), "modified e/c")
	f.undo(journal.Undo{All: true})
	f.expectTree(start)
}

func TestOverwriteBeforeServerChangeIsRecorded(t *testing.T) {
	f := newFixture(t, tree{"a": "original"})
	captured := f.capture(func() {
		f.writeFiles(tree{"a": "by the command"})
		f.commit(write("a", "by the server"))
	})
	content, err := f.readContent(captured.ID, "a", true)
	treetest.Must(t, err)
	expectEqual(t, content, "original")
	f.undo(journal.Undo{All: true})
	f.expectTree(tree{"a": "original"})
}

func TestOneFileIsCapturedWithItsNewDirectories(t *testing.T) {
	f := newFixture(t, tree{"other": "1"})
	capture := f.beginCallAs(types.Capture{Files: []string{f.path("x/y/new")}})
	f.writeFiles(tree{"x/y/new": "1", "other": "mine"})
	expectEqual(t, f.describeFiles(f.endCall(capture).ID), "created x, created x/y, created x/y/new")
	f.undo(journal.Undo{})
	f.expectTree(tree{"other": "mine"})
}

func TestLargestFilesAreUnsaved(t *testing.T) {
	start := tree{"a": randomText(1, 600), "b": randomText(2, 700), "src/c": "small"}
	f := newFixtureWith(t, start, journal.Options{SavedBytes: 1000})
	found, err := f.journal.BeginCapture(ctx, types.Capture{Call: "c", Project: f.root})
	treetest.Must(t, err)
	expectEqual(t, f.formatUnsaved(found.Unsaved), "b not saved")
	gittest.Sh(t, f.root, "rm -r a b src")
	expectEqual(t, f.formatUnsaved(f.endCall(types.Capture{Call: "c"}).Unsaved), "b removed")
	f.undo(journal.Undo{})
	f.expectTree(tree{"a": start["a"], "src": directory, "src/c": "small"})
}

func (f *fixture) formatUnsaved(all []types.UnsavedPath) string {
	kindNames := map[types.UnsavedKind]string{types.NotSaved: "not saved", types.NoLongerSaved: "outgrown", types.RemovedUnsaved: "removed", types.ReplacedUnsaved: "replaced"}
	var descriptions []string
	for _, unsavedPath := range all {
		descriptions = append(descriptions, fsops.Relative(unsavedPath.Path, f.root)+" "+kindNames[unsavedPath.Kind])
	}
	return strings.Join(descriptions, ", ")
}
