package tools

import (
	"os"
	"path/filepath"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestUndoByPathMeansASymlinksOwnNameIfThatHasAHistory(t *testing.T) {
	for name, target := range map[string]string{"inside": "real", "dangling": "nowhere", "outside": "..", "looping": "link"} {
		t.Run(name, func(t *testing.T) {
			h := startServer(t, tree{"real": "1", "old": treetest.Link(target)})
			h.mustCall("move_file", args{"source": "old", "destination": "link"})
			h.mustCall("write_file", args{"path": "real", "content": "2"})
			assertContains(t, h.callForText("history", args{"path": "link"}), "moved link from old")
			h.mustCall("undo", args{"path": "link"})
			treetest.Equal(t, tree{"real": "2", "old": treetest.Link(target)}, h.readTree())
		})
	}
}

func TestUndoByPathFollowsASymlinkThatWasWrittenThrough(t *testing.T) {
	h := startServer(t, tree{"real": "1", "link": treetest.Link("real")})
	h.mustCall("write_file", args{"path": "link", "content": "2"})
	h.mustCall("undo", args{"path": "link"})
	assertEqual(t, h.readTree()["real"], "1")
}

func TestUndoByAPathBelowAFileDoesNotReachThatFile(t *testing.T) {
	h := startServer(t, tree{"d/e/a": "1"})
	h.mustCall("write_file", args{"path": "d/e/a", "content": "2"})
	treetest.Must(t, os.RemoveAll(filepath.Join(h.root, "d")))
	h.mustCall("write_file", args{"path": "d", "content": "a file"})
	h.expectError("undo", args{"path": "d/e/a"}, "deleted since")
}
