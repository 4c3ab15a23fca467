package snapshot_test

import (
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// writeDatabase is a shell function that writes a one-page file with SQLite's header and the text $1.
const writeDatabase = `write_db() { { printf 'SQLite format 3\0%s' $1; head -c 495 /dev/zero; } > dev.db; }; `

const printGroup = "for f in dev.db*; do echo $f $(tail -c +17 $f | tr -d '\\0'); done"

func TestDatabaseIsRestoredAsAUnit(t *testing.T) {
	const writeWAL = "echo 0123456789abcdefW > dev.db-wal"
	for name, test := range map[string]struct{ before, after, path, expected string }{
		"a newer log is removed":     {"write_db 1", "write_db 2; " + writeWAL, "dev.db", "dev.db 1\n"},
		"the log comes back":         {"write_db 1; " + writeWAL, "write_db 2; rm dev.db-wal", "dev.db", "dev.db 1\ndev.db-wal W\n"},
		"the log brings its primary": {"write_db 1; " + writeWAL, "write_db 2; rm dev.db-wal", "dev.db-wal", "dev.db 1\ndev.db-wal W\n"},
		"in a directory":             {"write_db 1; " + writeWAL, "rm dev.db*", ".", "dev.db 1\ndev.db-wal W\n"},
		"an unsaved log blocks all":  {"write_db 1; head -c 2000 /dev/zero > dev.db-wal", "write_db 2; rm dev.db-wal", ".", "dev.db 2\n"},
		"a log too large to save":    {"write_db 1", "write_db 2; head -c 2000 /dev/zero > dev.db-wal", ".", "dev.db 2\ndev.db-wal\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, smallLimits, writeDatabase+test.before)
			at := f.getNow()
			f.runShell(writeDatabase + test.after)
			_, err := f.restore(types.Restore{Path: test.path, At: at})
			treetest.Must(t, err)
			f.expectOutput(printGroup, test.expected)
		})
	}
}

func TestCopyOfADatabaseIncludesItsLog(t *testing.T) {
	f := newFixture(t, journal.Options{}, writeDatabase+"write_db 1; echo 0123456789abcdefW > dev.db-wal")
	_, err := f.restore(types.Restore{Path: "dev.db", At: f.getNow(), Into: f.getPath("../copy")})
	treetest.Must(t, err)
	f.expectOutput("cd ../copy; "+printGroup, "dev.db 1\ndev.db-wal W\n")
}

func TestLogOfAnUnsavedDatabaseIsNotSaved(t *testing.T) {
	f := newFixture(t, smallLimits, writeDatabase+"write_db 1; head -c 1024 /dev/zero >> dev.db; echo 1 > dev.db-wal")
	f.expectReason("dev.db-wal", types.LargeFile)
}

func TestLargeDatabaseIsSavedWhenAScriptAlsoNamesIt(t *testing.T) {
	f := newFixture(t, smallLimits, writeDatabase+"write_db 1")
	f.runShell("head -c 1024 /dev/zero >> dev.db; cp dev.db ../expected")
	f.runCall("rm dev.db; ./script 2>/dev/null || true")
	f.undoSession()
	f.expectOutput("cmp dev.db ../expected && echo equal", "equal\n")
}

func TestSidecarsAreSavedWithEachChange(t *testing.T) {
	f := newFixture(t, journal.Options{}, writeDatabase+"write_db 1")
	for _, script := range []string{"echo 1 > dev.db-wal", "echo 2 >> dev.db-wal", "write_db 2; rm dev.db-wal"} {
		f.runShell(writeDatabase + script)
		waitForStableFingerprints()
		f.scan()
	}
	f.expectSteps("created work/dev.db-wal", "modified work/dev.db-wal", "modified work/dev.db", "deleted work/dev.db-wal")
}
