package reviewed

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"undofs/internal/diff"
	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

// revertParts returns the last version of f after an undo of parts.
func (f *fixture) revertParts(t *testing.T, parts []Part) string {
	content := f.contents[f.steps[len(f.steps)-1].After.Content.Hash]
	for _, part := range slices.Backward(parts) {
		last, before := part.Steps.Last(), part.Before
		if before == nil {
			before = f.contents[last.Before.Content.Hash]
		}
		merged := diff.Merge(f.contents[last.After.Content.Hash], content, before)
		if conflicts := merged.Conflicts(); len(conflicts) > 0 {
			t.Errorf("step %d has the conflicts %+v", last.Ref.ID, conflicts)
		}
		content = merged.Bytes()
	}
	return toWords(content)
}

func TestUnkeptWork(t *testing.T) {
	for _, test := range []struct {
		name      string
		versions  []string
		keptStep  int
		expected  string
		isBlocked bool
	}{
		{"on top of kept work", []string{"a -", "b -", "c -"}, 1, "b -", false},
		{"beneath kept work", []string{"a - x", "b - X", "c - X"}, 2, "c - x", true},
		{"next to kept work", []string{"a b", "A b", "A B"}, 2, "a B", false},
		{"around kept work", []string{"- -", "- a b -", "- a kept b -"}, 2, "- a kept b -", true},
	} {
		f := newFixture(test.versions...)
		f.steps[test.keptStep-1].decision.All = true
		a, err := f.attribute(len(f.steps))
		treetest.Must(t, err)
		parts, isBlocked, err := a.buildUnkeptParts()
		treetest.Must(t, err)
		if actual := f.revertParts(t, parts); actual != test.expected || isBlocked != test.isBlocked {
			t.Errorf("%s: actual %q (blocked: %t), expected %q (%t)", test.name, actual, isBlocked, test.expected, test.isBlocked)
		}
	}
}

// generateVersions edits a text in which about half of the lines are repeated, as braces and blank lines are in code.
func generateVersions(random *rand.Rand) (versions []string) {
	generateWords := func(count int) (words []string) {
		for range count {
			words = append(words, []string{"{", "}", fmt.Sprint(random.IntN(1000)), fmt.Sprint(random.IntN(1000))}[random.IntN(4)])
		}
		return words
	}
	words := generateWords(40)
	for range 5 {
		versions = append(versions, strings.Join(words, " "))
		for range 1 + random.IntN(2) {
			start := random.IntN(len(words) - 4)
			words = slices.Replace(words, start, start+random.IntN(4), generateWords(random.IntN(5))...)
		}
	}
	return versions
}

func TestAHunkIsUndoneAndKeptAlone(t *testing.T) {
	for seed := range uint64(300) {
		versions := generateVersions(rand.New(rand.NewPCG(seed, 0)))
		f := newFixture(versions...)
		a, err := f.attribute(len(f.steps))
		treetest.Must(t, err)
		for _, selected := range a.hunks {
			parts, err := a.buildHunkParts(func(h *hunk) bool { return h == selected })
			treetest.Must(t, err)
			expected := toWords(revertRanges(a.patches[0].compared, map[diff.Edit]bool{selected.Edit: true}))
			if actual := f.revertParts(t, parts); actual != expected {
				t.Errorf("seed %d, undo of %+v: actual %q, expected %q", seed, selected.Edit, actual, expected)
			}
			a.setHunksKept([]*hunk{selected}, true)
			for _, h := range a.hunks {
				if isKept := getState(h.lines) == types.StateKept; isKept != (h == selected) {
					t.Errorf("seed %d, after keeping %+v: %+v is %s", seed, selected.Edit, h.Edit, getState(h.lines))
				}
			}
			a.setKept(false)
		}
	}
}
