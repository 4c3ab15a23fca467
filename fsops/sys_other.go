//go:build !linux

package fsops

import "os"

// startWriteback does nothing: only Linux has sync_file_range.
func startWriteback(*os.File) {}

// GrowPipe does nothing: only Linux can resize a pipe.
func GrowPipe(*os.File) {}

// ListMappedInodes returns nil, since this system does not list other processes' mappings.
func ListMappedInodes() map[uint64]bool { return nil }
