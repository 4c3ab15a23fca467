package configfile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTOMLKeepsItsLayout(t *testing.T) {
	for name, c := range map[string]struct{ before, after, removed string }{
		"no file":      {"", "[s.u]\nargs = ['a']\n", ""},
		"from Notepad": {"\uFEFF# c\r\nm = 1", "\uFEFF# c\r\nm = 1\r\n\r\n[s.u]\r\nargs = ['a']", "\uFEFF# c\r\nm = 1"},
		"the same":     {"[s.u]\nargs = [\"a\"]\n", "[s.u]\nargs = [\"a\"]\n", ""},
		"another value": {
			"m = 1\n\n[s.\"u\"] # c\n  args  = [\n'b',\n] # d\n[s.u.env]\nA = '1'\n\n# next\n[t]\n",
			"m = 1\n\n[s.\"u\"] # c\n  args  = ['a'] # d\n[s.u.env]\nA = '1'\n\n# next\n[t]\n",
			"m = 1\n\n# next\n[t]\n",
		},
		"a missing key": {"[s.u]\nc = 1\n\n[t]\n", "[s.u]\nc = 1\nargs = ['a']\n\n[t]\n", "\n[t]\n"},
		"dotted keys":   {"s.u.args = []\ns.v.c = 1\n", "s.u.args = ['a']\ns.v.c = 1\n", "s.v.c = 1\n"},
		"a header in a string": {
			"m = '''\n[s.u]\n'''\n", "m = '''\n[s.u]\n'''\n\n[s.u]\nargs = ['a']\n", "m = '''\n[s.u]\n'''\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			added := mustEdit(t, "a.toml", c.before, func(doc *Document) { doc.Set([]string{"a"}, "s", "u", "args") })
			if diff := cmp.Diff(c.after, added); diff != "" {
				t.Fatal(diff)
			}
			removed := mustEdit(t, "a.toml", added, func(doc *Document) { doc.Remove("s", "u") })
			if diff := cmp.Diff(c.removed, removed); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTOMLErrorsNameTheirLine(t *testing.T) {
	for text, expected := range map[string]string{
		"a = 1\nb = \n":              "line 2",
		"a = 1\n\na = 2\n":           "line 3",
		"a = 1\ns = { v = { c=1 } }": "line 2: s.u.args can be set only",
		"[s]\nu.command = 'x'\n":     "line 2: s.u.args can be set only",
	} {
		_, err := Edit("a.toml", []byte(text), func(doc *Document) { doc.Set(1, "s", "u", "args") })
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got error %v, expected one containing %q", text, err, expected)
		}
	}
}
