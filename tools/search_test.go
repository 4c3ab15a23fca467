package tools

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"undofs/internal/testing/gittest"
)

func TestSearchNamesTheFilesThatNeedAnEncoding(t *testing.T) {
	h := startServer(t, tree{
		"gbk": "id \xb6\xa9\n", "utf8": "id 订\n", "wide": "i\x00d\x00\xa2\x8b\n\x00", "marked": "\xff\xfe\xa2\x8b", "image": "\x89PNG\x00\x00\x00\x00\x00\x00\x00\x01",
	})
	for _, c := range []struct{ pattern, encoding, found, named string }{
		{"订", "", "marked:1:订\nutf8:1:id 订", "gbk\nwide"},
		{"订", "cp936", "gbk:1:id 订\nmarked:1:订\nutf8:1:id 订", "wide"},
		{"id", "utf-16le", "gbk:1:id \uFFFD\uFFFD\nutf8:1:id 订\nwide:1:id订", "gbk"},
		{"absent", "", noMatches, "wide"},
	} {
		reply := h.mustCall("search_content", args{"path": ".", "pattern": c.pattern, "encoding": c.encoding})
		_, named, _ := strings.Cut(reply.Structured.Notice, "utf-16le):\n")
		assertEqual(t, strings.ReplaceAll(reply.Text+" | "+named, h.root+string(filepath.Separator), ""), c.found+" | "+c.named)
	}
	h.expectError("search_content", args{"path": ".", "pattern": "x", "encoding": "klingon"}, "klingon")
}

func TestSearchPagesWithinTheBudget(t *testing.T) {
	const matches = 150
	files := tree{}
	for i := range matches {
		files[fmt.Sprint(i%7)] += fmt.Sprintf("before\nhit %d %s\nafter\n", i, strings.Repeat(`"`, 400))
	}
	h := startServer(t, files)
	found := map[string]int{}
	for skip := []string{"", "0"}; skip != nil; {
		reply := h.mustCall("search_content", args{"path": ".", "pattern": "hit", "context": 1, "skip": skip[1]})
		if size := len(reply.Raw); size >= 2*32_000 { // the text is sent twice
			t.Errorf("the reply has %d bytes, expected under 64,000", size)
		}
		for _, hit := range regexp.MustCompile(`hit \d+`).FindAllString(reply.Text, -1) {
			found[hit]++
			assertEqual(t, found[hit], 1)
		}
		skip = regexp.MustCompile(`set skip to (\d+)`).FindStringSubmatch(reply.Structured.Notice)
	}
	assertEqual(t, len(found), matches)
	assertEqual(t, strings.Count(h.callForText("search_content", args{"path": ".", "pattern": "hit", "limit": 1000}), ":hit"), matches)
}

func TestSearchIgnoresWhatGitIgnores(t *testing.T) {
	gittest.Home(t)
	h := startServer(t, tree{".gitignore": "out/\n", "out/tracked": "hit", "out/built": "hit", "scratch": "hit"})
	gittest.Sh(t, h.root, "git init -q; git add -f out/tracked; mkdir -p .git/info; echo scratch > .git/info/exclude")
	assertEqual(t, h.callForText("search_content", args{"path": ".", "pattern": "hit"}), "out/tracked:1:hit")
}

func TestReadSuggestsACorrection(t *testing.T) {
	h := startServer(t, tree{"app/[id]/a.test.js": "1\n2\n"})
	assertEqual(t, h.callForText("search_files", args{"path": ".", "pattern": "app/[id]/*.js"}), filepath.FromSlash("app/[id]/a.test.js"))
	assertContains(t, h.mustCall("search_files", args{"path": ".", "pattern": "*.test.js"}).Structured.Notice, "**/*.test.js")
	assertContains(t, h.mustCall("read_text_file", args{"path": "app/[id]/a.test.js", "start_line": 2}).Structured.Notice, `"start_line" (use offset)`)
	h.expectError("read_text_file", args{"file_path": "a"}, `"file_path" (use path)`)
}
