package restore_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestRestore(t *testing.T) {
	const directory, writeLargeFile = treetest.Directory, "printf 0123456789a > "
	type tree = treetest.Tree
	for name, test := range map[string]struct {
		past, change    string // scripts that run before and after the revision
		path, into      string
		isDryRun        bool
		expected        tree
		expectedSkipped []string
		expectedError   string
	}{
		"an edited file":       {past: "printf 1 > a; printf 1 > b", change: "printf 2 | tee a b", path: "a", expected: tree{"a": "1", "b": "2"}},
		"newer entries":        {past: "printf 1 > a", change: "mkdir d; touch b d/c", expected: tree{"a": "1"}},
		"a missing ancestor":   {past: "mkdir d; printf 1 > d/a", change: "rm -r d", path: "d/a", expected: tree{"d": directory, "d/a": "1"}},
		"now a directory":      {past: "printf 1 > a", change: "rm a; mkdir a; touch a/b", expected: tree{"a": "1"}},
		"now a file":           {past: "mkdir d; printf 1 > d/a", change: "rm -r d; touch d", expected: tree{"d": directory, "d/a": "1"}},
		"a dry run":            {past: "printf 1 > a", change: "printf 2 > a", isDryRun: true, expected: tree{"a": "2"}},
		"a copy of a file":     {past: "printf 1 > a", change: "printf 2 > a", path: "a", into: "d", expected: tree{"a": "2", "d": directory, "d/a": "1"}},
		"a copy in its source": {past: "printf 1 > a", change: "rm a; mkdir d", into: "d", expected: tree{"d": directory, "d/a": "1"}},
		"unsaved then": {
			past: writeLargeFile + "a; printf 1 > b", change: "rm a b", expected: tree{"b": "1"}, expectedSkipped: []string{"a"},
		},
		"unsaved now": {
			change: "mkdir d; touch d/b; " + writeLargeFile + "d/a", expected: tree{"d": directory, "d/a": "0123456789a"},
			expectedSkipped: []string{"d/a"},
		},
		"a copy over a file": {past: "printf 1 > a", change: "printf 2 > a", path: "a", into: ".", expected: tree{"a": "2"}, expectedError: "already exists"},
		"an unsaved entry in the way": {
			past: "printf 1 > a", change: "rm a; mkdir a; " + writeLargeFile + "a/b",
			expected: tree{"a": directory, "a/b": "0123456789a"}, expectedError: "unsaved entries",
		},
	} {
		t.Run(name, func(t *testing.T) {
			gittest.Home(t)
			root := fsops.Canonical(t.TempDir())
			j, err := journal.Open(t.TempDir(), journal.Options{CapturedFile: 10})
			treetest.Must(t, err)
			defer j.Close()
			request := types.Restore{Path: filepath.Join(root, test.path), DryRun: test.isDryRun}
			if test.into != "" {
				request.Into = filepath.Join(root, test.into)
			}
			request.Boundary, err = j.Boundary(fsops.Rules{Everywhere: true})
			treetest.Must(t, err)
			gittest.Sh(t, root, test.past)
			_, err = j.Scan(t.Context(), root)
			treetest.Must(t, err)
			request.At, err = j.FindRevisionAt(t.Context(), time.Now())
			treetest.Must(t, err)
			gittest.Sh(t, root, test.change)

			restored, err := j.Restore(t.Context(), types.Origin{Session: "person"}, request)
			if (err != nil) != (test.expectedError != "") || !strings.Contains(fmt.Sprint(err), test.expectedError) {
				t.Fatalf("error = %v, expected %q", err, test.expectedError)
			}
			treetest.Equal(t, test.expected, treetest.Read(t, root))
			var skipped []string
			if err == nil {
				for _, unsaved := range restored.Skipped {
					skipped = append(skipped, fsops.Relative(unsaved.Path, root))
				}
			}
			if !slices.Equal(skipped, test.expectedSkipped) {
				t.Errorf("Skipped = %q, expected %q", skipped, test.expectedSkipped)
			}
		})
	}
}
