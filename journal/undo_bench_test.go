package journal_test

import (
	"fmt"
	"os"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
)

// BenchmarkUndoManyFiles undoes one captured command that edited, created or deleted 20,000 files.
func BenchmarkUndoManyFiles(b *testing.B) {
	makeFiles := func(version string) tree {
		files := tree{}
		for i := range 20_000 {
			files[fmt.Sprintf("src/%03d/%d.txt", i%200, i)] = fmt.Sprintf("%s of file %d\n%s", version, i, numberedLines(40))
		}
		return files
	}
	for name, test := range map[string]struct{ before, after tree }{
		"edited":  {makeFiles("before"), makeFiles("after")},
		"created": {nil, makeFiles("after")},
		"deleted": {makeFiles("before"), nil},
	} {
		b.Run(name, func(b *testing.B) {
			f := openFixture(b, fsops.Canonical(b.TempDir()), test.before, journal.Options{})
			defer f.close()
			for b.Loop() {
				b.StopTimer()
				f.capture(func() {
					treetest.Must(b, os.RemoveAll(f.path("src")))
					f.writeFiles(test.after)
				})
				b.StartTimer()
				f.undo(journal.Undo{})
			}
		})
	}
}
