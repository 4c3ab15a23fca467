package configfile

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"undofs/internal/testing/treetest"
)

func mustEdit(t treetest.T, name, text string, fn func(*Document)) string {
	t.Helper()
	edited, err := Edit(name, []byte(text), fn)
	treetest.Must(t, err)
	return string(edited)
}

func TestJSONKeepsItsLayout(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"no file":         {"", "{\n  \"x\": {\n    \"y\": [\"a\", \"b\"]\n  }\n}\n"},
		"four spaces":     {"{\n    \"a\": 1\n}\n", "{\n    \"a\": 1,\n    \"x\": {\n        \"y\": [\"a\", \"b\"]\n    }\n}\n"},
		"one line":        {`{"a":1}`, `{"a":1, "x": {"y": ["a", "b"]}}`},
		"a last comment":  {"{\n\t\"a\": 1 // one\n}\n// end", "{\n\t\"a\": 1, // one\n\t\"x\": {\n\t\t\"y\": [\"a\", \"b\"]\n\t}\n}\n// end"},
		"only a comment":  {"{\n  // none\n}\n", "{\n  // none\n  \"x\": {\n    \"y\": [\"a\", \"b\"]\n  }\n}\n"},
		"from Notepad":    {"\uFEFF{\r\n \"a\": 1,\r\n}", "\uFEFF{\r\n \"a\": 1,\r\n \"x\": {\r\n  \"y\": [\"a\", \"b\"]\r\n },\r\n}"},
		"one line inside": {"{\n  \"x\": {\"z\": 2}\n}", "{\n  \"x\": {\"z\": 2, \"y\": [\"a\", \"b\"]}\n}"},
		"a key twice":     {`{"x": 1, "x": {"z": 2}}`, `{"x": 1, "x": {"z": 2, "y": ["a", "b"]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{c.before, c.after} {
				added := mustEdit(t, "a.json", text, func(doc *Document) { doc.Set([]string{"a", "b"}, "x", "y") })
				if diff := cmp.Diff(c.after, added); diff != "" {
					t.Fatal(diff)
				}
			}
			removed := mustEdit(t, "a.json", c.after, func(doc *Document) { doc.Remove("x", "y") })
			if diff := cmp.Diff(c.before, removed); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestJSONErrorsNameTheirLine(t *testing.T) {
	for text, expected := range map[string]string{
		"{\n\n  \"a\" 1\n}":       "line 3",
		"\n[]":                    "line 2: the file should be an object",
		"{\n  \"x\": \"text\"\n}": "line 2: x should be an object",
		"\xff\xfe{\x00}\x00":      "not saved as UTF-8",
	} {
		_, err := Edit("a.json", []byte(text), func(doc *Document) { doc.Set(1, "x", "y") })
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got error %v, expected one containing %q", text, err, expected)
		}
	}
}

// Whatever lies between the items, an edit leaves valid JSON with every comment and every other value.
func TestJSONEditsKeepTheRest(t *testing.T) {
	gap := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{" ", "\n", "\n  ", "// C\n", "/* C */", "/* \n C */"}), 0, 3),
		func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		keys := []string{"a", "b", "c"}[:rapid.IntRange(2, 3).Draw(t, "count")]
		text := "{"
		for i, key := range keys {
			text += gap.Draw(t, "before") + `"` + key + `": 1`
			if i < len(keys)-1 || rapid.Bool().Draw(t, "trailing comma") {
				text += ","
			}
		}
		text += gap.Draw(t, "closing") + "}"
		edited := text
		check := func(fn func(*Document), expected ...string) {
			var actual []string
			edited = mustEdit(t, "a.json", edited, func(doc *Document) {
				fn(doc)
				actual = slices.Sorted(maps.Keys(doc.Get().(map[string]any)))
			})
			if strings.Count(edited, "C") != strings.Count(text, "C") || !cmp.Equal(actual, expected) {
				t.Fatalf("%q became %q, expected its comments and the keys %q", text, edited, expected)
			}
		}
		check(func(doc *Document) { doc.Append(struct{ N int }{1}, "x") }, append(keys, "x")...)
		check(func(doc *Document) { doc.Remove("x", "0") }, keys...)
		index := rapid.IntRange(0, len(keys)-1).Draw(t, "removed")
		check(func(doc *Document) { doc.Remove(keys[index]) }, slices.Concat(keys[:index], keys[index+1:])...)
	})
}
