//go:build unix

package fsops

import (
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// openFlags prevent an open from following a symlink, blocking on a FIFO or acquiring a controlling terminal.
const openFlags = unix.O_CLOEXEC | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY

// retryOnInterrupt repeats call while it returns EINTR, which happens on network and FUSE mounts.
func retryOnInterrupt(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// withFD makes a call with the descriptor of file.
func withFD(file *os.File, call func(fd int) error) error {
	defer runtime.KeepAlive(file)
	fd := int(file.Fd())
	return retryOnInterrupt(func() error { return call(fd) })
}

func openWith(name string, open func() (int, error)) (*os.File, error) {
	var fd int
	err := retryOnInterrupt(func() (err error) {
		fd, err = open()
		return err
	})
	if errors.Is(err, unix.ELOOP) {
		return nil, ErrPathChanged
	} else if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func openCanonical(path string, flags int) (*os.File, error) {
	return openWith(path, func() (int, error) { return openNoSymlinks(path, flags) })
}

func openDir(path string) (*os.File, error) {
	return openCanonical(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC)
}

func openPath(path string) (*os.File, error) { return openCanonical(path, unix.O_RDONLY|openFlags) }

func (d *Dir) open(name string, flag int) (*os.File, error) {
	defer runtime.KeepAlive(d.file)
	return openWith(name, func() (int, error) { return unix.Openat(int(d.file.Fd()), name, flag|openFlags, 0) })
}
