package txn

import (
	"path/filepath"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

var testRoot, _ = filepath.Abs("/root")

// parseSteps reads steps written as +created, -removed, ~replaced or from>to. A name that ends in / is a directory.
func parseSteps(text string) (steps []store.Step) {
	for field := range strings.FieldsSeq(text) {
		state := fsops.State{Kind: fsops.File}
		if strings.HasSuffix(field, "/") {
			state.Kind = fsops.Directory
		}
		step := store.Step{Path: filepath.Join(testRoot, field[1:]), Before: state, After: state}
		if from, to, isMove := strings.Cut(field, ">"); isMove {
			step.From, step.Path = filepath.Join(testRoot, from), filepath.Join(testRoot, to)
		} else if field[0] == '+' {
			step.Before = fsops.State{}
		} else if field[0] == '-' {
			step.After = fsops.State{}
		}
		steps = append(steps, step)
	}
	return steps
}

func formatBatches(batches [][]store.Step) string {
	var formatted []string
	for _, batch := range batches {
		var names []string
		for _, step := range batch {
			if step.Path != "" {
				names = append(names, fsops.Relative(step.Path, testRoot))
			}
		}
		formatted = append(formatted, strings.Join(names, " "))
	}
	return strings.Join(formatted, " | ")
}

func scheduleSteps(text string) (batches [][]store.Step) {
	for _, batch := range scheduleBatches(toActions(parseSteps(text))) {
		batches = append(batches, toSteps(batch))
	}
	return batches
}

func TestScheduleBatches(t *testing.T) {
	for steps, expected := range map[string]string{
		"+a ~b -c":           "a b c",
		"+d/ +d/a +d/b +e":   "d e | d/a d/b",
		"-d/a -d/":           "d/a | d",
		"a>b +a ~b":          "b | a b",
		"~d/a d/>e/ ~e/a +f": "d/a f | e | e/a",
	} {
		if actual := formatBatches(scheduleSteps(steps)); actual != expected {
			t.Errorf("%s: got %q, expected %q", steps, actual, expected)
		}
	}
}

func TestFindBaseDir(t *testing.T) {
	for _, test := range []struct{ steps, path, expected string }{
		{"~d/a", "d/a", "d"},
		{"+d/ +d/e/ +d/e/a", "d/e/a", "."},
		{"d/e/>f/ ~f/a", "d/e/a", "d"},
	} {
		actual := newBaseDirFinder(scheduleSteps(test.steps)).find(filepath.Join(testRoot, test.path))
		if expected := filepath.Join(testRoot, test.expected); actual != expected {
			t.Errorf("%s in %q: got %s, expected %s", test.path, test.steps, actual, expected)
		}
	}
}

func TestSplitPending(t *testing.T) {
	for _, test := range []struct{ steps, now, later string }{
		{"~here/a ~away/b", "here/a", "away/b"},
		{"~here/a here/a>away/a ~here/b", "here/b | ", "here/a | away/a"},
	} {
		now, later := splitPending(&store.Pending{Batches: scheduleSteps(test.steps)}, []string{filepath.Join(testRoot, "away")})
		if actualNow, actualLater := formatBatches(now.Batches), formatBatches(later.Batches); actualNow != test.now || actualLater != test.later {
			t.Errorf("%s: got %q and %q, expected %q and %q", test.steps, actualNow, actualLater, test.now, test.later)
		}
	}
}
