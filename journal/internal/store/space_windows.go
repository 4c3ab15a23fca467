package store

import "golang.org/x/sys/windows"

// readDiskSpace returns the bytes available to this user and the total size of the filesystem that contains dir.
func readDiskSpace(dir string) (available, total int64, err error) {
	var availableBytes, totalBytes uint64
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &availableBytes, &totalBytes, nil)
	}
	return int64(availableBytes), int64(totalBytes), err
}
