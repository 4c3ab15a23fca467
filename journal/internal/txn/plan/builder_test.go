package plan

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/internal/config"
	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

// runScript plans the comma-separated operations of script, with names relative to root.
func runScript(b *Builder, root, script string) error {
	for line := range strings.SplitSeq(script, ", ") {
		fields := strings.Fields(line)
		path := filepath.Join(root, fields[1])
		n, err := b.Node(path)
		if err != nil {
			return err
		}
		switch fields[0] {
		case "write":
			err = b.Write(path, n, []byte(fields[2]))
		case "append":
			err = b.Splice(path, n, n.Body.Size, n.Body.Size, []byte(fields[2]))
		case "move":
			err = b.Move(path, n, filepath.Join(root, fields[2]))
		case "remove":
			err = b.Remove(path, n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func TestBuilder(t *testing.T) {
	root := fsops.Canonical(t.TempDir())
	treetest.Write(t, root, treetest.Tree{"a": "old", "dir/b": "old"})
	boundary, err := fsops.NewBoundary(fsops.Rules{Allowed: []string{root}})
	treetest.Must(t, err)
	// Each expected step has its path, and its size before and after.
	for script, expected := range map[string]string{
		"write a x, write a yy":             "a 3>2",
		"append a x, append a y":            "a 3>5",
		"write new/c x":                     "new 0>0, new/c 0>1",
		"remove dir":                        "dir/b 3>0, dir 0>0",
		"move dir moved, write moved/b x":   "moved 0>0, moved/b 3>1",
		"write a x, move a c, write a yy":   "a 3>1, c 0>0, a 0>2",
		"write a 12345678901234567890":      "error: more than the limit",
		"write a x, write ../outside-dir x": "error: Access denied",
	} {
		overlay := NewOverlay(types.Limits{SavedBytes: 16, WalkEntries: 10}, config.Globs{}, nil, Fallbacks{})
		change, err := overlay.Add(t.Context(), boundary, func(b *Builder) error { return runScript(b, root, script) })
		if message, isError := strings.CutPrefix(expected, "error: "); isError {
			if err == nil || !strings.Contains(err.Error(), message) || len(overlay.Actions()) > 0 {
				t.Errorf("%s: got %v with %d actions, expected %q with none", script, err, len(overlay.Actions()), message)
			}
			continue
		}
		var steps []string
		for _, step := range change.Steps {
			steps = append(steps, fmt.Sprintf("%s %d>%d", fsops.Relative(step.Path, root), step.Before.Content.Size, step.After.Content.Size))
		}
		if actual := strings.Join(steps, ", "); actual != expected || err != nil {
			t.Errorf("%s: got %q, %v; expected %q", script, actual, err, expected)
		}
	}
}

func TestBodySplice(t *testing.T) {
	for _, test := range []struct {
		start, end       int64
		middle, expected string
	}{{0, 0, "x", "xabcd"}, {1, 3, "xyz", "axyzd"}, {2, 4, "", "ab"}, {4, 4, "x", "abcdx"}} {
		body := MemoryBody([]byte("abcd")).splice(test.start, test.end, []byte(test.middle))
		for offset := range body.Size + 1 {
			reader, err := body.open(offset)
			treetest.Must(t, err)
			actual, err := io.ReadAll(reader)
			if err := errors.Join(err, reader.Close()); err != nil || string(actual) != test.expected[offset:] {
				t.Errorf("%+v from offset %d: got %q, %v", test, offset, actual, err)
			}
		}
	}
}
