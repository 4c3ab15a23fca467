//go:build linux

package interop

import (
	"os"
	"slices"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

// outcome is the expected result of a call on one server.
type outcome struct {
	fails bool
	text  string        // a part of the result's JSON, or of the error
	tree  treetest.Tree // expected contents of some paths in work afterwards; "" means absent
}

// A difference is a call for which the servers differ intentionally.
type difference struct {
	name              string
	argv, roots       []string
	prepare           func(work string) error
	tool              string
	arguments         args
	reference, undofs outcome
}

var differences = []difference{
	{
		name: "Roots do not replace the directories", roots: []string{base + "/other"},
		tool: "read_text_file", arguments: newPathArguments(base + "/other/notes.md"),
		reference: outcome{text: "# notes"},
		undofs:    outcome{fails: true, text: "--follow-roots"},
	}, {
		name: "text that matches several places is refused",
		tool: "edit_file", arguments: newEditArguments("odd/twice.txt", "same", "new"),
		reference: outcome{tree: treetest.Tree{"odd/twice.txt": "new\nother\nsame\n"}},
		undofs:    outcome{fails: true, text: "replaceAll", tree: treetest.Tree{"odd/twice.txt": "same\nother\nsame\n"}},
	}, {
		name: "empty text is refused",
		tool: "edit_file", arguments: newEditArguments("script.sh", "", "new"),
		reference: outcome{tree: treetest.Tree{"script.sh": "newone\n"}},
		undofs:    outcome{fails: true, tree: treetest.Tree{"script.sh": "one\n"}},
	}, {
		name: "mixed line endings stay",
		tool: "edit_file", arguments: newEditArguments("odd/mixed.txt", "one", "1\n1"),
		reference: outcome{tree: treetest.Tree{"odd/mixed.txt": "1\r\n1\r\ntwo\r\nthree\r\n"}},
		undofs:    outcome{tree: treetest.Tree{"odd/mixed.txt": "1\r\n1\r\ntwo\nthree\r\n"}},
	}, {
		name: "bytes that are not UTF-8 stay",
		tool: "edit_file", arguments: newEditArguments("odd/latin1.txt", "plain", "new"),
		reference: outcome{tree: treetest.Tree{"odd/latin1.txt": "caf\ufffd\nnew\n"}},
		undofs:    outcome{tree: treetest.Tree{"odd/latin1.txt": "caf\xe9\nnew\n"}},
	}, {
		name: "a BOM stays when the first line matches loosely",
		tool: "edit_file", arguments: newEditArguments("bom.txt", "  one", "1"),
		reference: outcome{tree: treetest.Tree{"bom.txt": "1\ntwo\n"}},
		undofs:    outcome{tree: treetest.Tree{"bom.txt": "\ufeff1\ntwo\n"}},
	}, {
		name: "text beyond ASCII needs the file's encoding",
		tool: "edit_file", arguments: newEditArguments("odd/latin1.txt", "plain", "é"),
		reference: outcome{tree: treetest.Tree{"odd/latin1.txt": "caf\ufffd\né\n"}},
		undofs:    outcome{fails: true, text: "encoding"},
	}, {
		name: "a file that is not UTF-8 gets a notice",
		tool: "read_text_file", arguments: newPathArguments("odd/latin1.txt"),
		reference: outcome{text: `"structuredContent":{"content":"caf` + "\ufffd" + `\nplain\n"}`},
		undofs:    outcome{text: "encoding"},
	}, {
		name: "UTF-16 is decoded",
		tool: "read_text_file", arguments: newPathArguments("odd/utf16.txt"),
		reference: outcome{text: `h\u0000i\u0000`},
		undofs:    outcome{text: `hi\n`},
	}, {
		name: "UTF-16 is edited as such",
		tool: "edit_file", arguments: newEditArguments("odd/utf16.txt", "hi", "ho"),
		reference: outcome{fails: true},
		undofs:    outcome{tree: treetest.Tree{"odd/utf16.txt": "\xff\xfeh\x00o\x00\n\x00"}},
	}, {
		name: "a write keeps UTF-16",
		tool: "write_file", arguments: newContentArguments("odd/utf16.txt", "o"),
		reference: outcome{tree: treetest.Tree{"odd/utf16.txt": "o"}},
		undofs:    outcome{tree: treetest.Tree{"odd/utf16.txt": "\xff\xfeo\x00"}},
	}, {
		name: "what could not be read is not written back",
		tool: "write_file", arguments: newContentArguments("odd/latin1.txt", "caf\ufffd"),
		reference: outcome{tree: treetest.Tree{"odd/latin1.txt": "caf\ufffd"}},
		undofs:    outcome{fails: true, text: "encoding"},
	}, {
		name: "a write makes its directories",
		tool: "write_file", arguments: newContentArguments("missing/file.txt", "new"),
		reference: outcome{fails: true, text: "Parent directory does not exist"},
		undofs:    outcome{tree: treetest.Tree{"missing/file.txt": "new"}},
	}, {
		name: "CR ends a line",
		tool: "read_text_file", arguments: args{"path": "cr.txt", "head": 1},
		reference: outcome{text: `one\rtwo`},
		undofs:    outcome{text: `"one"`},
	}, {
		name:    "brackets also match themselves",
		prepare: func(work string) error { return os.Mkdir(work+"/[slug]", 0o755) },
		tool:    "search_files", arguments: args{"path": work, "pattern": "[slug]"},
		reference: outcome{text: "No matches found"},
		undofs:    outcome{text: work + "/[slug]"},
	}, {
		name: "one item stands for a list",
		tool: "read_multiple_files", arguments: args{"paths": "plain.txt"},
		reference: outcome{fails: true},
		undofs:    outcome{text: `one\ntwo`},
	}, {
		name: "a symlink is moved, not its target",
		tool: "move_file", arguments: newMoveArguments("links/file", "links/moved"),
		reference: outcome{tree: treetest.Tree{"plain.txt": "", "links/moved": unusualFiles["work/plain.txt"]}},
		undofs:    outcome{tree: treetest.Tree{"links/file": "", "links/moved": treetest.Link("../plain.txt")}},
	}, {
		name: "a move does not follow a symlink at its destination",
		tool: "move_file", arguments: newMoveArguments("plain.txt", "links/dangling"),
		reference: outcome{fails: true, text: "Broken symlink"},
		undofs:    outcome{fails: true, text: "Destination already exists"},
	}, {
		name:    "other hard links keep the old content",
		prepare: func(work string) error { return os.Link(work+"/script.sh", work+"/twin.sh") },
		tool:    "write_file", arguments: newContentArguments("script.sh", "new"),
		reference: outcome{tree: treetest.Tree{"script.sh": "new", "twin.sh": "new"}},
		undofs:    outcome{text: "link", tree: treetest.Tree{"script.sh": "new", "twin.sh": "one\n"}},
	}, {
		name:    "a file is not replaced where rename cannot work",
		prepare: func(work string) error { return os.Chmod(work+"/kept", 0o555) },
		tool:    "write_file", arguments: newContentArguments("kept/file.txt", "new"),
		reference: outcome{tree: treetest.Tree{"kept/file.txt": "new"}},
		undofs:    outcome{fails: true, text: "EACCES", tree: treetest.Tree{"kept/file.txt": "kept\n"}},
	}, {
		name: "media is sent once",
		tool: "read_media_file", arguments: newPathArguments("media/c.mp3"),
		reference: outcome{text: `"structuredContent"`},
		undofs:    outcome{text: `{"content":[{"type":"audio","mimeType":"audio/mpeg","data":"SUQzAA=="}]}`},
	}, {
		name: "a directory can be copied",
		tool: "copy_file", arguments: newMoveArguments("kept", "copy"),
		reference: outcome{fails: true, tree: treetest.Tree{"copy": ""}},
		undofs:    outcome{tree: treetest.Tree{"copy/inner/a.txt": "inner\n"}},
	}, {
		name: "a change has an id",
		tool: "write_file", arguments: newContentArguments("new.txt", "new"),
		reference: outcome{text: `"structuredContent":{"content":"Successfully wrote to new.txt"}`},
		undofs:    outcome{text: `"change":1`},
	}, {
		name: "a misspelt argument does not write",
		tool: "write_file", arguments: args{"path": "new.txt", "content": "new", "dry_run": true},
		reference: outcome{tree: treetest.Tree{"new.txt": "new"}},
		undofs:    outcome{fails: true, text: "dry_run", tree: treetest.Tree{"new.txt": ""}},
	}, {
		name: "null is absent, and a number may come as a string",
		tool: "read_text_file", arguments: args{"path": "plain.txt", "head": "1", "tail": nil},
		reference: outcome{fails: true},
		undofs:    outcome{text: `"one"`},
	},
}

func TestDeliberateDifferences(t *testing.T) {
	for _, d := range slices.Concat(differences, edgeCases) {
		t.Run(d.name, func(t *testing.T) {
			p := startPair(t, setup{argv: append([]string{work}, d.argv...), roots: d.roots})
			d.check(t, "the reference", p.reference, d.reference)
			d.check(t, "undofs", p.undofs, d.undofs)
		})
	}
}

func (d difference) check(t *testing.T, serverName string, s *serverProcess, expected outcome) {
	t.Helper()
	if d.prepare != nil {
		treetest.Must(t, d.prepare(s.base+"/work"))
	}
	got := s.call(d.tool, d.arguments)
	treetest.Must(t, os.Chmod(s.base+"/work/kept", 0o755)) // so that it can be removed
	if got.IsError != expected.fails || !strings.Contains(string(got.Raw)+got.Text, expected.text) {
		t.Errorf("%s: expected %q (failing: %t), got: %.500s %.500s", serverName, expected.text, expected.fails, got.Text, got.Raw)
	}
	tree := treetest.Read(t, s.base+"/work")
	for name, content := range expected.tree {
		if tree[name] != content {
			t.Errorf("%s leaves %q in %s, not %q", serverName, tree[name], name, content)
		}
	}
}

func TestRootsAreRequestedWithoutAHandshake(t *testing.T) {
	p := startPair(t, setup{roots: []string{work}, modern: true})
	if got := p.reference.call("list_directory", newPathArguments(work)); !got.IsError {
		t.Errorf("the reference no longer refuses: %s", got.Raw)
	}
	if got := p.undofs.call("list_directory", newPathArguments(work)); !strings.Contains(string(got.Raw), `"roots/list"`) {
		t.Errorf("undofs does not ask: %s", got.Raw)
	}
}

func TestMovingAcrossDevices(t *testing.T) {
	getCommands(t)
	memory, err := os.MkdirTemp("/dev/shm", "undofs-interop-")
	if err != nil {
		t.Skip("there is no second device: ", err)
	}
	defer os.RemoveAll(memory)
	p := startPair(t, setup{argv: []string{work, memory}})
	for _, s := range p.servers() {
		moved := s.call("move_file", newMoveArguments("script.sh", memory+"/script.sh"))
		if info, err := os.Stat(memory + "/script.sh"); err != nil || info.Mode()&0o100 == 0 || !info.ModTime().Equal(fixedTime) {
			t.Fatalf("%v lost the file, its mode or its time: %s", s.process, moved.Text)
		}
		treetest.Must(t, os.Remove(memory+"/script.sh"))
	}
	p.assertSameTrees()
	if got := p.reference.call("move_file", newMoveArguments("kept", memory+"/kept")); !got.IsError {
		t.Skip("the temporary directory is on the same device")
	}
	p.undofs.call("move_file", newMoveArguments("kept", memory+"/kept"))
	treetest.Equal(t, treetest.Read(t, p.reference.base+"/work/kept"), treetest.Read(t, memory+"/kept"))
}
