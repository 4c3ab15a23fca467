package edit

import (
	"strings"
	"testing"
)

func TestOnlyTheEditedBytesChange(t *testing.T) {
	for _, c := range []struct{ file, old, replacement, label, expected string }{
		{"a\rb\rc\r", "a\nb", "a\nx\ny", "", "a\rx\ry\rc\r"},
		{"a\rb\rc\r", "a\rb", "a\rx", "", "a\rx\rc\r"},
		{"a\rb", "b", "b\nc", "", "a\rb\rc"},
		{"if {\r\tb\r}\r", "if {\n  b\n}", "if {\n  b\n  c\n}", "", "if {\r\tb\r\tc\r}\r"},
		{"a\rb\nc\n", "\r", "", "", "ab\nc\n"},
		{"a\r\r\nb\r\r\n", "a\r\r\nb", "x\r\r\ny", "", "x\r\r\ny\r\r\n"},
		{"a\nb\n", "a", "a\rx", "", "a\rx\nb\n"},
		{"  a\nb\n", "\ta", "\ta\rx", "", "  a\rx\nb\n"},
		// Older mailers shift with ESC $ @ and ESC ( J, which no encoder writes now.
		{"\x1b$@F|K\\\x1b(J \\1\n", "日", "x", "iso-2022-jp", "x\x1b$@K\\\x1b(J \\1\n"},
		{"\x1b$@F|K\\\x1b(J \\1\n", "本", "語", "iso-2022-jp", "\x1b$@F|\x1b$B8l\x1b(J \\1\n"},
		{"a\x1b$BF|\x1b(B", "日", "", "iso-2022-jp", "a"},
		{"\x1b$BF|K\\\x1b(B", "本", "語", "iso-2022-jp", "\x1b$BF|8l\x1b(B"},
		{"\x1b$(D\x30\x21\x1b(B k=1\n", "1", "2", "iso-2022-jp", "\x1b$(D\x30\x21\x1b(B k=2\n"},
	} {
		result, err := Apply([]byte(c.file), []Edit{{OldText: c.old, NewText: c.replacement}}, c.label)
		if err != nil || string(result.Data) != c.expected {
			t.Errorf("%q: got %q, %v", c, result.Data, err)
		}
	}
}

func TestAmbiguousFileRequiresAnEncoding(t *testing.T) {
	for _, file := range []string{"F\x00\n\x00", "\x1b$BF|\x1b(B\n"} {
		if _, err := Apply([]byte(file), []Edit{{OldText: "F", NewText: "GG"}}, ""); err == nil || !strings.Contains(err.Error(), "`encoding`") {
			t.Errorf("%q: got %v", file, err)
		}
	}
}
