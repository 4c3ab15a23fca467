package tools

// These tests cover the features and fixes in the reference server's changelog, from 2.3.0 to 3.0.0.

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestDeleteDirectoryTakesOnlyAnEmptyDirectory(t *testing.T) {
	treetest.RequireSymlinks(t)
	files := tree{"empty": treetest.Directory, "full/.hidden": "1", "file": "1", "link": treetest.Link("empty")}
	h := startServer(t, files)
	before := h.readTree()
	for path, expected := range map[string]string{
		"full": "ENOTEMPTY", "file": "ENOTDIR", "link": "ENOTDIR", "missing": "ENOENT", ".": "allowed directory",
	} {
		h.expectError("delete_directory", args{"path": path}, expected)
	}
	h.mustCall("delete_directory", args{"path": "empty"})
	assertEqual(t, h.readTree()["empty"], "")
	h.mustCall("undo", args{})
	treetest.Equal(t, before, h.readTree())
}

func TestCompactTree(t *testing.T) {
	h := startServer(t, tree{"d/a <b>": "1", "e": treetest.Directory}, func(_ string, s *setup) { s.config.CompactTree = true })
	assertEqual(t, h.callForText("directory_tree", args{"path": "."}),
		`[{"name":"d","type":"directory","children":[{"name":"a <b>","type":"file"}]},{"name":"e","type":"directory","children":[]}]`)
}

func TestAnExclusionWithoutAStarIsLiteral(t *testing.T) {
	names := []string{"!old", "#tmp", "(group)", "+(a)", "[id]", "a", "d", "i", "{a,d}"}
	files := tree{}
	for _, name := range names {
		files["app/"+name] = ""
	}
	h := startServer(t, files)
	search := func(pattern string, excluded ...string) string {
		text := h.callForText("search_files", args{"path": "app", "pattern": pattern, "excludePatterns": excluded})
		return strings.ReplaceAll(text, "app"+string(filepath.Separator), "") + "\n"
	}
	all := strings.Join(names, "\n") + "\n"
	for _, name := range names {
		assertEqual(t, "\n"+search("*", name), strings.Replace("\n"+all, "\n"+name+"\n", "\n", 1))
	}
	assertEqual(t, search("*", "?"), all)
	assertEqual(t, search("*", "!*", "#*", "**/?"), "(group)\n+(a)\n[id]\n{a,d}\n")
	assertEqual(t, search("!old"), "!old\n")
	assertEqual(t, search("#*"), "#tmp\n")
	assertEqual(t, search("!(??*)"), "a\nd\ni\n")
}

func TestSymlinksInListingsAndSearches(t *testing.T) {
	treetest.RequireSymlinks(t)
	h := startServer(t, tree{"d/a": "1", "in": treetest.Link("d"), "out": treetest.Link(".."), "void": treetest.Link("missing")})
	assertEqual(t, h.callForText("list_directory", args{"path": "."}), "[DIR] d\n[DIR] in\n[FILE] out\n[FILE] void")
	assertContains(t, h.callForText("list_directory_with_sizes", args{"path": "."}), "Total: 2 files, 2 directories")
	assertEqual(t, h.callForText("search_files", args{"path": ".", "pattern": "*"}), "d\nin")
	h.mustCall("move_file", args{"source": "in", "destination": "moved"})
	assertEqual(t, h.readTree()["moved"], treetest.Link("d"))
	assertEqual(t, h.readTree()["d/a"], "1")
}

func TestMediaTypes(t *testing.T) {
	for name, expected := range map[string]string{
		"a.HEIC": `"type":"image","mimeType":"image/heic"`, "a.ico": `"type":"image","mimeType":"image/x-icon"`,
		"a.opus": `"type":"audio","mimeType":"audio/ogg"`, "a.pdf": `"mimeType":"application/pdf","blob":""`,
		"a.md": `"mimeType":"text/markdown"`, "a": `"mimeType":"application/octet-stream"`,
	} {
		assertContains(t, string(startServer(t, tree{name: ""}).mustCall("read_media_file", args{"path": name}).Raw), expected)
	}
}

func TestEditsFixedInLaterReferenceReleases(t *testing.T) {
	for name, c := range map[string]struct{ before, oldText, newText, expected string }{
		"empty oldText in an empty file": {"", "", "a\nb\n", "a\nb\n"},
		"empty oldText after a BOM":      {"\ufeff", "", "a", "\ufeffa"},
		"a tab replaced by two levels":   {"top\n    a\n    b\n", "a\n\tb", "a\n        b", "top\n    a\n        b\n"},
		"spaces replaced by two tabs":    {"top\n  a\n", "  a ", "\t\tb", "top\n    b\n"},
		"alignment after a tab":          {"top\n    a\n", "\ta", "\t  b", "top\n      b\n"},
		"mixed edit of a tab file":       {"top\n\ta\n\tb\n", "  a\n\tb", "  a\n    c", "top\n\ta\n\t\tc\n"},
		"alignment survives a dedent":    {"top\n\t\t  a\n", "\t\ta ", "    b", "top\n\t  b\n"},
		"whole lines with their newline": {"top\n\ta\nend\n", "  a\n", "  b\n", "top\n\tb\nend\n"},
		"mixed line endings":             {"a\r\nb\nc\r\nd\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\nd\n"},
	} {
		t.Run(name, func(t *testing.T) {
			h := startServer(t, tree{"a": c.before})
			h.mustCall("edit_file", args{"path": "a", "edits": newEdits(c.oldText, c.newText)})
			assertEqual(t, h.readTree()["a"], c.expected)
		})
	}
}

func TestCallsRefusedByLaterReferenceReleases(t *testing.T) {
	h := startServer(t, tree{"d/sub/a": "1", "latin1": "caf\xe9\n", "large.png": strings.Repeat("x", 8<<20)})
	h.expectError("edit_file", args{"path": "d/sub/a", "edits": newEdits("", "x")}, "oldText is empty")
	h.expectError("edit_file", args{"path": "latin1", "edits": newEdits("caf", "é")}, "not valid UTF-8")
	h.expectError("move_file", args{"source": "d", "destination": "d/sub/d"}, "itself")
	h.expectError("copy_file", args{"source": "latin1", "destination": "missing/a"}, "Parent directory does not exist")
	h.expectError("read_text_file", args{"path": "large.png"}, "8.0 MiB")
	h.expectError("read_media_file", args{"path": "large.png"}, "8.0 MiB")
	assertContains(t, h.mustCall("search_files", args{"path": ".", "pattern": "a"}).Structured.Notice, "**/a")
}

func TestAFullDiskLeavesTheOldContents(t *testing.T) {
	h := startServer(t, tree{"a": "old"}, func(root string, s *setup) {
		s.journal.Disk.Intercept = func(op, path string, call func() error) error {
			if op == "write" && strings.HasPrefix(path, root) {
				return syscall.ENOSPC
			}
			return call()
		}
	})
	h.expectError("write_file", args{"path": "a", "content": "new"}, "no space")
}

func TestAReadOnlyDirectoryStaysReadOnlyAfterARename(t *testing.T) {
	h := startServer(t, tree{"specs/d/a": "1"}, func(root string, s *setup) { s.config.Rules.ReadOnlyDirs = []string{root + "/specs"} })
	treetest.Must(t, os.Rename(h.root+"/specs", h.root+"/renamed"))
	h.expectError("write_file", args{"path": "renamed/d/a", "content": "2"}, "read-only directory")
	h.mustCall("write_file", args{"path": "other", "content": "2"})
}
