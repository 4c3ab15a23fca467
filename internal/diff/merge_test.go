package diff

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var mergeCases = flag.Int("merge-cases", 200, "how many random merges to compare with git's")

// toLines makes a line of each character.
func toLines(letters string) []byte {
	return generateLines(len(letters), func(i int) string { return letters[i : i+1] })
}

func TestMerge(t *testing.T) {
	conflict := func(start int, base, ours, theirs string) []Part {
		return []Part{{Start: start, End: start + len(ours), Base: toLines(base), Ours: toLines(ours), Theirs: toLines(theirs), Conflict: true}}
	}
	tests := []struct {
		name, base, ours, theirs, expected string
		conflicts                          []Part
	}{
		{"a line apart", "abc", "Abc", "abC", "AbC", nil},
		{"insertion and deletion", "abcde", "aXbcde", "abce", "aXbce", nil},
		{"the same edit on both sides", "abcde", "aXcdE", "aXcde", "aXcdE", nil},
		{"between repeated lines", "a}b}c}", "A}b}c}", "a}B}c}", "A}B}c}", nil},
		{"neighbours", "abcd", "aBcd", "abCd", "aBCd", nil},
		{"neighbours on both sides", "abcde", "aBcDe", "abCde", "aBCDe", nil},
		{"insertions around an edit", "abc", "aXbYc", "aBc", "aXBYc", nil},
		{"insertions around a deletion", "abc", "aXbYc", "ac", "aXYc", nil},
		{"an edit beside an insertion", "ab", "aB", "aXb", "aXB", nil},
		{"neighbouring deletions", "abcd", "acd", "abd", "ad", nil},
		{"a function after the one that goes", "A}_B}", "A}_B}_C}", "A}", "A}_C}", nil},
		{"a function before the one that goes", "A}_B}", "A}_C}_B}", "A}", "A}_C}", nil},
		{"a function back beside one that went", "A}_C}", "A}", "A}_B}_C}", "A}_B}", nil},
		{"a line in the function that goes", "A}_B}", "A}_Bn}", "A}", "A}", conflict(1, "}_B}", "}_Bn}", "}")},
		{"a line under the heading that goes", "#a#b", "#na#b", "#b", "#b", conflict(0, "#a#", "#na#", "#")},
		{"an insertion between repeats", "xx", "xYx", "x", "x", conflict(0, "xx", "xYx", "x")},
		{"typed back, with an edit beside it", "abe", "abcdE", "abcde", "abcde", conflict(2, "e", "cdE", "cde")},
		{"the same line", "abcde", "12abXde", "abYdE", "12abYdE", conflict(4, "c", "X", "Y")},
		{"insertions at one place", "ab", "aXb", "aYb", "aYb", conflict(1, "", "X", "Y")},
		{"an edit inside a deletion", "abcde", "abXde", "ae", "ae", conflict(1, "bcd", "bXd", "")},
		{"which repeat went is unknown", "axxxb", "aXxxb", "axxb", "axxb", conflict(1, "xxx", "Xxx", "xx")},
		{"which block moved is unknown", "aBCdez", "adeBCz", "aBXCdez", "aBXCdez", conflict(1, "BCde", "deBC", "BXCde")},
		{"two conflicts", "abcde", "12b3dE", "4b5de", "4b5dE", slices.Concat(conflict(0, "a", "12", "4"), conflict(3, "c", "3", "5"))},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			merged := Merge(toLines(test.base), toLines(test.ours), toLines(test.theirs))
			if actual := merged.Bytes(); !bytes.Equal(actual, toLines(test.expected)) {
				t.Errorf("merged %q, expected the lines %s", actual, test.expected)
			}
			if d := cmp.Diff(test.conflicts, merged.Conflicts(), cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Part{}, "BaseStart", "BaseEnd")); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestMergeOfWhitespace(t *testing.T) {
	const conflict = "(conflict)"
	for _, test := range []struct{ name, base, ours, theirs, expected string }{
		{"every byte is kept", "a\r\n\xff\nc\n", "A\r\n\xff\nc\n", "a\r\n\xff\nc", "A\r\n\xff\nc"},
		{"CR line endings", "a\rb\rc\r", "A\rb\rc\r", "a\rb\rC\r", "A\rb\rC\r"},
		{"endings converted", "a\nbad\nc\n", "a\r\nbad\r\nC\r\n", "a\nb\n\nc\n", "a\r\nb\r\n\r\nC\r\n"},
		{"mixed endings unified", "a\r\nbad\nc\r\n", "a\r\nbad\r\nc\r\n", "a\r\nb\nc\r\n", "a\r\nb\r\nc\r\n"},
		{"CRLF lines appended to an LF file", "a\nbad\n", "a\nbad\n1\r\n2\r\n3\r\n", "a\nb\n", "a\nb\n1\r\n2\r\n3\r\n"},
		{"line appended", "a\nbad\n", "a\nbad\nc\n", "a\nb", "a\nb\nc\n"},
		{"final newline added", "a\nbad", "a\nbad\nc\n", "a\nb", "a\nb\nc\n"},
		{
			"two spaces to tabs", "f:\n  a\n  bad\nz\n", "f:\n\ta\n\tbad\nz\n",
			"f:\n  a\n  if:\n    b\ng:\n  c\nz\n", "f:\n\ta\n\tif:\n\t\tb\ng:\n\tc\nz\n",
		},
		{
			"four spaces to two, with block comments", "/*\n */\nf\n    /*\n     */\n    bad\n", "/*\n */\nf\n  /*\n   */\n  bad\n  new\n",
			"/*\n */\nf\n    /*\n     */\n    if\n        b\n", "/*\n */\nf\n  /*\n   */\n  if\n    b\n  new\n",
		},
		{
			"adjacent line indented", "f:\n  if:\n    log\n  trace\n", "f:\n  if:\n    log\n    trace\n",
			"f:\n  if:\n    log\n  trace\n  check\n", "f:\n  if:\n    log\n    trace\n  check\n",
		},
		{"only indented line moved into a block", "f:\n  a\ng\n", "f:\n  if:\n    a\ng\n", "f:\n  a\n  b\ng\n", "f:\n  if:\n    a\n  b\ng\n"},
		{"space added inside a string", "a\nx = 'a,b'\n", "a\nx = 'a, b'\n", "a\nx = 'a'\n", conflict},
		{"blank line among removed lines", "a\n1\n2\nb\n", "a\n1\n\n2\nb\n", "a\nb\n", conflict},
		{"line wrapped", "a\nf(1, 2)\nb\n", "a\nf(\n  1, 2\n)\nb\n", "a\nf()\nb\n", conflict},
		{"edited line moved into a block", "f:\n  a\n  bad\n", "f:\n  if:\n    a\n    bad\n", "f:\n  a\n  b\n", conflict},
		{"block around a deletion", "f:\n  a\n  c\n", "f:\n  if:\n    a\n    c\n", "f:\n  a\n  b\n  c\n", conflict},
		{"one function reindented", "f:\n  bad\ng:\n  c\n", "f:\n\tbad\ng:\n  c\n", "f:\n  b\ng:\n  c\n", conflict},
	} {
		merged := Merge([]byte(test.base), []byte(test.ours), []byte(test.theirs))
		actual := string(merged.Bytes())
		if len(merged.Conflicts()) > 0 {
			actual = conflict
		}
		if actual != test.expected {
			t.Errorf("%s: merged to %q, expected %q", test.name, actual, test.expected)
		}
	}
}

// The expected result is known by construction, although most lines repeat.
func TestCleanMergeMatchesKnownEdits(t *testing.T) {
	const cases = 20_000
	clean := 0
	for seed := range cases {
		r := newRandom(seed)
		letters := func(n int, from string) string {
			text := make([]byte, n)
			for i := range text {
				text[i] = from[r.IntN(len(from))]
			}
			return string(text)
		}
		// Both sides add lines that the base lacks, so that no other diff is as short.
		above, ourOld, between := letters(r.IntN(4), "ab}"), letters(r.IntN(3), "ab}"), letters(r.IntN(2), "ab}")
		theirOld, below := letters(r.IntN(3), "ab}"), letters(r.IntN(4), "ab}")
		ourNew, theirNew := letters(r.IntN(3), "XY"), letters(r.IntN(3), "VW")
		base := above + ourOld + between + theirOld + below
		ours := above + ourNew + between + theirOld + below
		theirs := above + ourOld + between + theirNew + below
		merged := Merge(toLines(base), toLines(ours), toLines(theirs))
		sameDeletion := ourNew == "" && theirNew == "" // indistinguishable from one deletion made by both sides
		if len(merged.Conflicts()) > 0 || sameDeletion {
			continue
		}
		clean++
		if expected := above + ourNew + between + theirNew + below; !bytes.Equal(merged.Bytes(), toLines(expected)) {
			t.Fatalf("%s, %s and %s merged to %q, expected %s", base, ours, theirs, merged.Bytes(), expected)
		}
	}
	if clean < cases/2 {
		t.Errorf("only %d of %d merges are clean", clean, cases)
	}
}

func gitMerge(t *testing.T, dir string, base, ours, theirs []byte) (merged []byte, clean bool) {
	for name, data := range map[string][]byte{"base": base, "ours": ours, "theirs": theirs} {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	merged, err := runGit(t, dir, "merge-file", "-p", "ours", "base", "theirs").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() < 128 {
		return nil, false
	}
	must(t, err)
	return merged, true
}

func TestMergeAgreesWithGit(t *testing.T) {
	sources := readGoSources(t, "net/http", "go/types", "encoding/json", "os")
	sources = slices.DeleteFunc(sources, func(s []byte) bool { return CountLines(s) < 100 || IsBinary(s) })
	dir := t.TempDir()
	var bothClean, onlyGit, onlyHere int
	for seed := range *mergeCases {
		r := newRandom(seed)
		base := sources[r.IntN(len(sources))]
		// A narrower range makes the edits of both sides overlap more often.
		width := min([]int{30, 100, 1 << 30}[seed%3], CountLines(base))
		from := r.IntN(CountLines(base) - width + 1)
		ours := applyRandomEdits(r, base, 1+r.IntN(3), from, from+width)
		theirs := applyRandomEdits(r, base, 1+r.IntN(3), from, from+width)

		merged := Merge(base, ours, theirs)
		actual, clean := merged.Bytes(), len(merged.Conflicts()) == 0
		expected, gitClean := gitMerge(t, dir, base, ours, theirs)
		switch {
		case clean && gitClean:
			bothClean++
			if !bytes.Equal(actual, expected) {
				t.Errorf("seed %d: the merge differs from git's:\n%s", seed,
					Unified("ours", base, ours)+Unified("theirs", base, theirs)+Unified("from git's", expected, actual))
			}
		case gitClean:
			onlyGit++
		case clean:
			onlyHere++
		}
	}
	t.Logf("of %d merges, %d are clean in both, %d only in git, %d only here", *mergeCases, bothClean, onlyGit, onlyHere)
	if onlyGit*10 > bothClean {
		t.Error("too many conflicts where git has none")
	}
}

func FuzzMerge(f *testing.F) {
	f.Add("abcde", "aXcde", "abcYe")
	f.Add("xxxx", "xxx", "xxyxx")
	f.Add("", "a", "b")
	f.Fuzz(func(t *testing.T, b, o, th string) {
		base, ours := []byte(b), []byte(o)
		for _, sides := range [][2][]byte{{base, ours}, {ours, base}, {ours, ours}} {
			merged := Merge(base, sides[0], sides[1])
			if !bytes.Equal(merged.Bytes(), ours) || len(merged.Conflicts()) > 0 {
				t.Fatalf("a single change merged to %q with the conflicts %v", merged.Bytes(), merged.Conflicts())
			}
		}
		ours = toLines(o)
		next := 0
		for _, part := range Merge(toLines(b), ours, toLines(th)).Parts {
			if part.Start < next || !bytes.Equal(slices.Concat(splitTestLines(ours)[part.Start:part.End]...), part.Ours) {
				t.Fatalf("%q is not at line %d", part.Ours, part.Start)
			}
			next = part.End
		}
	})
}
