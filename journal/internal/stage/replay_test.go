package stage

import (
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/reviewed"
)

// parseVersion returns a file with one line for each word, or none for "-".
func parseVersion(words string) version {
	if words == "-" {
		return version{}
	}
	return version{git.Plain, []byte(strings.ReplaceAll(words, " ", "\n") + "\n")}
}

func TestReplay(t *testing.T) {
	for _, test := range []struct {
		name, index, disk string
		steps             [][2]string
		expected          string
		conflict          string
		isPartlyGone      bool
	}{
		{name: "next to another edit", index: "a b c", steps: [][2]string{{"A b c", "A B c"}}, disk: "A B C", expected: "a B c"},
		{name: "staged already", index: "a B c", steps: [][2]string{{"a b c", "a B c"}}, disk: "a B C", expected: "a B c"},
		{name: "replaced later", index: "a b c", steps: [][2]string{{"a b c", "a B c"}}, disk: "a X c", expected: "a B c"},
		{name: "on an unstaged edit", index: "a b c", steps: [][2]string{{"a B c", "a X c"}}, disk: "a X c", conflict: reasonOverlap},
		{
			name: "committed halfway", index: "a 2 c", steps: [][2]string{{"a 0 c", "a 1 c"}, {"a 1 c", "a 2 c"}, {"a 2 c", "a 3 c"}},
			disk: "a 3 C", expected: "a 3 c",
		},
		{
			name: "reverted by hand", index: "a b c d", steps: [][2]string{{"a b c d", "a new b c D"}},
			disk: "a b c D", expected: "a b c D", isPartlyGone: true,
		},
		{
			name: "staged beside a later edit", index: "one two", steps: [][2]string{{"5 6", "one 6"}, {"one two", "one three"}},
			disk: "one three", expected: "one three",
		},
		{name: "created", index: "-", steps: [][2]string{{"-", "a b"}}, disk: "a b mine", expected: "a b"},
		{name: "created and committed", index: "a b mine", steps: [][2]string{{"-", "a b"}}, disk: "A b mine", expected: "a b mine"},
		{name: "deleted", index: "a", steps: [][2]string{{"a", "-"}}, disk: "-", expected: "-"},
		{name: "untracked", index: "-", steps: [][2]string{{"a", "b"}}, disk: "b", conflict: reasonUntracked},
		{name: "binary", index: "\x00 a", steps: [][2]string{{"\x00 b", "\x00 c"}}, disk: "\x00 c", conflict: reasonOverlap},
	} {
		contents := map[fsops.Hash][]byte{}
		toState := func(words string) fsops.State {
			v := parseVersion(words)
			if !v.exists() {
				return fsops.State{}
			}
			contents[fsops.ContentOf(v.content).Hash] = v.content
			return fsops.State{Kind: fsops.File, Content: fsops.ContentOf(v.content)}
		}
		r := replay{original: parseVersion(test.index), onDisk: parseVersion(test.disk)}
		r.read = func(content fsops.Content) ([]byte, error) { return contents[content.Hash], nil }
		for _, step := range test.steps {
			recorded := &history.RecordedStep{Before: toState(step[0]), After: toState(step[1])}
			r.parts = append(r.parts, reviewed.Part{Steps: changes.Run{recorded}})
		}
		if err := r.run(); err != nil || r.conflict != test.conflict {
			t.Errorf("%s: actual conflict %q and error %v, expected %q", test.name, r.conflict, err, test.conflict)
		} else if test.conflict == "" && (!r.result.equal(parseVersion(test.expected)) || r.isPartlyGone != test.isPartlyGone) {
			t.Errorf("%s: actual %q (gone: %t), expected %q (%t)", test.name, r.result.content, r.isPartlyGone, test.expected, test.isPartlyGone)
		}
	}
}
