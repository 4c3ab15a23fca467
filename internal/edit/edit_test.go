package edit

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"undofs/internal/text"
)

const bom = text.BOM

func replaceOne(oldText, newText string) []Edit   { return []Edit{{OldText: oldText, NewText: newText}} }
func replaceEvery(oldText, newText string) []Edit { return []Edit{{oldText, newText, true}} }

type editCase struct {
	name, file string
	edits      []Edit
	expected   string
}

func checkEdits(t *testing.T, label string, cases []editCase) {
	t.Helper()
	for _, c := range cases {
		data := []byte(c.file)
		got, err := Apply(data, c.edits, label)
		if err != nil || string(got.Data) != c.expected || string(data) != c.file {
			t.Errorf("%s: got %q, %v; expected %q", c.name, got.Data, err, c.expected)
		}
		before, _, _ := text.Decode(data, label)
		after, _, _ := text.Decode(got.Data, label)
		if !bytes.Equal(got.Before, before) || !bytes.Equal(got.After, after) {
			t.Errorf("%s: views are %q and %q, expected %q and %q", c.name, got.Before, got.After, before, after)
		}
	}
}

func TestEditsAsInTheReference(t *testing.T) {
	checkEdits(t, "", []editCase{
		{"literal replacement", "v=X", replaceOne("X", "$$5 $& $1"), "v=$$5 $& $1"},
		{"in order", "a", append(replaceOne("a", "b c"), replaceOne("c", "d")...), "b d"},
		{"no edits", "a", nil, "a"},
		{"CRLF in the edit", "a\nb\n", replaceOne("a\r\nb", "x\r\ny"), "x\ny\n"},
		{"CRLF in the file", "a\r\nb\r\n", replaceOne("\nb\n", "\nx\ny\n"), "a\r\nx\r\ny\r\n"},
		{"line breaks alone", "a\r\n\r\nb\r\n", replaceOne("\n\n", "\n"), "a\r\nb\r\n"},
		{"exact before tolerant", "a \n a\n", replaceOne("a ", "b"), "b\n a\n"},
		{"each line keeps its indent", "  if {\n    a\n  }\n", replaceOne("if {\na\n}", "for {\nb\n}"), "  for {\n    b\n  }\n"},
		{"extra lines follow the last", "  a\n  b\n", replaceOne("a\nb", "a\nb\n  c\n\nd"), "  a\n  b\n    c\n\n  d\n"},
		{"dedent stops at the margin", " a\n", replaceOne("    a", "b"), "b\n"},
		{"spaces become tabs", "\ta\n", replaceOne("    a", "    a\n        b\nc"), "\ta\n\t\tb\nc\n"},
		{"tabs become spaces", "  a\n", replaceOne("\ta", "\ta\n\t\tb"), "  a\n    b\n"},
		{"wide spaces", "\u3000\u3000a\n", replaceOne(" a", "b"), "\u3000b\n"},
		{"final newline kept", "  a\nb\n", replaceOne("\ta\n", "\tx\n"), "  x\nb\n"},
		{"final newline taken", "  a\nb\n", replaceOne("\ta\n", "\tx"), "  xb\n"},
		{"final newline added", "  a\nb\n", replaceOne("\ta", "\tx\n"), "  x\n\nb\n"},
		{"lines removed", "  a\r\nb\r\n", replaceOne("\ta\n", ""), "b\r\n"},
	})
}

