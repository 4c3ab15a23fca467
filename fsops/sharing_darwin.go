package fsops

import "os"

// macOS has no way to ask whether a file is open, or to keep it from being opened.

// HasWriter returns false.
func (d *Dir) HasWriter(string) bool { return false }

func acquireExclusiveLease(*os.File) (release func(), shared bool) { return func() {}, false }

// IsMounted is false: macOS mounts no single files.
func (d *Dir) IsMounted(string) bool { return false }
