package tools

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestArgumentsAsModelsSendThem(t *testing.T) {
	h := startServer(t, tree{"a": "1\n2\n3\n"})
	assertEqual(t, h.callForText("read_text_file", args{"path": "a", "head": "2", "tail": nil, "extra": 1}), "1\n2")
	assertEqual(t, h.callForText("read_text_file", args{"path": "a", "offset": 2.0, "limit": " 1"}), "2")
	assertContains(t, h.callForText("edit_file", args{"path": "a", "edits": `[{"oldText":"1","newText":"x"}]`, "dryRun": "true"}), "+x")
	h.mustCall("write_file", args{"path": "b", "content": `{"a": "\n"}`})
	treetest.Equal(t, tree{"a": "1\n2\n3\n", "b": `{"a": "\n"}`}, h.readTree())

	h.expectError("edit_file", args{"path": "a", "edits": newEdits("1", "x"), "dry_run": true}, `no argument "dry_run"`)
	h.expectError("edit_file", args{"path": "a", "edits": newEdits("1", "x"), "dryRun": "yes"}, "boolean")
	h.expectError("edit_file", args{"path": "a", "edits": []args{{"oldText": "1"}}}, "edits[0].newText is required")
	h.expectError("write_file", args{"path": "a", "content": nil}, "content is required")
	h.expectError("write_file", args{"path": "a", "content": args{"a": 1}}, "string")
	h.expectError("read_text_file", args{"path": "a", "head": -1}, "at least 0")
	h.expectError("undo", args{"id": 0}, "at least 1")
	// A blank selector must not fall back to undoing the latest change.
	h.expectError("undo", args{"to": ""}, "to must not be empty")
	h.expectError("undo", args{"path": ""}, "path must not be empty")
}

func TestFilesAsPeopleSaveThemSurviveEditAndUndo(t *testing.T) {
	for name, c := range map[string]struct{ before, old, replacement, encoding, after string }{
		"replacement is literal": {"v=X", "X", "$$5 $& $1", "", "v=$$5 $& $1"},
		"mixed line endings":     {"a\r\nb\r\nc\n", "a\nb", "x\ny", "", "x\r\ny\r\nc\n"},
		"byte order mark":        {"\xef\xbb\xbfone\n", "one", "two", "", "\xef\xbb\xbftwo\n"},
		"stray Latin-1":          {"n=1\ncaf\xe9\n", "n=1", "n=2", "", "n=2\ncaf\xe9\n"},
		"UTF-16":                 {"\xff\xfeh\x00i\x00\r\x00\n\x00", "hi", "yo", "", "\xff\xfey\x00o\x00\r\x00\n\x00"},
		"Shift JIS":              {"\x93\xfa\nk=1\n", "1", "語", "shift_jis", "\x93\xfa\nk=\x8c\xea\n"},
		"other indentation":      {"if x {\n\treturn 1\n}\n", "if x {\n  return 1\n}", "if x {\n  return 2\n}", "", "if x {\n\treturn 2\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			h := startServer(t, tree{"a": c.before})
			h.mustCall("edit_file", args{"path": "a", "edits": newEdits(c.old, c.replacement), "encoding": c.encoding})
			assertEqual(t, h.readTree()["a"], c.after)
			h.mustCall("undo", args{})
			assertEqual(t, h.readTree()["a"], c.before)
		})
	}
}

func TestANameThatIsNotUTF8CanBeUsedAsListed(t *testing.T) {
	h := startServer(t, nil)
	if err := os.WriteFile(h.root+"/caf\xe9", []byte("1"), 0o644); err != nil || runtime.GOOS == "windows" {
		t.Skip("this disk takes only UTF-8 names")
	}
	listed := strings.TrimPrefix(h.callForText("list_directory", args{"path": "."}), "[FILE] ")
	h.mustCall("write_file", args{"path": listed, "content": "2"})
	treetest.Equal(t, tree{"caf\xe9": "2"}, h.readTree())
}

func TestNoticesGoInTheTextAndTheStructuredContent(t *testing.T) {
	h := startServer(t, tree{"a": "old"})
	treetest.Must(t, os.Link(h.root+"/a", h.root+"/b"))
	reply := h.mustCall("write_file", args{"path": "a", "content": "new"})
	assertEqual(t, reply.Content[1].Text, fmt.Sprintf("Recorded as change %d.", reply.Structured.Change))
	assertEqual(t, reply.Content[2].Text, reply.Structured.Notice)
	assertContains(t, reply.Structured.Notice, "hard links")
	treetest.Equal(t, tree{"a": "new", "b": "old"}, h.readTree())
}

