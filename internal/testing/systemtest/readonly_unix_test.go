//go:build unix

package systemtest

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

// makeStateReadOnly removes write permission from the state directory, and checks at cleanup that it is unchanged.
func (p *workspace) makeStateReadOnly() {
	setModes := func(directory, file fs.FileMode) {
		p.must(filepath.WalkDir(p.state, func(path string, entry fs.DirEntry, _ error) error {
			if entry.IsDir() {
				return os.Chmod(path, directory)
			}
			return os.Chmod(path, file)
		}))
	}
	before := treetest.Read(p, p.state)
	setModes(0o555, 0o444)
	p.Cleanup(func() {
		setModes(0o700, 0o600)
		treetest.Equal(p, before, treetest.Read(p, p.state))
	})
}

func TestReadOnlyStateDirectoryCanBeRead(t *testing.T) {
	for name, removed := range map[string][]string{"whole": nil, "without its locks": {"journal.lock", "queue.lock"}} {
		t.Run(name, func(t *testing.T) {
			p := newUnprivilegedWorkspace(t, treetest.Tree{"file": "old\n"}, nil)
			p.run("run", "--", "sh", "-c", "echo new > file")
			openCall := p.newCommand("hook")
			openCall.Stdin = strings.NewReader(`{"hook_event_name": "PreToolUse", "session_id": "agent", "tool_use_id": "use", "tool_name": "Bash", "cwd": "` + p.work + `"}`)
			p.runCommand(openCall)
			treetest.Write(t, p.work, treetest.Tree{"by the call": ""})
			for _, name := range removed {
				p.must(os.Remove(filepath.Join(p.state, name)))
			}
			p.makeStateReadOnly()
			for line, expected := range map[string]string{"log -p": "+new", "cat 1 file --before": "old", "verify": "", "status": "", "sessions": "tested"} {
				p.expectOutput(p.run(strings.Fields(line)...), expected)
			}
			p.expectOutput(p.runCommand(p.newCommand("undo")).stderr, "permission denied", p.state)
			p.serve().expectRefusal(writeCall("file", "refused"), "permission denied")
			treetest.Equal(t, treetest.Tree{"file": "new\n", "by the call": ""}, p.readTree())
		})
	}
}

func TestReadOnlyJournalOfFormat1CanBeRead(t *testing.T) {
	p := newUnprivilegedWorkspace(t, nil, nil)
	packed, err := os.ReadFile("../../../migrations/testdata/format1.db.gz")
	p.must(err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	p.must(err)
	database, err := io.ReadAll(reader)
	p.must(err)
	treetest.Write(t, p.state, treetest.Tree{"journal.db": string(database)})
	p.makeStateReadOnly()
	p.run("verify")
	if len(p.readHistory()) == 0 {
		t.Error("the history is empty")
	}
}
