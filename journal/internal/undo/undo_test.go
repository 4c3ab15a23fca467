package undo

import (
	"fmt"
	"strings"
	"testing"

	"undofs/journal/types"
)

func TestValidate(t *testing.T) {
	for _, test := range []struct {
		paths       []string
		first, last int
		expected    string
	}{
		{[]string{"/a"}, 2, 5, "<nil>"},
		{[]string{"/a"}, 3, 2, "<nil>"}, // the gap before line 3
		{[]string{"/a"}, 5, 2, "invalid line range 5-2: expected 1 <= first <= last"},
		{[]string{"/a"}, 0, 2, "invalid line range 0-2: expected 1 <= first <= last"},
		{nil, 1, 2, "line ranges need exactly one path, got 0"},
	} {
		request := Request{Paths: test.paths, Lines: []types.LineRange{{First: test.first, Last: test.last}}}
		if actual := fmt.Sprint(request.validate()); actual != test.expected {
			t.Errorf("lines %d-%d of %q: got %q, expected %q", test.first, test.last, test.paths, actual, test.expected)
		}
	}
}

func TestMergeIntoStagedVersion(t *testing.T) {
	toLines := func(letters string) []byte { return []byte(strings.Join(strings.Split(letters, ""), "\n") + "\n") }
	for _, test := range []struct{ name, head, staged, current, reverted, expected string }{
		{"staged edit", "abc", "aXc", "aXc", "abc", "abc"},
		{"staged deletion", "abc", "ac", "ac", "abc", "abc"},
		{"another staged edit stays", "abcde", "MbcXe", "MbcXe", "Mbcde", "Mbcde"},
		{"unstaged edit", "abcde", "Mbcde", "MbcXe", "Mbcde", "Mbcde"},
		{"restored work stays unstaged", "abcde", "Mbcde", "Mbcde", "MbcdW", "Mbcde"},
		{"restored work beside a staged line stays unstaged", "ab", "abM", "abM", "abMW", "abM"},
		{"earlier version is staged", "abc", "aXc", "aYc", "abc", "conflict"},
	} {
		merged, ok := mergeStaged(toLines(test.head), toLines(test.staged), toLines(test.current), toLines(test.reverted))
		actual := strings.ReplaceAll(string(merged), "\n", "")
		if !ok {
			actual = "conflict"
		}
		if actual != test.expected {
			t.Errorf("%s: got %q, expected %q", test.name, actual, test.expected)
		}
	}
}
