package snapshot_test

import (
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestRemovedRepositoryIsRestoredCompletely(t *testing.T) {
	const checkout = "cd lib; " + commitAll + "; git tag v1"
	const bare = checkout + "; git clone -q --bare . ../store"
	for name, test := range map[string]struct {
		setup, dir string
		stages     []string // a scan runs after each
	}{
		"removed":                 {checkout, "lib", []string{"rm -rf lib/.git"}},
		"emptied":                 {checkout, "lib", []string{"find . -type f -delete"}},
		"without entries":         {checkout, "lib", []string{"rm -rf lib/.git/*"}},
		"without objects":         {checkout, "lib", []string{"rm -rf lib/.git/objects/??"}},
		"scanned without objects": {checkout, "lib", []string{"rm -rf lib/.git/objects/??", "true", "rm -rf lib"}},
		"scanned without one":     {checkout, "lib", []string{"rm -rf $(ls -d lib/.git/objects/?? | head -1)", "true", "rm -rf lib"}},
		"scanned without refs":    {checkout, "lib", []string{"rm lib/.git/refs/*/*", "rm lib/.git/index", "rm -rf lib"}},
		"scanned without HEAD":    {checkout, "lib", []string{"rm lib/.git/HEAD", "rm -rf lib"}},
		"bare and removed":        {bare, "store", []string{"rm -rf store"}},
		"bare and emptied":        {bare, "store", []string{"find store -type f -delete"}},
		"bare and scanned":        {bare, "store", []string{"rm store/HEAD", "rm -rf store"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, journal.Options{}, "mkdir lib; echo 1 > lib/a; "+test.setup)
			f.beginCall("./script")
			for _, stage := range test.stages {
				f.runShell(stage)
				f.scan()
			}
			f.endCall()
			f.undoSession()
			f.expectOutput("cd "+test.dir+"; git fsck --no-dangling >&2; git show main:a v1:a", "1\n1\n")
		})
	}
}

func TestDeletedTagStaysDeletedInARestoredRepository(t *testing.T) {
	f := newFixture(t, journal.Options{}, "echo 1 > a; "+commitAll+"; git tag v1; git tag v2")
	f.runShell("git tag -d v1")
	waitForStableFingerprints()
	f.scan()
	f.runCall("./script 2>/dev/null || rm -rf .git")
	f.undoSession()
	f.expectOutput("git tag", "v2\n")
}

func TestMetadataIsNeverRecordedFileByFile(t *testing.T) {
	f := newFixture(t, journal.Options{}, "git init -q --bare store; git init -q --separate-git-dir=separate sub; mkdir .jj .hg .sl .svn")
	f.runCall("for d in store separate .jj .hg .sl .svn; do sh -c \"echo 1 > $d/new\"; done; echo 1 > a")
	f.expectSteps("created work/a")
}

func TestEmptiedRepositoriesAreOneStepEach(t *testing.T) {
	f := newFixture(t, journal.Options{}, "echo 1 > a; "+commitAll+"; mkdir .hg; echo revlogv1 > .hg/requires")
	f.runCall("find . -type f -delete")
	f.expectSteps("lost work/.git", "lost work/.hg", "deleted work/a")
	f.undoSession()
	f.expectOutput("git show main:a; cat .hg/requires", "1\nrevlogv1\n")
	if _, err := f.restore(types.Restore{Path: ".git/HEAD", At: f.getNow()}); err == nil {
		t.Error("restoring .git/HEAD succeeded, expected an error")
	}
}

func TestNamedRemovalOfARepositoryIsRecordedOnce(t *testing.T) {
	f := newFixture(t, journal.Options{}, "mkdir -p .hg/store; echo revlogv1 > .hg/requires")
	f.runCall("rm -rf .hg")
	f.scan()
	f.expectSteps("lost work/.hg")
	f.undoSession()
	f.expectOutput("cat .hg/requires", "revlogv1\n")
}

func TestRepositoryIsCopiedWhileTheOriginalExists(t *testing.T) {
	f := newFixture(t, journal.Options{}, "echo 1 > a; "+commitAll+"; touch .git/index.lock")
	at := f.getNow()
	f.runShell("rm .git/index.lock; git commit -q --amend -m second")
	_, err := f.restore(types.Restore{Path: ".git", At: at, Into: f.getPath("../copy")})
	treetest.Must(t, err)
	f.expectOutput("git --git-dir=../copy log --format=%s; git log --format=%s; find ../copy -name '*.lock'", "first\nsecond\n")
}
