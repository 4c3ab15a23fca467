package bench

import (
	"strings"
	"testing"
	"time"
)

// BenchmarkSearch compares search_content with ripgrep, which must be installed.
func BenchmarkSearch(b *testing.B) {
	u := newSuite(b)
	tree := u.newWorkspace()
	tree.dir = tree.copyTree(u.tree)
	s := u.startServer(tree, u.binary)
	for _, row := range []struct {
		name, pattern       string
		literal, ignoreCase bool
	}{
		{"literal, rare", "ErrShortBuffer", true, false},
		{"literal, no hits", "nowhereToBeFound", true, false},
		{"expression, rare", `func \(\w+ \*Reader\) Read\w*\(`, false, false},
		{"expression, no hits", `nowhere\w+Found\d+`, false, false},
		{"alternatives, rare", `ErrShortBuffer|ErrNoProgress|ErrBadPattern`, false, false},
		{"expression without a word", `\b\d{4}-\d\d-\d\d [A-Z]{3}\b`, false, false},
		{"ignoring case, rare", "errshortbuffer", true, true},
		{"ignoring case, no hits", "nowheretobefound", true, true},
	} {
		speedup.run(b, row.name, 2, func() (first, second sampler) {
			call := args{"path": tree.dir, "pattern": row.pattern, "literal": row.literal, "ignoreCase": row.ignoreCase, "limit": 100_000}
			rg := []string{"rg", "--no-config", "--hidden", "--no-require-git", "--glob=!.git", "--line-number", "--regexp", row.pattern, tree.dir}
			if row.literal {
				rg = append(rg, "--fixed-strings")
			}
			if row.ignoreCase {
				rg = append(rg, "--ignore-case")
			}
			// Both must find as many lines. ripgrep's exit code is 1 for none.
			hits, code := strings.Count(s.call("search_content", call).text, tree.dir), 0
			if hits == 0 {
				code = 1
			}
			return func() time.Duration { return tree.runExpectingCode(code, "", rg...).expectCount(hits, tree.dir) },
				func() time.Duration { return s.call("search_content", call).expectCount(hits, tree.dir) }
		})
	}
}
