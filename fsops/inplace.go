package fsops

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"
)

var (
	// ErrChanged means that a file's contents differ from what an in-place change expected. Nothing was written.
	ErrChanged = errors.New("another program changed the file")
	// ErrShared means that another program has the file open. Nothing was written.
	ErrShared = errors.New("another program has the file open")
)

// Append adds data to the file name, durably, after whatever other programs have added.
func (d *Dir) Append(name string, data []byte) error {
	return d.changeInPlace(name, os.O_WRONLY|os.O_APPEND, func(file *os.File) error {
		return d.disk.Do("append", d.Path(name), func() error {
			_, err := file.Write(data)
			return err
		})
	})
}

// TruncateTail durably removes tail, which starts at offset keep, from the end of the file name. Where leases are
// supported, no other process can open the file between the check and the truncation, so no concurrent append is lost.
// Unless allowsSharing is set, it returns [ErrShared] if another process has the file open.
func (d *Dir) TruncateTail(name string, keep int64, tail []byte, allowsSharing bool) error {
	return d.changeInPlace(name, os.O_RDWR, func(file *os.File) error {
		return d.disk.Do("truncate", d.Path(name), func() error {
			release, shared := acquireExclusiveLease(file)
			defer release()
			if shared && !allowsSharing {
				return ErrShared
			}
			if err := checkSuffix(file, keep, tail); err != nil {
				return err
			}
			return file.Truncate(keep)
		})
	})
}

// Rewrite durably changes the contents of the file name from old to data, in place. It sets
// the size first, so that a concurrent append after that is preserved.
func (d *Dir) Rewrite(name string, old, data []byte) error {
	common := min(len(old), len(data))
	return d.changeInPlace(name, os.O_RDWR, func(file *os.File) error {
		err := d.disk.Do("resize", d.Path(name), func() error {
			if err := checkSuffix(file, 0, old); err != nil {
				return err
			}
			if len(data) < len(old) {
				return file.Truncate(int64(common))
			}
			_, err := file.WriteAt(data[common:], int64(common))
			return err
		})
		if err != nil {
			return err
		}
		return d.disk.Do("overwrite", d.Path(name), func() error {
			_, err := file.WriteAt(data[:common], 0)
			return err
		})
	})
}

// checkSuffix returns [ErrChanged] unless the file's bytes from offset equal expected.
// The size is checked last, to minimize the window for a concurrent append.
func checkSuffix(file *os.File, offset int64, expected []byte) error {
	found := make([]byte, len(expected))
	_, err := file.ReadAt(found, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	same := bytes.Equal(found, expected)
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil && (!same || size != offset+int64(len(expected))) {
		return ErrChanged
	}
	return err
}

func (d *Dir) changeInPlace(name string, flag int, change func(*os.File) error) error {
	file, _, err := d.openFile(name, flag)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := change(file); err != nil {
		return err
	}
	return d.disk.Do("sync", d.Path(name), file.Sync)
}

// WaitForWriters waits up to timeout until no process has the file name open for writing,
// and reports whether one still does. It returns false where the system cannot detect writers.
func (d *Dir) WaitForWriters(name string, timeout time.Duration) (busy bool) {
	deadline := time.Now().Add(timeout)
	for d.HasWriter(name) {
		if time.Now().After(deadline) {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// WaitForWriters is [Dir.WaitForWriters] for a canonical path. It reports false if the directory cannot be opened.
func WaitForWriters(path string, timeout time.Duration) (busy bool) {
	dir, err := OpenDir(Parent(path))
	if err != nil {
		return false
	}
	defer dir.Close()
	return dir.WaitForWriters(filepath.Base(path), timeout)
}

// SyncIfWritable makes the file at a canonical path durable, unless it cannot be opened for writing.
func (d Disk) SyncIfWritable(path string) error {
	dir, err := d.OpenDir(Parent(path))
	if err != nil {
		return nil
	}
	defer dir.Close()
	file, _, err := dir.openFile(filepath.Base(path), os.O_WRONLY)
	if err != nil {
		return nil
	}
	defer file.Close()
	return d.Do("sync", path, file.Sync)
}
