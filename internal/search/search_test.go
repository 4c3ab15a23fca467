package search

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"undofs/fsops"
	"undofs/internal/grep"
	"undofs/internal/testing/treetest"
)

// searchContent returns the lines around "needle" in a file, as grep prints them.
func searchContent(t *testing.T, content string) (lines string) {
	t.Helper()
	pattern, err := grep.Compile("needle", true, false)
	treetest.Must(t, err)
	root := fsops.Canonical(t.TempDir())
	treetest.Write(t, root, treetest.Tree{"a": content})
	path := filepath.Join(root, "a")
	hits, err := Search{Pattern: pattern, Context: 1, Limit: 100, Width: 6}.Run(t.Context(), []string{path})
	treetest.Must(t, err)
	for _, file := range hits {
		treetest.Must(t, file.Err)
		for _, line := range file.Lines {
			lines += fmt.Sprintf("%d%s%s ", line.Number, map[bool]string{true: ":", false: "-"}[line.Match], line.Text)
		}
	}
	return lines
}

func TestSearchAcrossBlockBoundaries(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		filler := "1234567"[:8-len(ending)] + ending
		matchWithContext := strings.ReplaceAll("before\nneedle\nafter\n", "\n", ending)
		for shift := 0; shift <= len(matchWithContext)+1; shift++ {
			n := blockSize/len(filler) - 4
			content := strings.Repeat("x", 32-shift) + strings.Repeat(filler, n) + matchWithContext + filler
			if got, expected := searchContent(t, content), fmt.Sprintf("%d-before %d:needle %d-after ", n+1, n+2, n+3); got != expected {
				t.Errorf("%q, %d bytes before the boundary: %q, expected %q", ending, shift, got, expected)
			}
		}
	}
}

func TestSearchKindsOfFile(t *testing.T) {
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		treetest.Must(t, err)
		return encoded
	}
	for name, c := range map[string]struct{ content, expected string }{
		"empty":        {"", ""},
		"binary":       {"\x00needle\n", ""},
		"stray NUL":    {"a\x00\nneedle\n", "1-a\x00 2:needle "},
		"no newline":   {"a\nneedle", "1-a 2:needle "},
		"long line":    {strings.Repeat("x", 3*blockSize) + "needle\nb\n", "1:xxxxxx 2-b "},
		"UTF-16LE":     {utf16(unicode.LittleEndian, "é\nneedle\n"), "1-é 2:needle "},
		"large UTF-16": {utf16(unicode.BigEndian, strings.Repeat("abc\n", blockSize/2)+"needle"), fmt.Sprintf("%d-abc %d:needle ", blockSize/2, blockSize/2+1)},
	} {
		if got := searchContent(t, c.content); got != c.expected {
			t.Errorf("%s: %q, expected %q", name, got, c.expected)
		}
	}
}
