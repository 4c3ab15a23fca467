package systemtest

import (
	"crypto/rand"
	"os"
	"strings"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestFailedScanLeavesAReserveAndPruneReleasesItsChunks(t *testing.T) {
	const mib = 1 << 20
	randomText := func(size int) string {
		data := make([]byte, size)
		_, _ = rand.Read(data)
		return string(data)
	}
	// With the larger file, the disk has no space for a second database.
	for _, savedSize := range []int{mib / 16, 20 * mib} {
		saved := randomText(savedSize)
		p := newWorkspace(t, treetest.Tree{"saved": saved})
		p.must(os.Mkdir(p.state, 0o700))
		p.mount("tmpfs", p.state, "tmpfs", 0, "size=60m")
		readAvailable := func() int64 {
			var stat syscall.Statfs_t
			p.must(syscall.Statfs(p.state, &stat))
			return int64(stat.Bavail) * stat.Bsize
		}
		p.run("run", "--", "rm", "saved")
		before := readAvailable()
		treetest.Write(t, p.work, treetest.Tree{"huge": randomText(70 * mib)})
		if result := p.runCommand(p.newCommand("run", "--", "true")); !strings.Contains(result.stderr, "reserve") {
			t.Fatalf("got %+v, expected an error about the reserve", result)
		}
		if available := readAvailable(); available < mib {
			t.Errorf("%d bytes are available after the failed scan, expected the reserve", available)
		}
		p.must(os.Remove(p.path("huge")))
		p.run("prune", "--yes")
		if available := readAvailable(); available < before-3*mib {
			t.Errorf("%d bytes are available after the prune, expected about %d", available, before)
		}
		p.run("verify")
		p.run("undo")
		if p.readTree()["saved"] != saved {
			t.Error("undo did not restore the saved file")
		}
	}
}
