// Package fsops enforces the boundary around the allowed directories, and reads, walks, stages and renames inside it.
//
// A [Boundary] resolves a requested path to a canonical one (absolute, without symlinks) and checks that.
// [Open] and [OpenDir] take only canonical paths and refuse to follow a symlink in any component, and
// every change is made relative to an open [Dir]. So if a directory is replaced by a symlink after the
// check, the call fails.
package fsops
