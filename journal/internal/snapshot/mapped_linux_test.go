package snapshot_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"undofs/internal/testing/treetest"
	"undofs/journal"
)

func TestSecondWriteToAMappedPageIsSeen(t *testing.T) {
	for _, size := range []int{4096, 2 << 20} {
		f := newFixture(t, journal.Options{}, fmt.Sprintf("head -c %d /dev/zero > mapped", size))
		file, err := os.OpenFile(f.getPath("mapped"), os.O_RDWR, 0)
		treetest.Must(t, err)
		memory, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		treetest.Must(t, errors.Join(err, file.Close()))
		memory[0] = '1'
		waitForStableFingerprints()
		f.scan()
		memory[0] = '2'
		treetest.Must(t, unix.Munmap(memory))
		f.scan()
		if actual, _ := f.readSaved("mapped"); actual[0] != '2' {
			t.Errorf("a file of %d bytes is saved with the first byte %q, expected '2'", size, actual[0])
		}
	}
}
