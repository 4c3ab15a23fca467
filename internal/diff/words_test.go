package diff

import (
	"strings"
	"testing"
)

// checkWords fails unless the spans add up to their lines and agree on what is
// unchanged. It returns the lines with their changed spans in brackets.
func checkWords(t *testing.T, before, after string) (marked [2]string) {
	t.Helper()
	oldLines, newLines := Words(before, after)
	var whole, kept, shown [2]strings.Builder
	for side, spans := range [][]Span{oldLines, newLines} {
		for _, span := range spans {
			whole[side].WriteString(span.Text)
			if span.Changed {
				shown[side].WriteString("[" + span.Text + "]")
			} else {
				shown[side].WriteString(span.Text)
				kept[side].WriteString(span.Text)
			}
		}
		marked[side] = shown[side].String()
	}
	if whole[0].String() != before || whole[1].String() != after || kept[0].String() != kept[1].String() {
		t.Fatalf("wrong spans: %q", marked)
	}
	return marked
}

func TestWords(t *testing.T) {
	unmark := strings.NewReplacer("[", "", "]", "")
	long := strings.Repeat("a,b;", 50_000)
	for _, expected := range [][2]string{
		{"", "[new]"},
		{"x := [old_name](1)", "x := [new_name](1[, 2])"},
		{"un [cafe\u0301] noir", "un [cafe] noir"},
		{"今日は[晴]です", "今日は[雨]です"},
		{"a [\xff] b", "a [\xfe] b"},
		{"[x] " + long + "[1]", "[y] " + long + "[2]"},
	} {
		if actual := checkWords(t, unmark.Replace(expected[0]), unmark.Replace(expected[1])); actual != expected {
			t.Errorf("actual %.80q, expected %.80q", actual, expected)
		}
	}
}
