package systemtest

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/internal/testing/treetest"
)

// copyGoSources fills the workspace with part of the standard library, in a variety of modes.
func copyGoSources(p *workspace) {
	for _, name := range []string{"archive", "container", "regexp", "text"} {
		p.must(os.CopyFS(p.path(name), os.DirFS(filepath.Join(build.Default.GOROOT, "src", name))))
	}
	modes := []fs.FileMode{0o644, 0o600, 0o755, 0o664, 0o640}
	p.must(filepath.WalkDir(p.work, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Chmod(path, modes[len(entry.Name())%len(modes)])
	}))
}

func TestUndoRestoresARealSourceTree(t *testing.T) {
	p := newWorkspace(t, nil)
	copyGoSources(p)
	original := treetest.ReadWithModes(t, p.work)

	client := mcp.NewClient(&mcp.Implementation{Name: "systemtest", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: p.newCommand(p.work)}, nil)
	p.must(err)
	defer session.Close()
	do := func(c call) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.args})
		p.must(err)
		if result.IsError {
			t.Fatalf("%s: %s", c.tool, result.Content[0].(*mcp.TextContent).Text)
		}
	}

	m := newModel(1, p.readTree())
	const changes, compareEvery = 300, 25
	work := func() (milestones []treetest.Tree) {
		for i := range changes {
			if i%compareEvery == 0 {
				milestones = append(milestones, m.tree)
			}
			do(m.generateNextVersion(oneOf((*model).create, (*model).write, (*model).edit, (*model).edit, (*model).move)).call)
		}
		treetest.Equal(t, m.tree, p.readTree())
		return milestones
	}

	start := m.version
	for _, savedState := range slices.Backward(work()) {
		for range compareEvery {
			do(undoCall())
		}
		treetest.Equal(t, savedState, p.readTree())
	}
	treetest.Equal(t, original, treetest.ReadWithModes(t, p.work))

	m.version = start
	work()
	changed := treetest.ReadWithModes(t, p.work)
	do(call{"undo", args{"session": "current"}})
	treetest.Equal(t, original, treetest.ReadWithModes(t, p.work))
	do(call{"redo", args{}})
	treetest.Equal(t, changed, treetest.ReadWithModes(t, p.work))
	p.run("verify")
	t.Logf("twice %d changes in a tree of %d entries", changes, len(original))
}

func TestUndoOfASessionThatMovedWhatItHadRestored(t *testing.T) {
	p := newWorkspace(t, nil)
	s := p.serve()
	for _, c := range []call{
		{"create_directory", args{"path": "top/inner"}}, writeCall("top/inner/file", "text"),
		deleteCall("top/inner"), undoCall(), moveCall("top/inner", "top/moved"), {"undo", args{"session": "current"}},
	} {
		s.mustCall(c)
	}
	treetest.Equal(t, treetest.Tree{}, p.readTree())
}
