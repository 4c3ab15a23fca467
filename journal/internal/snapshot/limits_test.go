package snapshot_test

import (
	"testing"
	"time"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestExcludedPathsAndCredentialsAreNotSaved(t *testing.T) {
	f := newFixture(t, journal.Options{Exclude: []string{"*.pem", "private", "*.db"}}, `mkdir private dotfiles
		echo 1 | tee a key.pem private/a dev.db-wal dotfiles/netrc ../home/.pgpass ../home/notes; ln -s $PWD/dotfiles/netrc ../home/.netrc
		`+commitAll)
	_, err := f.journal.Scan(t.Context(), f.getPath("../home"))
	treetest.Must(t, err)
	f.beginCall("rm -r key.pem private ~/.pgpass")
	for name, expected := range map[string]types.UnsavedReason{
		"a": types.Saved, "../home/notes": types.Saved, "private/a": types.NotScanned,
		"key.pem": types.Excluded, "dev.db-wal": types.Excluded,
		"dotfiles/netrc": types.Credentials, "../home/.pgpass": types.Credentials,
	} {
		f.expectReason(name, expected)
	}
}

func TestLossOfAnUnsavedFileIsReportedOnce(t *testing.T) {
	f := newFixture(t, journal.Options{Exclude: []string{"*.pem"}}, "echo 1 > key.pem")
	if byCall, byScan := f.runCall("rm key.pem").Unsaved, f.scan().Unsaved; len(byCall) != 1 || len(byScan) != 0 {
		t.Errorf("the call reported %v and the next scan %v, expected one path from the call alone", byCall, byScan)
	}
}

func TestFilesOverTheTotalAreSavedByLaterScans(t *testing.T) {
	f := newFixture(t, journal.Options{SavedBytes: 1000}, "for i in 1 2 3; do head -c 80$i /dev/urandom > $i; done; sleep 0.1")
	f.expectReason("2", types.OverSavedBytes)
	f.scan()
	f.expectReason("2", types.Saved)
	f.expectReason("3", types.OverSavedBytes)
	f.scan()
	f.runShell("touch 1 2; head -c 803 /dev/urandom > 3")
	if unsaved := f.scan().Unsaved; len(unsaved) > 0 {
		t.Errorf("after touch, Unsaved = %v, expected none", unsaved)
	}
	f.expectSteps("modified work/3")
}

func TestLargeDirectorySurvivesPruning(t *testing.T) {
	age := 48 * time.Hour
	options := journal.Options{Now: func() time.Time { return time.Now().Add(-age) }}
	f := newFixture(t, options, "mkdir d; cd d; seq 1100 | split -l 1 -a 4 -d")
	f.runCall("./script 2>/dev/null || echo new > d/x0600; rm d/x0000; echo 1 > d/a")
	f.expectSteps("created work/d/a", "deleted work/d/x0000", "modified work/d/x0600")
	age = 0
	f.runCall("echo 1 > b; ./script 2>/dev/null || true")
	treetest.Must(t, f.journal.Prune(t.Context(), 24*time.Hour, func(types.Removal) bool { return true }))
	if actual, reason := f.readSaved("d/x1099"); actual != "1100\n" {
		t.Errorf("d/x1099 = %q (%s), expected 1100", actual, reason)
	}
}
