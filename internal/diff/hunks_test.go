package diff

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
)

// The expected texts are what the reference server prints.
func TestUnified(t *testing.T) {
	const (
		header = "Index: /p/f.txt\n" +
			"===================================================================\n" +
			"--- /p/f.txt\toriginal\n+++ /p/f.txt\tmodified\n"
		noNewline = "\n\\ No newline at end of file\n"
	)
	tests := []struct{ name, before, after, expected string }{
		{"same", "a\n", "a\n", ""},
		{"created", "", "a\n", "@@ -0,0 +1,1 @@\n+a\n"},
		{"emptied", "a\n", "", "@@ -1,1 +0,0 @@\n-a\n"},
		{"no final newline", "a", "b", "@@ -1,1 +1,1 @@\n-a" + noNewline + "+b" + noNewline},
		{"none in the context", "a\nb", "x\nb", "@@ -1,2 +1,2 @@\n-a\n+x\n b" + noNewline},
		{"CRLF", "a\r\nb\r\n", "a\nc\r\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"},
		{"a lone CR", "a\rb\r", "a\rc\r", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"},
		{"a repeat", "a\na\nb\n", "a\na\na\nb\n", "@@ -1,3 +1,4 @@\n a\n a\n+a\n b\n"},
		{
			"eight lines apart", string(toLines("a12345678b")), string(toLines("A12345678B")),
			"@@ -1,10 +1,10 @@\n-a\n+A\n 1\n 2\n 3\n 4\n 5\n 6\n 7\n 8\n-b\n+B\n",
		},
		{
			"nine lines apart", string(toLines("a123456789b")), string(toLines("A123456789B")),
			"@@ -1,5 +1,5 @@\n-a\n+A\n 1\n 2\n 3\n 4\n@@ -7,5 +7,5 @@\n 6\n 7\n 8\n 9\n-b\n+B\n",
		},
	}
	for _, test := range tests {
		if actual := Unified("/p/f.txt", []byte(test.before), []byte(test.after)); actual != header+test.expected {
			t.Errorf("%s: actual\n%s\nexpected\n%s", test.name, actual, header+test.expected)
		}
	}
}

func TestSharedEndsDoNotChangeTheDiff(t *testing.T) {
	before := generateLines(20_000, strconv.Itoa)
	for _, line := range []int{0, 700, 10_000, 19_999} {
		after := applyRandomEdits(newRandom(line), before, 3, line, line+1)
		whole := Lines(before, after)
		h := whole.Hunks(4)[0]
		header := fmt.Sprintf("@@ -%d,%d +%d,%d @@\n", h.OldStart, h.OldLines, h.NewStart, h.NewLines)
		if actual := Unified("f", before, after); !strings.Contains(actual, header) {
			t.Errorf("line %d: actual\n%s\nexpected the header %s", line, actual, header)
		}
		if actual, expected := fmt.Sprint(CountChanges(before, after)), fmt.Sprint(whole.Stat()); actual != expected {
			t.Errorf("line %d: actual counts %s, expected %s", line, actual, expected)
		}
	}
}

func FuzzUnifiedHidesCRLF(f *testing.F) {
	f.Add("a\r\nb\nb\r\nc", "a\nb\r\nc\r")
	f.Fuzz(func(t *testing.T, before, after string) {
		toLF := strings.NewReplacer("\r\n", "\n", "\r", "\n")
		same := toLF.Replace(before) == toLF.Replace(after)
		if actual := Unified("f", []byte(before), []byte(after)); strings.Contains(actual, "@@") == same {
			t.Errorf("wrong diff:\n%s", actual)
		}
	})
}

func TestHunksWithNoContextOrAll(t *testing.T) {
	d := Lines(toLines("abcd"), toLines("aXbd"))
	for context, expected := range map[int][4]int{0: {1, 0, 2, 1}, math.MaxInt: {1, 4, 1, 4}} {
		h := d.Hunks(context)[0]
		if actual := [4]int{h.OldStart, h.OldLines, h.NewStart, h.NewLines}; actual != expected {
			t.Errorf("context %d: the first hunk is %v, expected %v", context, actual, expected)
		}
	}
}
