package fsops

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"undofs/internal/progress"
)

// Lstat returns the Info of path and a symlink's target, without opening anything.
// It may follow symlinks in parent components, so its result must not be shown to a client.
func Lstat(path string) (info Info, target string, err error) {
	info, err = lstat(path)
	if info.Kind == Symlink {
		target, err = os.Readlink(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Info{}, "", nil
	}
	return info, target, WrapError("stat", path, err)
}

// Open opens the regular file at a canonical path for reading.
func Open(path string) (*os.File, Info, error) {
	// Opening a device can have side effects, so check the kind first.
	if info, _, err := Lstat(path); err == nil && info.Kind == Special {
		return nil, info, CheckRegular("read", path, info.Kind)
	}
	file, err := openPath(path)
	return requireRegular(path, file, err)
}

// Open opens the regular file name for reading.
func (d *Dir) Open(name string) (*os.File, Info, error) { return d.openFile(name, os.O_RDONLY) }

func (d *Dir) openFile(name string, flag int) (*os.File, Info, error) {
	file, err := d.open(name, flag)
	return requireRegular(d.Path(name), file, err)
}

// requireRegular completes the opening of path: it adds the file's Info, and closes it unless it is a regular file.
func requireRegular(path string, file *os.File, openErr error) (*os.File, Info, error) {
	if openErr != nil {
		return nil, Info{}, WrapError("open", path, openErr)
	}
	info, err := fstat(file)
	if err == nil && info.Kind == File {
		return file, info, nil
	}
	_ = file.Close()
	return nil, info, WrapError("read", path, cmp.Or(err, CheckRegular("read", path, info.Kind)))
}

// ReadFile returns the bytes of the file at a canonical path, if it has at most limit.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size > limit {
		return nil, &TooLargeError{path, info.Size, limit}
	}
	data, err := readUpTo(file, info.Size, limit+1)
	if int64(len(data)) > limit {
		return nil, &TooLargeError{path, int64(len(data)), limit}
	}
	return data, WrapError("read", path, err)
}

// readUpTo reads at most limit bytes, with one allocation if there are as many as expected.
func readUpTo(r io.Reader, expected, limit int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, min(expected, limit)+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(r, limit))
	return buffer.Bytes(), err
}

// Stat returns the Info of a canonical path, and its birth time if the filesystem records one.
func Stat(path string) (info Info, created int64, err error) {
	info, created, err = statPath(path)
	return info, created, WrapError("stat", path, err)
}

// Snapshot is the state of a path when it was read.
type Snapshot struct {
	State
	Info Info
	Data []byte // a file's bytes, if their size was at most keep
}

// Load is [Dir.Load] for a canonical path.
func Load(ctx context.Context, path string, keep int64) (Snapshot, error) {
	dir, err := OpenDir(Parent(path))
	if err != nil {
		return Snapshot{}, err
	}
	defer dir.Close()
	return dir.Load(ctx, filepath.Base(path), keep)
}

// MetaOnly is the value of keep for which [Dir.Load] does not read a file's bytes.
const MetaOnly = -1

// Load reads the state of name. It keeps a file's bytes if there are at most keep.
func (d *Dir) Load(ctx context.Context, name string, keep int64) (Snapshot, error) {
	info, err := d.Stat(name)
	found := Snapshot{Kind: info.Kind, Info: info}
	if err != nil || info.Kind == Absent || info.Kind == Special {
		return found, err
	}
	if info.Kind == Symlink {
		found.Meta = Meta{UID: info.UID, GID: info.GID}
		found.Target, err = d.readlink(name)
		return found, WrapError("read", d.Path(name), err)
	}
	file, err := d.open(name, os.O_RDONLY)
	if err != nil {
		return found, WrapError("open", d.Path(name), err)
	}
	defer file.Close()
	err = found.read(ctx, file, keep)
	return found, WrapError("read", d.Path(name), err)
}

func (s *Snapshot) read(ctx context.Context, file *os.File, keep int64) (err error) {
	s.Info, err = fstat(file)
	if err != nil {
		return err
	}
	s.Kind, s.Meta = s.Info.Kind, Meta{Mode: s.Info.Mode, UID: s.Info.UID, GID: s.Info.GID}
	s.Meta.Xattrs, err = readXattrs(file)
	if err != nil || s.Kind != File || keep == MetaOnly {
		return err
	}
	if s.Info.Size > keep {
		s.Content, err = HashContent(ctx, file)
		return err
	}
	// A growing file is read only up to its size at the time of the fstat.
	s.Data, err = readUpTo(progress.Reader(ctx, file), s.Info.Size, s.Info.Size)
	if err == nil {
		s.Content = ContentOf(s.Data)
	}
	return err
}

type copyBuffer [256 << 10]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// HashContent reads r to its end and returns the hash, size and line count of its bytes.
func HashContent(ctx context.Context, r io.Reader) (Content, error) {
	buffer := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	digest := NewDigest()
	_, err := io.CopyBuffer(digest, progress.Reader(ctx, r), buffer[:])
	return digest.Content(), err
}
