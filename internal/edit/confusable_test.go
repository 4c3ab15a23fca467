package edit

import (
	"strings"
	"testing"
)

func TestConfusablesAreNamed(t *testing.T) {
	for _, c := range []struct{ file, old, expected string }{
		{"costs 5\u00a0kg a day\n", "5 kg a day", "file's lines have U+00A0 (a no-break space)"},
		{"5\u00a0kg or 6\u00a0kg\n", "5\u00a0kg or 6 kg", `"5\u00a0kg or 6\u00a0kg"`},
		{"le cafe\u0301 noir\n", "le café noir", "U+0301 (a combining mark)"},
		{"it\u2019s here\n", "it's here", "U+2019 (\u2019)"},
		{"a paragraph\n", "a p\u0430ragraph", "Only oldText has U+0430"},
		{"first line\nzero\u200bwidth\n", "line\nzerowidth", "U+200B (invisible)"},
		{"\u1112\u1161\u11ab\n", "한", "decomposed (NFD)"},
	} {
		_, err := Apply([]byte(c.file), []Edit{{OldText: c.old, NewText: "x"}}, "")
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%+q in %+q: got %v, expected %s", c.old, c.file, err, c.expected)
		}
	}
}
