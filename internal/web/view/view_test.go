package view

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"undofs/journal/types"
)

// formatSpans writes a line's spans with each class in brackets.
func formatSpans(spans []Span) string {
	var line strings.Builder
	for _, span := range spans {
		if span.Class == "" {
			line.WriteString(span.Text)
		} else {
			fmt.Fprintf(&line, "[%s: %s]", span.Class, span.Text)
		}
	}
	return line.String()
}

func TestTheLastNewLine(t *testing.T) {
	long := strings.Repeat("é ", 500)
	for name, c := range map[string]struct{ path, before, after, expected string }{
		"a word":             {"f", "size = 128\n", "size = 512\n", "size = [changed: 512]"},
		"two words":          {"f", "let it be a b here\n", "let it be c d here\n", "let it be [changed: c d] here"},
		"after an insertion": {"f", "size = 128\n", "// why\nsize = 512\n", "size = [changed: 512]"},
		"unrelated lines":    {"f", "alpha beta\n", "gamma delta\n", "gamma delta"},
		"CRLF":               {"f", "a = 1\r\n", "a = 2\r\n", "a = [changed: 2]"},
		"CR":                 {"f", "x\ra = 1\r", "x\ra = 2\r", "a = [changed: 2]"},
		"a changed ending":   {"f", "same\n\n", "same\n\r\n", `[changed escape: \r]`},
		"no final newline":   {"f", "a\n", "a", "a[aside: no final newline]"},
		"UTF-16":             {"f", "\xff\xfea\x00 \x001\x00\n\x00", "\xff\xfea\x00 \x002\x00\n\x00", "a [changed: 2]"},
		"not UTF-8":          {"f", "", "caf\xe9\u202e\n", `caf[escape: \xe9][escape: \u202e]`},
		"far into a line":    {"f", long + "old\n", long + "new\n", "[aside: 1,490 bytes omitted] é é é [changed: new]"},
		"syntax":             {"f.go", "/**/ return 1\n", "/**/ return 2\n", "[comment: /**/] [keyword: return] [number changed: 2]"},
	} {
		filePatch := types.FilePatch{Path: c.path, Old: []byte(c.before), New: []byte(c.after)}
		comparison, _ := ComparePatch(filePatch, Options{MaxLineBytes: 50})
		if actual := formatSpans(comparison.New.StyleLine(len(comparison.New.Lines) - 1)); actual != c.expected {
			t.Errorf("%s: actual %s, expected %s", name, actual, c.expected)
		}
	}
}

func TestStylingLosesNoText(t *testing.T) {
	fragments := rapid.SliceOf(rapid.SampledFrom([]string{"a", "if", " ", "é", "語", "1", "\"", "`", "/*", "*/", "//", "\\", "(", "\n"}))
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(fragments.Draw(t, "before"), "")+"\n", strings.Join(fragments.Draw(t, "after"), "")+"\n"
		comparison := Compare([]byte(before), []byte(after), Options{Name: "f.go", MaxLineBytes: 1000})
		joinSpans := func(side *Side) (text string) {
			for index := range side.Lines {
				for _, span := range side.StyleLine(index) {
					text += span.Text
				}
				text += "\n"
			}
			return text
		}
		if actualOld, actualNew := joinSpans(comparison.Old), joinSpans(comparison.New); actualOld != before || actualNew != after {
			t.Fatalf("actual %q and %q, expected %q and %q", actualOld, actualNew, before, after)
		}
	})
}
