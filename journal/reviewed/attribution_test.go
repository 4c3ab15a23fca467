package reviewed

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"undofs/journal/internal/store"
	"undofs/journal/types"
)

func TestHunksHaveTheLinesOfTheirSteps(t *testing.T) {
	for _, test := range []struct {
		name     string
		versions []string
		// expected lists for each hunk of the net diff its lines, as STEP:NUMBER.
		expected []string
	}{
		{"equal edits", []string{"x a x a x", "x b x a x", "x b x b x"}, []string{"1:-2 1:2", "2:-4 2:4"}},
		{"replaced twice", []string{"x a y", "x b y", "x c y", "x d y"}, []string{"1:-2 1:2 2:-2 2:2 3:-2 3:2"}},
		{"shifted", []string{"a b", "a B", "top a B"}, []string{"2:1", "1:-2 1:2"}},
		{"cancelled elsewhere", []string{"a b c", "a new b C", "a b C"}, []string{"1:-3 1:4"}},
		{"one edit in two hunks", []string{"a b c", "A B C", "A b C"}, []string{"1:-1 1:-2 1:1 1:2 2:-2 2:2", "1:-3 1:3"}},
		{"among equal lines", []string{"x a", "x x a", "x x x a", "x x a"}, []string{"1:2 2:3 3:-3"}},
	} {
		a, err := newFixture(test.versions...).attribute(len(test.versions) - 1)
		if err != nil {
			t.Fatal(err)
		}
		var actual []string
		for _, h := range a.hunks {
			var lines []string
			for _, l := range h.lines {
				lines = append(lines, fmt.Sprintf("%d:%d", l.step.Ref.ID, l.number))
			}
			actual = append(actual, strings.Join(lines, " "))
		}
		if !slices.Equal(actual, test.expected) {
			t.Errorf("%s: actual %q, expected %q", test.name, actual, test.expected)
		}
	}
}

func TestOverwrittenHunksAreUndone(t *testing.T) {
	for _, test := range []struct {
		name     string
		versions []string
		// The undo leads from current to undone, and reverts the steps with these IDs. A restore has none.
		current, undone string
		reverts         []uint64
		expected        string
	}{
		{"one of two hunks", []string{"a - b", "A - B"}, "A - B", "a - B", []uint64{1}, "[undone new]"},
		{"a deletion", []string{"a - b - c", "A - - c"}, "A - - c", "A - b - c", []uint64{1}, "[new undone]"},
		{"forced, over the work", []string{"b -", "c -"}, "c -", "a -", []uint64{0}, "[undone]"},
		{"of later work only", []string{"a -", "b -"}, "d -", "c -", []uint64{9}, "[new]"},
		{"of earlier and later work", []string{"a - Y", "b - Y"}, "d - Y", "c - y", []uint64{9, 0}, "[new]"},
		{"a restore from before", []string{"a - x", "b - x", "c - X"}, "c - X", "a - x", nil, "[undone undone]"},
		{"a restore from in between", []string{"a - x", "b - x", "b - X"}, "b - X", "b - x", nil, "[new undone]"},
	} {
		f := newFixture(test.versions...)
		undo := f.addStep(test.current, test.undone)
		undo.isUndo, undo.Ref.ID = true, 10
		for _, id := range test.reverts {
			undo.Reverts = append(undo.Reverts, store.Ref{ID: id})
		}
		a, err := f.attribute(len(test.versions) - 1)
		if err != nil {
			t.Fatal(err)
		}
		var states []types.ReviewState
		for _, h := range a.hunks {
			states = append(states, getState(h.lines))
		}
		if actual := fmt.Sprint(states); actual != test.expected {
			t.Errorf("%s: actual %s, expected %s", test.name, actual, test.expected)
		}
	}
}
