package changes

import (
	"slices"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
)

func TestFindReturn(t *testing.T) {
	// Each step is two letters: the contents before and after it.
	for steps, expected := range map[string][]int{
		"ab bc cd":          {-1, -1, -1},
		"ab bc ca":          {-1, -1, 0},
		"ab bc cb ba":       {-1, -1, 1, 0},
		"ab ba ab bc":       {-1, 0, -1, -1},
		"ab bc ca ad de eb": {-1, -1, 0, -1, -1, -1}, // the step that replaced b was cancelled
		"ab cd da":          {-1, -1, -1},            // an unselected step wrote c
		"ab cd dc ba":       {-1, -1, 1, 0},
	} {
		var run Run
		var actual []int
		returns := newReturnIndex()
		for letters := range strings.FieldsSeq(steps) {
			step := &history.RecordedStep{Step: store.Step{
				Before: fsops.State{Kind: fsops.File, Content: fsops.ContentOf([]byte(letters[:1]))},
				After:  fsops.State{Kind: fsops.File, Content: fsops.ContentOf([]byte(letters[1:]))},
			}}
			index := returns.findReturn(run, step)
			actual, run = append(actual, index), append(run, step)
			if index >= 0 {
				run = run[:index]
			}
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("steps %q: indexes = %v, expected %v", steps, actual, expected)
		}
	}
}
