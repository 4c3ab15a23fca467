package journal_test

import (
	"fmt"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
)

// BenchmarkLongHistories plans the undo of histories of two lengths. Its time should be linear in the length.
func BenchmarkLongHistories(b *testing.B) {
	each := func(n int, step func(i int) op) (ops []op) {
		for i := range n {
			ops = append(ops, step(i))
		}
		return ops
	}
	for name, build := range map[string]func(f *fixture, n int){
		"moves": func(f *fixture, n int) {
			for i := range n {
				f.commit(move(fmt.Sprint(i), fmt.Sprint(i+1)))
			}
		},
		"undos of undos": func(f *fixture, n int) {
			id := f.commit(remove("0"))
			for range n {
				id = f.undo(journal.Undo{ID: id})
			}
		},
		"edits and undos": func(f *fixture, n int) {
			for i := range n / 2 {
				f.commit(write("0", fmt.Sprint(i)))
				f.undo(journal.Undo{ID: f.commit(write("0", "bad"))})
			}
		},
		"consecutive edits": func(f *fixture, n int) {
			for i := range n {
				f.commit(write("0", fmt.Sprint(i)))
			}
		},
		"edits to merge": func(f *fixture, n int) {
			f.writeFiles(tree{"0": numberedLines(n)})
			for i := range n - 5 {
				f.commit(replace("0", fmt.Sprintf("line %d\n", i+5), fmt.Sprintf("edit %d\n", i)))
			}
			f.writeFiles(tree{"0": "mine\n" + f.readTree()["0"]})
		},
		"conflicts": func(f *fixture, n int) {
			f.commit(each(n, func(i int) op { return write(fmt.Sprint("f", i), "1") })...)
			f.session = "two"
			f.commit(each(n, func(i int) op { return write(fmt.Sprint("f", i), "2") })...)
		},
	} {
		for _, n := range []int{500, 2000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				f := openFixture(b, b.TempDir(), tree{"0": "start"}, journal.Options{})
				defer f.close()
				build(f, n)
				b.ReportAllocs()
				for b.Loop() {
					_, err := f.tryUndo(journal.Undo{All: true, DryRun: true, Session: "one"})
					if err == nil || !strings.Contains(err.Error(), "later work") {
						treetest.Must(b, err)
					}
				}
			})
		}
	}
}
