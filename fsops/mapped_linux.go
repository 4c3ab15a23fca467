package fsops

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// ListMappedInodes returns the inodes of the files that any visible process has in a shared mapping, as a set.
func ListMappedInodes() map[uint64]bool {
	inodes := map[uint64]bool{}
	paths, _ := filepath.Glob("/proc/[0-9]*/maps")
	for _, path := range paths {
		maps, _ := os.ReadFile(path)
		// The fields are address, permissions, offset, device, inode and path.
		for line := range strings.Lines(string(maps)) {
			if _, rest, _ := strings.Cut(line, " "); len(rest) > 3 && rest[3] == 's' {
				inode, _ := strconv.ParseUint(strings.Fields(rest)[3], 10, 64)
				inodes[inode] = true
			}
		}
	}
	return inodes
}
