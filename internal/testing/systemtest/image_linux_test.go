package systemtest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// image is an ext4 filesystem in a file, mounted through a loop device.
type image struct {
	*workspace
	file, dir string
}

// mountImage puts a new filesystem on dir until the test ends, or skips the test.
func (p *workspace) mountImage(dir string) *image {
	p.Helper()
	i := &image{p, filepath.Join(p.TempDir(), "ext4"), dir}
	// Lazy initialisation would write to the image while it is copied.
	err := runSystemCommand("mkfs.ext4", "-q", "-j", "-b", "4096", "-m", "0", "-E", "lazy_itable_init=0,lazy_journal_init=0", i.file, "96M")
	if err == nil {
		err = i.mount()
	}
	if err != nil {
		p.Skipf("this needs to mount a disk image, which is not possible here: %v", err)
	}
	p.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	p.must(os.Remove(filepath.Join(dir, "lost+found")))
	return i
}

func runSystemCommand(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return errors.Join(err, errors.New(string(output)))
	}
	return nil
}

// mount takes a loop device that detaches itself on unmounting. The long commit
// interval keeps ext4 from saving anything that was not synced.
func (i *image) mount() error {
	return runSystemCommand("mount", "-o", "loop,commit=600", i.file, i.dir)
}

// sync makes the test's own preparations durable.
func (i *image) sync() { i.must(runSystemCommand("sync", "--file-system", i.dir)) }

// cutPower replaces the filesystem with what has reached its device, and so drops all that is only in memory.
func (i *image) cutPower() {
	i.Helper()
	i.must(runSystemCommand("cp", "--sparse=always", i.file, i.file+".copy"))
	i.must(syscall.Unmount(i.dir, 0))
	i.must(os.Rename(i.file+".copy", i.file))
	i.must(i.mount())
}

// fill allocates every free block, and returns a function that frees them.
func (i *image) fill() (release func()) {
	i.Helper()
	fillerFile, err := os.CreateTemp(i.dir, "ballast")
	i.must(err)
	defer fillerFile.Close()
	i.sync() // blocks that were just freed count only after this
	for size, step := int64(0), int64(64<<20); step >= 4096; {
		if err := syscall.Fallocate(int(fillerFile.Fd()), 0, size, step); errors.Is(err, syscall.ENOSPC) {
			step /= 2
		} else {
			i.must(err)
			size += step
		}
	}
	return func() {
		i.must(os.Remove(fillerFile.Name()))
		i.sync()
	}
}
