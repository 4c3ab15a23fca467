package diff

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// checkDiff fails unless both the edits and the hunks turn before into after.
func checkDiff(t *testing.T, before, after []byte) Diff {
	t.Helper()
	d := Lines(before, after)
	oldLines, newLines := splitTestLines(before), splitTestLines(after)

	var rebuilt [][]byte
	next := 0
	for i, e := range d.Edits() {
		rebuilt = append(rebuilt, oldLines[next:e.OldStart]...)
		if i > 0 && e.OldStart == next || e.NewStart != len(rebuilt) || e.OldStart == e.OldEnd && e.NewStart == e.NewEnd {
			t.Fatalf("edit %v is empty or out of order", e)
		}
		rebuilt, next = append(rebuilt, newLines[e.NewStart:e.NewEnd]...), e.OldEnd
	}
	if !slices.EqualFunc(append(rebuilt, oldLines[next:]...), newLines, bytes.Equal) {
		t.Fatal("the edits do not give the new content")
	}

	rebuilt, next = nil, 0
	for _, h := range d.Hunks(2) {
		start := h.OldStart - min(h.OldLines, 1)
		rebuilt, next = append(rebuilt, oldLines[next:start]...), start
		for _, line := range h.Lines {
			if line.Op != '+' {
				if !bytes.Equal(line.Text, oldLines[next]) {
					t.Fatalf("old line %d is %q, not %q", next, oldLines[next], line.Text)
				}
				next++
			}
			if line.Op != '-' {
				rebuilt = append(rebuilt, line.Text)
			}
		}
	}
	if !slices.EqualFunc(append(rebuilt, oldLines[next:]...), newLines, bytes.Equal) {
		t.Fatal("the hunks do not give the new content")
	}
	return d
}

func TestEdits(t *testing.T) {
	tests := []struct {
		name, before, after string
		expected            []Edit
	}{
		{"same", "a\nb", "a\nb", []Edit{}},
		{"created", "", "a\nb", []Edit{{0, 0, 0, 2}}},
		{"emptied", "a\n", "", []Edit{{0, 1, 0, 0}}},
		{"final newline", "a\nb", "a\nb\n", []Edit{{1, 2, 1, 2}}},
		{"carriage return", "a\r\nb\n", "a\nb\n", []Edit{{0, 1, 0, 1}}},
		{"invalid UTF-8", "\xff\nb\n\xfd\n", "\xfe\nb\n\xfc\n", []Edit{{0, 1, 0, 1}, {2, 3, 2, 3}}},
		{"a line gains a prefix", "a\nb\n", "a\nxb\n", []Edit{{1, 2, 1, 2}}},
		{"an added block stays whole", "a\nf{\n}\n", "A\nf{\n}\ng{\n}\n", []Edit{{0, 1, 0, 1}, {3, 3, 3, 5}}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if d := cmp.Diff(test.expected, checkDiff(t, []byte(test.before), []byte(test.after)).Edits()); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestSmallDiffsAreShortest(t *testing.T) {
	for seed := range 2000 {
		r := newRandom(seed)
		letter := func(int) string { return strconv.Itoa(r.IntN(2 + seed%7)) }
		before, after := generateLines(r.IntN(30), letter), generateLines(r.IntN(30), letter)
		newLines := splitTestLines(after)
		common := make([]int, len(newLines)+1)
		for old := range SplitLines(before) {
			above := slices.Clone(common)
			for j, line := range newLines {
				common[j+1] = max(common[j], above[j+1])
				if bytes.Equal(old, line) {
					common[j+1] = above[j] + 1
				}
			}
		}
		if added, _ := checkDiff(t, before, after).Stat(); added != len(newLines)-common[len(newLines)] {
			t.Fatalf("%q to %q adds %d lines, expected %d", before, after, added, len(newLines)-common[len(newLines)])
		}
	}
}

func TestScatteredEditsGiveASmallDiff(t *testing.T) {
	r := newRandom(1)
	source := buildMebibyte(t, "net/http")
	files := map[string][]byte{
		"source":         source,
		"source 8 times": bytes.Repeat(source[:1<<17], 8),
		"four values":    generateLines(30_000, func(int) string { return strconv.Itoa(r.IntN(4)) }),
	}
	for name, before := range files {
		const edits = 300
		added, removed := checkDiff(t, before, applyRandomEdits(newRandom(2), before, edits, 0, CountLines(before))).Stat()
		t.Log(name, added, removed)
		if added+removed > 5*edits {
			t.Errorf("%s: %d small edits became +%d -%d", name, edits, added, removed)
		}
	}
}

func TestOneLineMovedPastRepeats(t *testing.T) {
	repeats := strings.Repeat("a\nb\nc\n", 5000)
	if added, removed := checkDiff(t, []byte("x\n"+repeats), []byte(repeats+"x\n")).Stat(); added != 1 || removed != 1 {
		t.Errorf("+%d -%d, expected +1 -1", added, removed)
	}
}

func TestUnrelatedFiles(t *testing.T) {
	checkDiff(t, buildMebibyte(t, "net/http"), buildMebibyte(t, "go/types"))
}

func TestMoreDistinctLinesThanRunes(t *testing.T) {
	const count = 1_200_000
	middle := generateLines(count, strconv.Itoa)
	d := Lines(slices.Concat(toLines("a"), middle, toLines("b")), slices.Concat(toLines("b"), middle, toLines("a")))
	if d := cmp.Diff([]Edit{{0, 1, 0, 1}, {count + 1, count + 2, count + 1, count + 2}}, d.Edits()); d != "" {
		t.Error(d)
	}
}

func TestIsBinary(t *testing.T) {
	for offset, expected := range map[int]bool{0: true, 7999: true, 8000: false} {
		if actual := IsBinary(append(bytes.Repeat([]byte{0xff}, offset), 0)); actual != expected {
			t.Errorf("with a NUL at %d: %v, expected %v", offset, actual, expected)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("a\nb\nc", "a\r\nc\n")
	f.Add("\n\n\xff", "\n\xff\n\n")
	f.Add(strings.Repeat("abcab", 200), strings.Repeat("bacb", 200))
	f.Fuzz(func(t *testing.T, before, after string) {
		checkDiff(t, []byte(before), []byte(after))
		checkDiff(t, toLines(before), toLines(after))
		checkWords(t, before, after)
	})
}
