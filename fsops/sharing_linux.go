package fsops

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// HasWriter asks for a read lease, which the kernel grants only on a regular file that has no writer.
func (d *Dir) HasWriter(name string) bool {
	file, err := d.open(name, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer file.Close()
	return isLeaseConflict(file, setLease(file, unix.F_RDLCK))
}

// acquireExclusiveLease blocks every other open of file until release. shared means that another process already has it open.
func acquireExclusiveLease(file *os.File) (release func(), shared bool) {
	if err := setLease(file, unix.F_WRLCK); err != nil {
		return func() {}, isLeaseConflict(file, err)
	}
	return func() { _ = setLease(file, unix.F_UNLCK) }, false
}

func setLease(file *os.File, kind int) error {
	return withFD(file, func(fd int) error {
		_, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, kind)
		return err
	})
}

// isLeaseConflict reports whether a lease was refused because another program has the file open.
func isLeaseConflict(file *os.File, refusal error) bool {
	if !errors.Is(refusal, unix.EAGAIN) {
		return false
	}
	var st unix.Statfs_t
	err := withFD(file, func(fd int) error { return unix.Fstatfs(fd, &st) })
	return err == nil && leasesAreLocal(uint32(st.Type))
}

// leasesAreLocal is false for NFS and SMB. They refuse a lease whenever the
// server has granted this machine none, whether or not the file is open.
func leasesAreLocal(filesystem uint32) bool {
	switch filesystem {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false
	}
	return true
}

// IsMounted reports whether something is mounted at name.
func (d *Dir) IsMounted(name string) bool {
	var st unix.Statx_t
	err := withFD(d.file, func(fd int) error { return unix.Statx(fd, name, unix.AT_SYMLINK_NOFOLLOW, 0, &st) })
	return err == nil && st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
