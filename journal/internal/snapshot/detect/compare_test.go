package detect_test

import (
	"errors"
	"slices"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/snapshot/detect"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
)

// scanSteps scans root, and formats each step as +created, -deleted, ~replaced or from>to.
func scanSteps(t *testing.T, j *txn.Journal, root snapshot.Root) (steps []string) {
	prefixes := map[store.StepKind]string{store.Create: "+", store.Delete: "-", store.Replace: "~"}
	treetest.Must(t, detect.Run(t.Context(), j, detect.Request{
		Select: func(*store.Tx) (detect.Selection, error) { return detect.Selection{Roots: []snapshot.Root{root}}, nil },
		Record: func(tx *store.Tx, result *detect.Result) error {
			for _, step := range result.Steps {
				prefix := prefixes[step.Kind()]
				if step.IsMove() {
					prefix = fsops.Relative(step.From, root.Path) + ">"
				}
				steps = append(steps, prefix+fsops.Relative(step.Path, root.Path))
			}
			return errors.Join(result.SaveSnapshots(tx, 0), tx.Commit())
		},
	}))
	return steps
}

func TestStepsBetweenTwoScans(t *testing.T) {
	for _, test := range []struct {
		script   string
		expected []string
	}{
		{"true", nil},
		{"touch a", nil},
		{"cp -p a temp; mv temp a", nil},
		{"echo new > c", []string{"+c"}},
		{"echo changed > a", []string{"~a"}},
		{"rm a", []string{"-a"}},
		{"rm -r d", []string{"-d/b", "-d"}},
		{"mkdir e; echo new > e/c", []string{"+e", "+e/c"}},
		{"mv a c", []string{"a>c"}},
		{"mkdir e; mv a e/c", []string{"+e", "a>e/c"}},
		{"rm a; mkdir a", []string{"-a", "+a"}},
	} {
		t.Run(test.script, func(t *testing.T) {
			j, root := newJournal(t, treetest.Tree{"a": "1\n", "d/b": "2\n"})
			if steps := scanSteps(t, j, root); len(steps) > 0 {
				t.Fatalf("the first scan found %q, expected no steps", steps)
			}
			gittest.Sh(t, root.Path, test.script)
			if actual := scanSteps(t, j, root); !slices.Equal(actual, test.expected) {
				t.Errorf("actual %q, expected %q", actual, test.expected)
			}
		})
	}
}
