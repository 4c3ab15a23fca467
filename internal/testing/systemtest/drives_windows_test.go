package systemtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"undofs/internal/testing/mcptest"
	"undofs/internal/testing/treetest"
)

func TestRootsWithADriveLetter(t *testing.T) {
	p := newWorkspace(t, treetest.Tree{"C# 100%/a": "inside", "C/a": "beside"})
	dir := p.path("C# 100%")
	slashed := filepath.ToSlash(dir)
	escaped := strings.NewReplacer(":", "%3A", "#", "%23", " ", "%20", "%", "%25").Replace(strings.ToLower(slashed))
	for _, root := range []string{dir, slashed, "/" + slashed, "/" + escaped} {
		process := p.newCommand()
		client, err := mcptest.Start(process)
		p.must(err)
		client.Roots = []string{root} // it puts file:// before each
		p.must(client.Initialize())
		s := &server{Client: client, workspace: p}
		p.expectOutput(s.mustCall(readCall(filepath.Join(dir, "a"))).Text, "inside")
		s.expectRefusal(readCall(p.path("C/a")), "Access denied")
		p.must(client.Close())
		p.must(process.Wait())
	}
}

// UNDOFS_SHARES lists directories on network shares, as PATH would.
func TestNetworkShare(t *testing.T) {
	shares := filepath.SplitList(os.Getenv("UNDOFS_SHARES"))
	if len(shares) == 0 {
		t.Skip("UNDOFS_SHARES names no directory on a network share")
	}
	for _, share := range shares {
		p := newWorkspace(t, nil)
		work, err := os.MkdirTemp(share, "undofs-")
		p.must(err)
		t.Cleanup(func() { _ = os.RemoveAll(work) })
		p.work = work
		before := treetest.Tree{"a": "old", "dir": treetest.Directory, "dir/b": "b"}
		treetest.Write(t, work, before)
		s := p.serve()
		s.mustCall(writeCall("a", "new"))
		s.mustCall(moveCall("a", "dir/a"))
		s.mustCall(moveCall("dir", "moved"))
		s.mustCall(deleteCall("moved/b"))
		treetest.Equal(t, treetest.Tree{"moved": treetest.Directory, "moved/a": "new"}, p.readTree())
		s.mustCall(call{"undo", args{"session": "current"}})
		treetest.Equal(t, before, p.readTree())
	}
}

func TestWindowsSpellingsStayInsideTheBoundary(t *testing.T) {
	p := newWorkspace(t, treetest.Tree{"a": "a", ".env": "secret", "Long directory name/b": "b"})
	treetest.Write(t, p.root, treetest.Tree{"out": "secret"})
	s := p.serve("--deny", ".env")
	for _, path := range []string{strings.ToUpper(p.path("a")), strings.ToLower(p.path("a")), `long FOLDER name\..\a`} {
		p.expectOutput(s.mustCall(readCall(path)).Text, "a")
	}
	out := filepath.Join(p.root, "out")
	for _, path := range []string{out, `..\out`, `\\?\` + out, `\\.\` + out, out[2:], "C:out", ".ENV", ".env.", ".env ", ".env::$DATA", "NUL"} {
		s.expectRefusal(readCall(path))
		s.expectRefusal(writeCall(path, "changed"))
	}
	treetest.Equal(t, treetest.Tree{"a": "a", ".env": "secret", "Long directory name": treetest.Directory, "Long directory name/b": "b"}, p.readTree())
}
