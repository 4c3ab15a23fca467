//go:build !linux

package fsops

import (
	"path/filepath"
	"time"
)

// BirthTime returns when name was created, in Unix nanoseconds, or 0 if the filesystem does not record that.
func (d *Dir) BirthTime(name string) int64 {
	_, created, _ := statPath(filepath.Clean(d.Path(name)))
	return created
}

// FileClock returns a lower bound, in Unix nanoseconds, on the timestamps of files created from now on.
// Those may lag the real-time clock by one tick.
func FileClock() int64 {
	const tick = 16 * time.Millisecond
	return time.Now().Add(-tick).UnixNano()
}

// IsLocal returns false: no filesystem here is known to update a directory's ctime for every added or removed entry.
func (*Dir) IsLocal() bool { return false }
