package journal_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestMain(m *testing.M) {
	// The same cases on every run, unless -rapid.seed is set.
	checks := "40"
	if os.Getenv("UNDOFS_LONG") != "" {
		checks = "2000"
	}
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", checks), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

// repetitive is a text whose lines repeat, as those of programs do.
const repetitive = "line 1\n}\n\nline 2\nline 1\n}\n}\n\nline 3\nline 4\nline 2\n}\n"

// model is a tree in memory, with the rules of the tools written out simply.
type model tree

func (m model) isFile(name string) bool {
	content, exists := m[name]
	return exists && content != treetest.Directory
}

func (m model) isFree(name string) bool {
	_, exists := m[name]
	return !exists && (path.Dir(name) == "." || m[path.Dir(name)] == treetest.Directory)
}

func isUnder(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

func (m model) remove(name string) {
	maps.DeleteFunc(m, func(other, _ string) bool { return isUnder(other, name) })
}

func (m model) copy(from, to string) bool {
	if _, exists := m[from]; !exists || !m.isFree(to) || isUnder(to, from) {
		return false
	}
	for name, content := range maps.Clone(m) {
		if isUnder(name, from) {
			m[to+name[len(from):]] = content
		}
	}
	return true
}

func (m model) mkdir(name string) bool {
	if name == "." {
		return true
	} else if m.isFile(name) || !m.mkdir(path.Dir(name)) {
		return false
	}
	m[name] = treetest.Directory
	return true
}

// simulation is a real workspace and its model.
type simulation struct {
	*fixture
	model  model
	serial int
	ids    []uint64
	// outsideLines are lines written outside the journal that no recorded change has touched.
	outsideLines map[string]bool
}

func (w *simulation) generateLine() string {
	w.serial++
	return fmt.Sprintf("new %d\n", w.serial)
}

func (w *simulation) drawName(t *rapid.T) string {
	if existing := slices.Sorted(maps.Keys(w.model)); len(existing) > 0 && rapid.Bool().Draw(t, "existing") {
		return rapid.SampledFrom(existing).Draw(t, "name")
	}
	return rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "d/a", "d/b", "d/s", "d/s/a", "e/a", "e/s", "e/s/b"}).Draw(t, "name")
}

// drawStep draws an operation and applies it to m. It reports whether that succeeds.
func (w *simulation) drawStep(t *rapid.T, m model) (op, bool) {
	name := w.drawName(t)
	text := rapid.SampledFrom([]string{w.generateLine(), w.generateLine() + "}\n", "}\n", "line 1\n"}).Draw(t, "text")
	writable := func() bool { return m[name] != treetest.Directory && m.mkdir(path.Dir(name)) }
	switch rapid.SampledFrom([]string{"write", "edit", "edit", "append", "move", "move", "copy", "delete", "mkdir"}).Draw(t, "op") {
	case "write":
		ok := writable()
		m[name] = repetitive + text
		return write(name, m[name]), ok
	case "edit":
		old := rapid.SampledFrom(slices.Collect(strings.Lines(repetitive))).Draw(t, "line")
		matches := m.isFile(name) && strings.Contains(m[name], old)
		m[name] = strings.Replace(m[name], old, text, 1)
		return replace(name, old, text), matches
	case "append":
		ok := writable()
		m[name] += text
		return appendTo(name, text), ok
	case "move":
		to := w.drawName(t)
		ok := m.copy(name, to)
		m.remove(name)
		return move(name, to), ok
	case "copy":
		to := w.drawName(t)
		return copyTo(name, to), m.copy(name, to)
	case "delete":
		_, exists := m[name]
		m.remove(name)
		return remove(name), exists
	default:
		return mkdir(name), m.mkdir(name)
	}
}

func (w *simulation) commitRandomChange(t *rapid.T) {
	next, ok := maps.Clone(w.model), true
	var ops []op
	for n := rapid.IntRange(1, 4).Draw(t, "steps"); len(ops) < n && ok; {
		var add op
		add, ok = w.drawStep(t, next)
		ops = append(ops, add)
	}
	w.session = rapid.SampledFrom([]string{"one", "two"}).Draw(t, "session")
	result, err := w.journal.Commit(ctx, w.request(ops...))
	if ok != (err == nil) {
		t.Fatalf("the model predicts success = %v, but the journal returned %v", ok, err)
	} else if ok {
		w.ids = append(w.ids, result.ID)
		w.model = next
		clear(w.outsideLines)
	}
}

