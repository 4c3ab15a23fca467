package message

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEscapes(t *testing.T) {
	for text, expected := range map[string]string{
		"plain é 日本\tx":     "plain é 日本\tx",
		"a\r\nb":            `a\r` + "\nb",
		"\x1b[2J\x7f\u009b": `\x1b[2J\x7f\u009b`,
		"\u202e\u200b":      `\u202e\u200b`,
		"\xff\ufffd":        `\xff` + "\ufffd",
		"👩\u200d💻":          "👩\u200d💻",
		"\U000e0041":        `\U000e0041`,
	} {
		if got := Escape(text); got != expected {
			t.Errorf("Escape(%q) = %q, expected %q", text, got, expected)
		}
		var joined strings.Builder
		for segment := range SplitEscapes(text) {
			joined.WriteString(segment)
		}
		if got := EscapeLine(text); joined.String() != got {
			t.Errorf("the spans of %q concatenate to %q, expected %q", text, joined.String(), got)
		}
	}
}

func TestEscapedJSONDecodesToTheSameValue(t *testing.T) {
	const text = "\x1b\x7f\u009b\u202e\U000e0041"
	encoded, _ := json.Marshal(text)
	escaped := EscapeJSON(string(encoded))
	var decoded string
	if err := json.Unmarshal([]byte(escaped), &decoded); err != nil || decoded != text || !isPlain(escaped) {
		t.Errorf("%s decodes to %q, %v", escaped, decoded, err)
	}
}

func TestQuotedCommandRoundTripsAfterEscaping(t *testing.T) {
	if got, expected := QuoteCommand("undofs", "a b", "x\n"), `undofs 'a b' $'\x78\x0a'`; got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
}

func TestTitleFitsItsColumns(t *testing.T) {
	for text, expected := range map[string]string{
		" fix\n\tit ":   "fix it",
		"12345678":      "12345678",
		"123456789":     "1234567…",
		"日本語の文章":        "日本語…",
		"e\u0301 \x1b[": "e\u0301 \\x1b[",
	} {
		if got := FormatTitle(text, 8); got != expected {
			t.Errorf("FormatTitle(%q) = %q, expected %q", text, got, expected)
		}
	}
}
