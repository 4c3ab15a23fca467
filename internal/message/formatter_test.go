package message

import (
	"path/filepath"
	"strings"
	"testing"

	"undofs/journal/types"
)

func TestEachConflictReasonHasItsOwnHint(t *testing.T) {
	for name, c := range map[string]struct {
		conflict        types.Conflict
		expectedPhrases []string
		forbiddenPhrase string
	}{
		"a later change": {
			types.Conflict{Reason: types.ConflictSameLines, Cause: 7},
			[]string{"overwrite later work", "`undofs undo 7` first", "--lines", "--force"}, "git",
		},
		"a checkout": {
			types.Conflict{Reason: types.ConflictSameLines, HeadMoves: []string{"checkout: moving from a to b"}},
			[]string{"HEAD (checkout: moving from a to b)"}, "undofs undo",
		},
		"another branch": {
			types.Conflict{Reason: types.ConflictOtherBranch, Branch: "it's"},
			[]string{"git switch " + QuoteCommand("it's"), "--force"}, "later work",
		},
		"an open file": {types.Conflict{Reason: types.ConflictOpenForWriting}, []string{"stop the program"}, "force"},
	} {
		refusal := &types.ConflictError{Conflicts: []types.Conflict{c.conflict}}
		text := Formatter{}.FormatUndoError(refusal)
		for _, expected := range c.expectedPhrases {
			if !strings.Contains(text, expected) || strings.Contains(text, c.forbiddenPhrase) {
				t.Errorf("%s: expected %q and not %q in:\n%s", name, expected, c.forbiddenPhrase, text)
			}
		}
		if text := (Formatter{ForTools: true}).FormatUndoError(refusal); strings.Contains(text, "--") || strings.Contains(text, "undofs") {
			t.Errorf("%s: a tool's reply names a CLI command:\n%s", name, text)
		}
	}
}

func TestSuggestedCommandSelectsOnlySkippedPaths(t *testing.T) {
	tempDir := t.TempDir()
	dir := filepath.Join(tempDir, "project")
	for expected, paths := range map[string][]string{
		"undofs undo 3 --path 'a b'": {"project/a b"},
		"undofs undo 3 --path src":   {"project/src/a", "project/src/deep/b"},
		"undofs undo 3":              {"project/a", "project/src/b"},
		"undofs undo 3 --all":        {"project/a", "beside"},
	} {
		var list []types.Skipped
		for _, path := range paths {
			list = append(list, types.Skipped{Change: 3, Path: filepath.Join(tempDir, path), Reason: types.SkipUncertain})
		}
		if text := (Formatter{Dir: dir}).DescribeSkipped(list); !strings.HasSuffix(text, "To revert anyway: "+expected) {
			t.Errorf("%v: expected %q in:\n%s", paths, expected, text)
		}
	}
}