// editOutside inserts, changes or deletes a line, unseen by the journal.
func (w *simulation) editOutside(t *rapid.T) {
	name := w.drawName(t)
	if !w.model.isFile(name) && !w.model.isFree(name) {
		t.Skip()
	}
	lines := slices.Collect(strings.Lines(w.model[name]))
	at := rapid.IntRange(0, len(lines)).Draw(t, "at")
	end := min(at+rapid.IntRange(0, 2).Draw(t, "removed"), len(lines))
	for _, line := range lines[at:end] {
		delete(w.outsideLines, line)
	}
	var added []string
	if end == at || rapid.Bool().Draw(t, "replace") {
		added = []string{w.generateLine()}
		w.outsideLines[added[0]] = true
	}
	w.model[name] = strings.Join(slices.Replace(lines, at, end, added...), "")
	w.writeFiles(tree{name: w.model[name]})
}

func (w *simulation) drawUndo(t *rapid.T) (undo journal.Undo) {
	undo.Force = rapid.IntRange(0, 4).Draw(t, "force") == 0
	undo.Session = w.session
	id := rapid.SampledFrom(w.ids).Draw(t, "id")
	switch rapid.IntRange(0, 5).Draw(t, "kind") {
	case 0, 1:
		undo.ID = id
	case 2:
		undo.All, undo.After = true, id
	case 3:
		undo.All = true
	case 4:
		undo.Redo = true
	}
	switch rapid.IntRange(0, 4).Draw(t, "narrow") {
	case 0:
		undo.Paths = []string{w.path(w.drawName(t))}
	case 1:
		undo.Paths = []string{w.path(w.drawName(t))}
		first := rapid.IntRange(1, 13).Draw(t, "first")
		undo.Lines = []types.LineRange{{First: first, Last: first + rapid.IntRange(-1, 5).Draw(t, "more")}}
	}
	return undo
}

func isExpectedRefusal(err error) bool {
	errorContains := func(text string) bool { return strings.Contains(err.Error(), text) }
	return errors.As(err, new(*types.ConflictError)) || errors.Is(err, types.ErrNothingToUndo) || errors.Is(err, types.ErrNoHunk) ||
		errorContains("already undone") || errorContains("touches nothing") || errorContains("no hunks to select")
}

func (w *simulation) undoRandomSelection(t *rapid.T) {
	if len(w.ids) == 0 {
		t.Skip()
	}
	undo := w.drawUndo(t)
	undo.DryRun = true
	_, predicted := w.tryUndo(undo)
	w.expectTree(tree(w.model))
	undo.DryRun = false
	undone, err := w.tryUndo(undo)
	expectEqual(t, fmt.Sprint(err), fmt.Sprint(predicted))
	if err != nil {
		if !isExpectedRefusal(err) {
			t.Fatalf("unexpected refusal: %v", err)
		}
		return // the invariant checks that nothing changed
	}
	after := w.readTree()
	for line := range w.outsideLines {
		if !undo.Force && !strings.Contains(fmt.Sprint(after), line) {
			t.Fatalf("undo destroyed the outside edit %q", line)
		}
	}
	clear(w.outsideLines)
	w.ids = append(w.ids, undone.ID)
	// An undo loses nothing: reverting it restores the same tree.
	if rapid.Bool().Draw(t, "revert the undo") {
		w.ids = append(w.ids, w.undo(journal.Undo{ID: undone.ID}))
		return
	}
	w.model = model(after)
}