func TestABatchNamesTheStepThatFails(t *testing.T) {
	h := startServer(t, tree{"a": "old\n"}, func(_ string, s *setup) { s.config.Disabled = []string{"delete_file"} })
	moveIt := args{"tool": "move_file", "source": "a", "destination": "b"}
	batch := func(second args) args { return args{"changes": []args{moveIt, second}} }
	h.expectError("apply_changes", batch(args{"tool": "edit_file", "path": "a", "edits": newEdits("old", "new")}), "step 2 of 2 (edit_file)")
	h.expectError("apply_changes", batch(args{"tool": "delete_file", "path": "b"}), "tool must be one of")
	h.expectError("apply_changes", batch(args{"tool": "edit_file", "path": "b", "edits": newEdits("old", "new"), "dryRun": true}), "whole call")
	preview := batch(args{"tool": "edit_file", "path": "b", "edits": newEdits("old", "new")})
	preview["dryRun"] = true
	assertContains(t, h.callForText("apply_changes", preview), "-old\n+new\n")
	treetest.Equal(t, tree{"a": "old\n"}, h.readTree())
	assertEqual(t, h.callForText("history", args{}), "No changes recorded.")
}

func TestRepliesStayUnderTheLimit(t *testing.T) {
	const limit = 20_000
	files := tree{"long": strings.Repeat("a line\n", 3000), "escapes": strings.Repeat("\x01", 5000), "small": "ok"}
	for i := range 400 {
		files[fmt.Sprint("d/a-rather-long-name-", i)] = "hit\n"
	}
	h := startServer(t, files, func(_ string, s *setup) { s.config.MaxReply = limit })
	h.expectError("read_text_file", args{"path": "long"}, "offset")
	h.expectError("read_text_file", args{"path": "escapes"}, "offset")
	h.expectError("read_media_file", args{"path": "long"}, "--max-reply")
	h.expectError("directory_tree", args{"path": "."}, "depth")
	h.expectError("search_content", args{"path": "d", "pattern": "hit", "limit": 400}, "limit")
	assertContains(t, h.callForText("read_multiple_files", args{"paths": []string{"long", "small"}}), "small:\nok\n")
	// A committed change is reported as a success, however long its diff.
	for _, call := range []struct {
		tool string
		args args
	}{
		{"edit_file", args{"path": "long", "edits": []args{{"oldText": "a line", "newText": "\x02", "replaceAll": true}}}},
		{"undo", args{}},
		{"history", args{"diff": true}},
	} {
		if size := len(h.mustCall(call.tool, call.args).Raw); size >= limit {
			t.Errorf("the reply of %s has %d bytes, expected under %d", call.tool, size, limit)
		}
	}
}

func TestSearchContent(t *testing.T) {
	h := startServer(t, tree{
		"a.go": "one\nTwo\nthree\nfour\ntwo\n", "b.txt": "two\r\n", "bin": "two\x00", ".git/x": "two", "out/x": "two", ".gitignore": "out\n",
		"link": treetest.Link("b.txt"),
	})
	for _, c := range []struct {
		args     args
		expected string
	}{
		{args{}, "a.go:5:two\nb.txt:1:two"},
		{args{"ignoreCase": true, "glob": "*.go", "context": 1}, "a.go-1-one\na.go:2:Two\na.go-3-three\na.go-4-four\na.go:5:two"},
		{args{"includeIgnored": true, "excludePatterns": []string{"*.go", "b.txt"}}, "out/x:1:two"},
		{args{"path": "link"}, "b.txt:1:two"},
		{args{"pattern": "t.o", "literal": true}, noMatches},
	} {
		all := args{"path": ".", "pattern": "two"}
		maps.Copy(all, c.args)
		assertEqual(t, h.callForText("search_content", all), c.expected)
	}
	assertContains(t, h.mustCall("search_content", args{"path": ".", "pattern": "two", "limit": 1}).Structured.Notice, "more matches")
}

func TestHistoryPagesAndHidesDeniedPaths(t *testing.T) {
	h := startServer(t, tree{"a": "1\n"}, func(_ string, s *setup) { s.config.Rules.Deny = []string{".env"} })
	for i := range 3 {
		h.mustCall("write_file", args{"path": "a", "content": fmt.Sprintln(i + 2)})
	}
	page := h.mustCall("history", args{"limit": 2, "session": "current"})
	assertContains(t, page.Structured.Notice, "set before to 2")
	assertContains(t, h.callForText("history", args{"before": 2, "diff": true}), "-1\n+2\n")
	h.expectError("history", args{"path": ".env"}, "--deny")
	h.mustCall("undo", args{"to": 1})
	assertEqual(t, h.readTree()["a"], "2\n")
}
