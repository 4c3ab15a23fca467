package fsops

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// ErrBusyTarget is how a rename refuses to replace a file that another program has open.
var ErrBusyTarget = errSharingViolation

// HasWriter reports whether a process has the file name open for writing.
func (d *Dir) HasWriter(name string) bool {
	exclusive := openOptions{access: windows.FILE_READ_DATA, unshared: windows.FILE_SHARE_WRITE}
	return errors.Is(d.openAndClose(name, exclusive), errSharingViolation)
}

// acquireExclusiveLease locks all of the file and all that could be appended. Windows enforces that on other programs' writes.
func acquireExclusiveLease(file *os.File) (release func(), shared bool) {
	const flags, all = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY, math.MaxUint32
	err := withFD(file, func(handle windows.Handle) error {
		return windows.LockFileEx(handle, flags, 0, all, all, new(windows.Overlapped))
	})
	if err != nil {
		return func() {}, errors.Is(err, errSharingViolation)
	}
	return func() {
		_ = withFD(file, func(handle windows.Handle) error {
			return windows.UnlockFileEx(handle, 0, all, all, new(windows.Overlapped))
		})
	}, false
}

// IsMounted is false: Windows mounts no single files.
func (d *Dir) IsMounted(string) bool { return false }