func TestBytesOutsideTheEditArePreserved(t *testing.T) {
	checkEdits(t, "", []editCase{
		{"mixed endings", "a\r\nb\r\nc\n", replaceOne("a\nb", "x\ny"), "x\r\ny\r\nc\n"},
		{"each ending in turn", "a\r\nb\nc\r\n", replaceOne("a\nb\nc\n", "x\ny\nz\n"), "x\r\ny\nz\r\n"},
		{"context keeps its endings", "a\r\nb\nc\r\n", replaceOne("a\nb\nc\n", "x\na\nb\nc\n"), "x\r\na\r\nb\nc\r\n"},
		{"ending of the line", "a\nb\r\nc\n", replaceOne("b", "x\ny"), "a\nx\r\ny\r\nc\n"},
		{"ending of the file", "a\r\nb", replaceOne("b", "x\ny"), "a\r\nx\r\ny"},
		{"lone CR", "a\rb\r\n", replaceOne("a\r", "x"), "xb\r\n"},
		{"invalid bytes", "n=1\ncaf\xe9\n", replaceOne("n=1", "n=2"), "n=2\ncaf\xe9\n"},
		{"BOM", bom + "one\n", replaceOne("one", "two"), bom + "two\n"},
		{"BOM and tolerance", bom + "  one\n", replaceOne("\tone", "\ttwo"), bom + "  two\n"},
		{"BOM in both texts", bom + "a\na\n", replaceOne(bom+"a", bom+"b"), bom + "b\na\n"},
		{"BOM in both, tolerant", bom + "  a\n", replaceOne(bom+"a", bom+"b"), bom + "  b\n"},
		{"BOM in oldText", bom + "a\n", replaceOne(bom+"a", "b"), bom + "b\n"},
		{"BOM in newText", bom + "a\n", replaceOne("a", bom+"b"), bom + "b\n"},
		{"BOM removed on purpose", bom + "a\n", replaceOne(bom+"a", "a"), "a\n"},
		{"UTF-16LE", "\xff\xfeh\x00i\x00\r\x00\n\x00", replaceOne("hi", "é\n"), "\xff\xfe\xe9\x00\r\x00\n\x00\r\x00\n\x00"},
		{"UTF-16BE, lone surrogate", "\xfe\xff\xd8\x00\x00a\x00b", replaceOne("b", "c"), "\xfe\xff\xd8\x00\x00a\x00c"},
	})
	checkEdits(t, "shift_jis", []editCase{
		{"new character", "\x93\xfa\nk=1\n", replaceOne("1", "語"), "\x93\xfa\nk=\x8c\xea\n"},
		{"second code of a character", "\x87\x90=1 \x87\x90=1", replaceEvery("≒=1", "≒=2"), "\x87\x90=2 \x87\x90=2"},
		{"trail byte is no backslash", "\x95\x5c\\", replaceOne(`\`, "/"), "\x95\x5c/"},
	})
	checkEdits(t, "iso-2022-jp", []editCase{{"inside an escape", "\x1b$BF|K\\8l\x1b(B", replaceOne("本", "a"), "\x1b$BF|\x1b(Ba\x1b$B8l\x1b(B"}})
	checkEdits(t, "latin1", []editCase{{"unassigned byte", "\x81 caf\xe9", replaceOne("é", "è"), "\x81 caf\xe8"}})
	checkEdits(t, "utf-8", []editCase{{"stray byte", "\xff a", replaceOne("a", "é"), "\xff é"}})
}

func TestReplaceAll(t *testing.T) {
	checkEdits(t, "", []editCase{
		{"no overlap", "aaaaa", replaceEvery("aa", "b"), "bba"},
		{"no rescan", "a a", replaceEvery("a", "aa"), "aa aa"},
		{"own endings", "a\r\na\n", replaceEvery("a", "x\ny"), "x\r\ny\r\nx\ny\n"},
		{"own indents", "  a\n    a\n", replaceEvery("a \n", "b\n"), "  b\n    b\n"},
		{"many", strings.Repeat("a,", 100_000), replaceEvery("a", "b\n"), strings.Repeat("b\n,", 100_000)},
	})
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		file     string
		edits    []Edit
		label    string
		expected string
	}{
		{"a", replaceOne("", "x"), "", "oldText is empty"},
		{"a", replaceEvery("", "x"), "", "`replaceAll`"},
		{"a\n", replaceOne(bom, "x"), "", "oldText is empty"},
		{"a\nb\na\n", replaceOne("a", "x"), "", "2 places (lines 1, 3). Add surrounding text to make it unique, or set `replaceAll`"},
		{"aaa", replaceOne("aa", "x"), "", "2 places (lines 1, 1)"},
		{" a\n a\n a\n", replaceOne("a\na", "x"), "", "whitespace is ignored (lines 1, 2)"},
		{strings.Repeat("a\n", 99), replaceOne("a", "x"), "", "more than 20 places"},
		{"a b", append(replaceOne("b", "a"), replaceOne("a", "c")...), "", "edit 2 of 2: oldText matches 2 places (lines 1, 1, after the earlier"},
		{"\xe9 1", replaceOne("1", "é"), "", "`encoding`"},
		{"caf\xe9", replaceOne("café", "x"), "", "`encoding`"},
		{"a\nb", replaceOne("b", "語"), "latin1", "no character '語' (U+8A9E)"},
		{"\x93 a", replaceOne(" ", ""), "shift_jis", "next to the edit"},
		{"a", replaceOne("a", "b"), "klingon", "unknown `encoding`"},
		{strings.Repeat("a", 1<<20), replaceEvery("a", strings.Repeat("b", 1<<20)), "", "256 MiB"},
		{"", replaceOne("a", "b"), "", "The file is empty."},
		{"abc\n", replaceOne("xyz", "b"), "", "No line of the file resembles oldText."},
		{" ab", replaceOne("\tab\n", "b"), "", `oldText line 2 ("") runs past the end of the file, which ends at line 1.`},
		{strings.Repeat("é", 600), replaceOne("ééx", "b"), "", "é [... truncated from 600 characters]"},
		{strings.Repeat("ab\n", 20_000), replaceOne(strings.Repeat("ab\n", 10_000)+"c", "b"), "", "oldText line 10001"},
		{strings.Repeat("\n", maxComparedLines+1), replaceOne("c", "b"), "", "too many lines to search"},
	} {
		if _, err := Apply([]byte(c.file), c.edits, c.label); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%.40q: got %.600v, expected %q", c.file, err, c.expected)
		}
	}
}

func TestNoMatchShowsTheClosestLines(t *testing.T) {
	_, err := Apply([]byte("1\n2\n3\nif a < b {\r\n\treturn  a\n}\n7\n8\n"), replaceOne("if a < b {\n\treturn a", ""), "")
	expected := `Could not find exact match for edit 1 of 1. oldText must match the file's text exactly; only line endings, and leading and trailing whitespace on whole lines, may differ. No edits were applied.

oldText:
if a < b {
	return a

Closest text in the file (lines 2-7 of 8):
2: 2
3: 3
4: if a < b {
5: 	return  a
6: }
7: 7

First difference, oldText line 2 against file line 5:
  oldText: "\treturn a"
  file:    "\treturn  a"

Retry with oldText copied exactly from the file, without the line-number prefixes.`
	if err == nil || err.Error() != expected {
		t.Errorf("got:\n%v", err)
	}
}

// FuzzApply compares exact edits with package strings, and checks that Before and After match the data.
func FuzzApply(f *testing.F) {
	f.Add("a\r\nb\nab\r\n", "b\n", "c\nd", true, uint8(0))
	f.Add(bom+"  a\n\tb\n", "a\nb\n", " c\n", false, uint8(0))
	f.Add("\xff\xfea\x00\n\x00", "a", "語", false, uint8(0))
	f.Add("\x93\xfa\x87\x90a", "a", "語", true, uint8(1))
	f.Fuzz(func(t *testing.T, file, oldText, newText string, replaceAll bool, encoding uint8) {
		if !utf8.ValidString(oldText) || !utf8.ValidString(newText) {
			t.Skip()
		}
		label := []string{"", "shift_jis", "iso-2022-jp", "big5"}[encoding%4]
		got, err := Apply([]byte(file), []Edit{{oldText, newText, replaceAll}}, label)
		if after, _, _ := text.Decode(got.Data, label); err == nil && !bytes.Equal(after, got.After) && !gainedBOM(file, got.Data) {
			t.Fatalf("the file reads as %q, but its view is %q", after, got.After)
		}
		content, old := normalizeCRLF(file), normalizeCRLF(oldText)
		_, notice, _ := text.Decode([]byte(file), label) // an ambiguous encoding refuses edits
		if label != "" || old == "" || !utf8.ValidString(file) || notice != "" || !strings.Contains(content, old) ||
			strings.ContainsAny(content+normalizeCRLF(newText), "\r"+bom) {
			return
		}
		if !replaceAll && strings.Index(content, old) != strings.LastIndex(content, old) {
			if err == nil {
				t.Fatal("an ambiguous edit was applied")
			}
		} else if expected := strings.ReplaceAll(content, old, normalizeCRLF(newText)); err != nil || normalizeCRLF(string(got.Data)) != expected {
			t.Fatalf("got %q, %v; expected %q", got.Data, err, expected)
		}
	})
}

func normalizeCRLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// gainedBOM reports whether an edit moved bytes that read as a byte order mark to the start.
func gainedBOM(before string, after []byte) bool {
	old, _ := text.Detect([]byte(before), "")
	updated, _ := text.Detect(after, "")
	return old != updated
}

func generateNumberedLines(size int, ending string) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, "\tvalue%d := compute(input, %d)%s", i, i*7, ending)
	}
	return b.String()
}

func BenchmarkApply(b *testing.B) {
	const mib = 1 << 20
	repeated := strings.Repeat(" same\n", 10*mib/6)
	for _, c := range []struct {
		name, file string
		edits      []Edit
		fails      bool
	}{
		{"exact/1MiB", generateNumberedLines(mib, "\n"), replaceOne("\tvalue12345 := compute(input, 86415)\n", "\tx\n"), false},
		{"exact/1MiB-CRLF", generateNumberedLines(mib, "\r\n"), replaceOne("\tvalue12345 := compute(input, 86415)\n", "\tx\n"), false},
		{"tolerant/10MiB", generateNumberedLines(10*mib, "\n"), replaceOne("  value12345 := compute(input, 86415)\n", "  x\n"), false},
		{"tolerant/10MiB-repeated", repeated + "end", replaceOne(strings.Repeat("same\n", 50_000)+"end", "x"), false},
		{"miss/10MiB", generateNumberedLines(10*mib, "\n"), replaceOne("value12345 = compute(input)", "x"), true},
		{"miss/10MiB-repeated", repeated, replaceOne(strings.Repeat(" same\n", 50_000)+"end", "x"), true},
		{"miss/10MiB-line", strings.Repeat("a", 10*mib), replaceOne(strings.Repeat("a", mib)+"b", "x"), true},
		{"all/100000", strings.Repeat("a word, ", 100_000), replaceEvery("word", "two\nlines"), false},
	} {
		b.Run(c.name, func(b *testing.B) {
			data := []byte(c.file)
			for b.Loop() {
				if _, err := Apply(data, c.edits, ""); (err != nil) != c.fails {
					b.Fatal(err)
				}
			}
		})
	}
}
