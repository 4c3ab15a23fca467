package renames

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

var root, _ = filepath.Abs(string(filepath.Separator) + "p")

func toPath(name string) string { return filepath.Join(root, name) }

func TestMapMove(t *testing.T) {
	for _, test := range []struct{ paths, from, to, expected string }{
		{"a", "a", "b", "b=a"},
		{"d/x d/e/y dd", "d", "n/m", "dd=dd n/m/e/y=d/e/y n/m/x=d/x"},
		{"d/x e/x e/y", "d", "e", "e/x=d/x e/y=e/y"},
		{"d d/x", "d", "e", "e=d e/x=d/x"},
		{"a", "missing", "a", "a=a"},
	} {
		var m Map[string]
		for name := range strings.FieldsSeq(test.paths) {
			m.Set(toPath(name), name)
		}
		m.Move(toPath(test.from), toPath(test.to))
		var items []string
		for path, value := range m.Under(root) {
			items = append(items, fsops.Relative(path, root)+"="+value)
		}
		if actual := strings.Join(items, " "); actual != test.expected {
			t.Errorf("%q after moving %s to %s: actual %q, expected %q", test.paths, test.from, test.to, actual, test.expected)
		}
	}
}

func TestMapCovers(t *testing.T) {
	var m Map[bool]
	m.Set(toPath("d/e"), true)
	m.Set(toPath("f"), true)
	m.Set(toPath("f/g"), true)
	m.Delete(toPath("f"))
	for name, expected := range map[string]bool{"d": false, "d/e": true, "d/e/x": true, "d/ex": false, "f": false, "f/g": true} {
		if actual := m.Covers(toPath(name)); actual != expected {
			t.Errorf("Covers(%s): actual %v, expected %v", name, actual, expected)
		}
	}
}

// stepSource has one entry for each step. Like the store's index, it may return entries that do not match a term.
type stepSource []store.Step

func (s stepSource) Previous(before uint64, _ ...store.Term) uint64 {
	return min(before-1, uint64(len(s)))
}
func (s stepSource) Entry(id uint64) *store.Entry { return &store.Entry{ID: id, Steps: s[id-1 : id]} }

func TestIndexFollow(t *testing.T) {
	file := fsops.State{Kind: fsops.File}
	move := func(from, to string) store.Step {
		return store.Step{From: toPath(from), Path: toPath(to), Before: file, After: file}
	}
	source := stepSource{move("d/a", "d/b"), move("d", "e"), move("x", "d"), {Path: toPath("e/b"), Before: file}}
	for _, test := range []struct {
		name             string
		sinceID, ignored uint64
		expected         []string
	}{
		{"d/a", 0, 0, []string{"1 d/b", "2 e/b", "4 e/b"}},
		{"d/a", 1, 0, []string{"2 e/a"}},
		{"d/a", 0, 2, []string{"1 d/b"}},
		{"d/a", 2, 0, nil},
		{"x/y", 0, 0, []string{"3 d/y"}},
	} {
		index := NewIndex(source)
		index.Ignore(store.Ref{ID: test.ignored})
		var actual []string
		for removal, path := range index.Follow(toPath(test.name), store.Ref{ID: test.sinceID}) {
			actual = append(actual, fmt.Sprint(removal.Ref.ID, " ", fsops.Relative(path, root)))
		}
		if !slices.Equal(actual, test.expected) {
			t.Errorf("%+v: actual %q", test, actual)
		}
	}
}
