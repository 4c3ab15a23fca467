package grep

import (
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"undofs/internal/text"
)

func formatLines(lines []Line) string {
	var shown []string
	for _, l := range lines {
		shown = append(shown, fmt.Sprintf("%d%s%s", l.Number, map[bool]string{true: ":", false: "-"}[l.Match], l.Text))
	}
	return strings.Join(shown, " ")
}

func TestSearch(t *testing.T) {
	for _, c := range []struct {
		pattern             string
		literal, ignoreCase bool
		data                string
		context, limit      int
		expected            string
	}{
		{"a.c", true, false, "abc\na.c", 0, 9, "2:a.c"},
		{"b$", false, false, "ab\r\nba\r\nb", 0, 9, "1:ab 3:b"},
		{"^a", false, false, text.BOM + "a\n", 0, 9, "1:a"},
		{"^$", false, false, "a\n\r\n", 0, 9, "2:"},
		{"", false, false, "", 0, 9, ""},
		{`a\sb`, false, false, "a\nb", 0, 9, ""},
		{"a\r", true, false, "a\r\na\rb", 0, 9, "2:a\rb"},
		{"ask", true, true, "ASK\naſ\u212a\nas", 0, 9, "1:ASK 2:aſ\u212a"},
		{"привет", false, true, "ПРИВЕТ\nпока", 0, 9, "1:ПРИВЕТ"},
		{"x", false, false, "a\nb\nx\nc\nx\nd\ne\nf\nx\n", 1, 9, "2-b 3:x 4-c 5:x 6-d 8-f 9:x"},
		{"x", false, false, "x\na\nx\nb", 5, 1, "1:x 2-a"},
		{"x", false, false, "a\nx\nb", math.MaxInt, math.MaxInt, "1-a 2:x 3-b"},
		{"x", false, false, "x", 1, 0, ""},
	} {
		p, err := Compile(c.pattern, c.literal, c.ignoreCase)
		if err != nil {
			t.Fatal(err)
		}
		if got := formatLines(p.Search([]byte(c.data), c.context, c.limit)); got != c.expected {
			t.Errorf("%q in %q: got %q, expected %q", c.pattern, c.data, got, c.expected)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for pattern, expected := range map[string]string{"f(": "`literal`", "(?=a)": "lookaround", `a\nb`: "one at a time", "\xff": "UTF-8"} {
		if _, err := Compile(pattern, false, true); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v", pattern, err)
		}
	}
}

var typicalPatterns = []string{`ReadDeadline`, `return nil`, `func \w+Handler\(`, `TODO|FIXME`, `^type .* struct`, `err(or)?s\.New`, `(?i)deadline`, `(?i)session`, `(?i)todo|fixme`}

func TestTypicalPatternsHaveAPrefilter(t *testing.T) {
	for _, pattern := range typicalPatterns {
		p, err := Compile(pattern, false, false)
		if err != nil {
			t.Fatal(err)
		}
		for offset := range p.prefilter.findCandidates([]byte("nothing of interest\n")) {
			t.Errorf("%s: the line at offset %d is a candidate for the literals %q", pattern, offset, p.prefilter.literals)
		}
	}
}

// assertAgreesWithRegexp compares a search with running the regexp on every line.
func assertAgreesWithRegexp(t *testing.T, pattern, data string, ignoreCase bool, context int) {
	t.Helper()
	p, err := Compile(pattern, false, ignoreCase)
	if err != nil {
		return
	}
	re := regexp.MustCompile(map[bool]string{true: "(?i)"}[ignoreCase] + pattern)
	var every, expected []Line
	for line := range strings.Lines(strings.TrimPrefix(data, text.BOM)) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\r\n"), "\n")
		every = append(every, Line{len(every) + 1, []byte(line), re.MatchString(line)})
	}
	for i, line := range every {
		for _, near := range every[max(0, i-context):min(len(every), i+context+1)] {
			if near.Match {
				expected = append(expected, line)
				break
			}
		}
	}
	if got := p.Search([]byte(data), context, math.MaxInt); formatLines(got) != formatLines(expected) {
		t.Fatalf("%q (ignoreCase %v) in %q:\n got %q\nexpected %q", pattern, ignoreCase, data, formatLines(got), formatLines(expected))
	}
}

func TestGeneratedPatternsAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(maxCount int, fragments ...string) (s string) {
		for range random.IntN(maxCount) {
			s += fragments[random.IntN(len(fragments))]
		}
		return s
	}
	for range 20_000 {
		pattern := join(7, "a", "b", "ab", "k", "S", "ſ", "р", "é", " ", "|", "(a|bk)", "(ab)", "(|b)", "?", "*", "+", "{2}", "{0,2}",
			"[ab]", "[^a]", "[kK]", ".", "^", "$", `\b`, `\r`, `\s`, `\x{FFFD}`, "(?i)", "(?-i)")
		data := join(60, "a", "b", "ab", "A", "B", "k", "K", "\u212a", "s", "ſ", "р", "Р", "Ѐ", "É", " ", "\n", "\n", "\r\n", "\r", "\xff")
		assertAgreesWithRegexp(t, pattern, data, random.IntN(2) == 0, random.IntN(3))
	}
}

func FuzzSearch(f *testing.F) {
	for _, pattern := range typicalPatterns {
		f.Add(pattern, "type T struct{} // TODO\r\nfunc aHandler() { errors.New(\"Deadline\") }\n\nreturn nil", false, uint8(1))
	}
	f.Add(strings.Repeat("ab", 100), strings.Repeat("ab", 99)+"\n"+strings.Repeat("AB", 100), true, uint8(0))
	f.Fuzz(func(t *testing.T, pattern, data string, ignoreCase bool, context uint8) {
		assertAgreesWithRegexp(t, pattern, data, ignoreCase, int(context%4))
	})
}

// BenchmarkSearch searches the source of Go's standard library, held in memory.
func BenchmarkSearch(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	var files [][]byte
	var size int64
	err = filepath.WalkDir(filepath.Join(strings.TrimSpace(string(root)), "src"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" {
			return err
		}
		data, err := os.ReadFile(path)
		files, size = append(files, data), size+int64(len(data))
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	for _, pattern := range typicalPatterns {
		b.Run(pattern, func(b *testing.B) {
			p, err := Compile(pattern, false, false)
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(size)
			for b.Loop() {
				for _, data := range files {
					p.Search(data, 0, math.MaxInt)
				}
			}
		})
	}
}
