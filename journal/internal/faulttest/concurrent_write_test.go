package faulttest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

const concurrentLine = "saved by another program\n"

func (f *fixture) saveFile(name string, flag int) {
	treetest.Must(f, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	open := func() (*os.File, error) { return os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|flag, 0o644) }
	file, err := open()
	// On Windows, asking whether a file has a writer blocks writers briefly.
	for attempts := 0; err != nil && runtime.GOOS == "windows" && attempts < 100; attempts++ {
		time.Sleep(10 * time.Millisecond)
		file, err = open()
	}
	treetest.Must(f, err)
	_, err = file.WriteString(concurrentLine)
	treetest.Must(f, errors.Join(err, file.Close()))
}

func (f *fixture) addLine(name string) { f.saveFile(name, os.O_APPEND) }

var saves = map[string]func(f *fixture, name string){
	"appends to": (*fixture).addLine,
	"rewrites":   func(f *fixture, name string) { f.saveFile(name, os.O_TRUNC) },
	"renames over": func(f *fixture, name string) {
		f.saveFile(name+".new", os.O_EXCL)
		err := os.Rename(f.path(name+".new"), f.path(name))
		if runtime.GOOS != "windows" { // which refuses while undofs has the file open
			treetest.Must(f, err)
		}
	},
	"deletes": func(f *fixture, name string) { _ = os.Remove(f.path(name)) },
}

func TestSaveDuringCommit(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		for at := range s.ops {
			for _, name := range s.concurrentPaths {
				for verb := range saves {
					if isSampled(uint32(1+len(s.ops)/3), s.name, at, name, verb) {
						s.runCase(fmt.Sprintf("a program %s %s before call %d", verb, name, at), func(f *fixture) { f.runWithConcurrentSave(at, verb, name) })
					}
				}
			}
		}
	})
}

func (f *fixture) runWithConcurrentSave(at int, verb, name string) {
	saved := false
	err := f.run(&fault{at: at, concurrentWrite: func(call) {
		// Without an atomic exchange, a write between the last check and the rename or overwrite is undetectable.
		if !f.replacing[f.path(name)] {
			saves[verb](f, name)
			saved = verb != "deletes"
		}
	}}, f.act)
	f.label += fmt.Sprintf(" (reported: %v)", err)
	history := f.readState().history
	switch {
	case !saved || strings.Contains(f.readTreeContents(), concurrentLine):
	case err != nil && !f.group:
		f.Fatalf("a failed change removed the concurrent write from the tree")
	case !strings.Contains(f.readHistoryContents(), concurrentLine):
		f.Fatalf("the concurrent write is in neither the tree nor the history")
	}
	if err != nil && !f.group && len(history) != len(f.before.history) && !strings.Contains(err.Error(), "the history shows") {
		f.Fatalf("a change that failed is in the history: %q", history)
	}
	if verb == "appends to" {
		f.expectNothingLost()
	}
	f.expectValid()
}

func TestDirectorySwappedForSymlink(t *testing.T) {
	treetest.RequireSymlinks(t)
	const secret = "outside the boundary\n"
	decoyFiles := treetest.Tree{}
	for name := range strings.FieldsSeq("a b large c sub/d other/theirs tree/c tree/sub/d moved/a moved/c moved/sub/d") {
		decoyFiles[name] = secret
	}
	forEachScenario(t, func(s *sweep) {
		for at := range s.ops {
			for _, directory := range []string{".", "tree", "other", "moved"} {
				if len(s.concurrentPaths) == 0 || !isSampled(uint32(2+len(s.ops)/4), s.name, at, directory) {
					continue
				}
				s.runCase(fmt.Sprintf("%s swapped before call %d", directory, at), func(f *fixture) {
					outside, swapped := filepath.Join(f.root, "outside"), f.path(directory)
					treetest.Write(f, outside, decoyFiles)
					expected := treetest.ReadWithModes(f, outside)
					_ = f.run(&fault{at: at, concurrentWrite: func(call) {
						if os.Rename(swapped, swapped+".away") == nil {
							treetest.Must(f, os.Symlink(outside, swapped))
						}
					}}, s.act)
					_ = undo(f, f.journal)
					treetest.Equal(f, expected, treetest.ReadWithModes(f, outside))
					if strings.Contains(f.readHistoryContents()+f.readTreeContents(), secret) {
						f.Fatalf("a file outside was read")
					}
					f.expectNothingLost()
				})
			}
		}
	})
}

// A commit opens its first directories before it makes its record.
func TestDirectoryMovedOutDuringTheRecord(t *testing.T) {
	if runtime.GOOS == "windows" {
		return // an open directory cannot be moved there
	}
	for _, steps := range [][]step{{write("tree/c", "new c\n")}, {write("tree/c", "new c\n"), remove("tree/link"), remove("b")}} {
		s := &sweep{t: t}
		counter := &fault{at: never}
		s.withFixture("no fault", func(f *fixture) { treetest.Must(f, f.run(counter, commit(steps...))) })
		s.withFixture(fmt.Sprint(len(steps), " steps"), func(f *fixture) {
			outside, expected := filepath.Join(f.root, "outside"), treetest.ReadWithModes(f, f.path("tree"))
			moveOut := func(call) { treetest.Must(f, os.Rename(f.path("tree"), outside)) }
			_ = f.run(&fault{at: slices.Index(counter.ops, "record in the journal"), concurrentWrite: moveOut}, commit(steps...))
			treetest.Equal(f, expected, treetest.ReadWithModes(f, outside))
			f.expectValid()
		})
	}
}