// logHistory logs the changes that led to a failure.
func (f *fixture) logHistory(t interface{ Log(...any) }) {
	for _, change := range slices.Backward(f.getHistory()) {
		line := fmt.Sprintf("history: %d by %s, undoes %v", change.ID, change.Session, change.Undoes)
		for i, step := range change.Files {
			line += fmt.Sprintf("\n%d.%d %s %s %s %v to %v", change.ID, i, step.Action, step.From, step.Path, step.Before.Content.Hash, step.After.Content.Hash)
			if step.Followed {
				line += " (followed)"
			}
		}
		t.Log(strings.ReplaceAll(line, f.root+"/", ""))
	}
}

func runSimulation(t *testing.T, actions func(*simulation) map[string]func(*rapid.T), finally func(w *simulation, start tree)) {
	rapid.Check(t, func(rt *rapid.T) {
		base, err := os.MkdirTemp(t.TempDir(), "")
		treetest.Must(rt, err)
		w := &simulation{fixture: openFixture(rt, base, tree{"a": repetitive, "d/a": repetitive, "d/s/a": "x\n"}, journal.Options{}), outsideLines: map[string]bool{}}
		defer w.journal.Close()
		defer func() {
			if rt.Failed() {
				w.logHistory(rt)
			}
		}()
		w.model = model(w.readTree())
		start := treetest.ReadWithModes(rt, w.root)
		all := actions(w)
		all[""] = func(*rapid.T) { w.expectTree(tree(w.model)) }
		rt.Repeat(all)
		finally(w, start)
		w.close()
	})
}

func TestUndoingEverythingRestoresTheTree(t *testing.T) {
	t.Parallel()
	runSimulation(t, func(w *simulation) map[string]func(*rapid.T) {
		return map[string]func(*rapid.T){"change": w.commitRandomChange}
	}, func(w *simulation, start tree) {
		if len(w.ids) == 0 {
			return
		}
		end := treetest.ReadWithModes(w.t, w.root)
		_, err := w.tryUndo(journal.Undo{All: true})
		if !errors.Is(err, types.ErrNothingToUndo) {
			treetest.Must(w.t, err)
			treetest.Equal(w.t, start, treetest.ReadWithModes(w.t, w.root))
			w.undo(journal.Undo{Redo: true})
		}
		treetest.Equal(w.t, end, treetest.ReadWithModes(w.t, w.root))
		for range w.ids {
			w.undo(journal.Undo{})
		}
		treetest.Equal(w.t, start, treetest.ReadWithModes(w.t, w.root))
	})
}

func TestUndoingEveryEntryInTurnRestoresTheTreeAfterAnyUndos(t *testing.T) {
	t.Parallel()
	runSimulation(t, func(w *simulation) map[string]func(*rapid.T) {
		return map[string]func(*rapid.T){"change": w.commitRandomChange, "change again": w.commitRandomChange, "undo": w.undoRandomSelection}
	}, func(w *simulation, start tree) {
		if _, err := w.tryUndo(journal.Undo{All: true}); !errors.Is(err, types.ErrNothingToUndo) {
			treetest.Must(w.t, err)
		}
		treetest.Equal(w.t, start, treetest.ReadWithModes(w.t, w.root))
	})
}

func TestNoReplacedByteIsLostAmongOutsideEdits(t *testing.T) {
	t.Parallel()
	runSimulation(t, func(w *simulation) map[string]func(*rapid.T) {
		seen := map[string]bool{}
		// watch records the contents that an action removes from the tree, which must then be in the journal.
		watch := func(action func(*rapid.T)) func(*rapid.T) {
			return func(t *rapid.T) {
				before, known := w.readTree(), len(w.ids)
				action(t)
				if len(w.ids) > known {
					for p, err := range w.journal.DiffOf(w.fixture.getChange(w.ids[known])).Patches(ctx) {
						treetest.Must(t, err)
						seen[string(p.Old)] = true
					}
				}
				now := slices.Collect(maps.Values(w.readTree()))
				for name, content := range before {
					if content != treetest.Directory && !seen[content] && !slices.Contains(now, content) {
						t.Fatalf("the former content of %s is neither in the tree nor in the journal: %q", name, content)
					}
				}
			}
		}
		return map[string]func(*rapid.T){"change": watch(w.commitRandomChange), "outside": w.editOutside, "undo": watch(w.undoRandomSelection)}
	}, func(*simulation, tree) {})
}
