// Package projects finds a project's root, and detects that its directory was renamed.
//
// A project is a server's allowed directory or a child of it, the root of a scan, or the root of a git work tree.
// Its identity is its inode and creation time. When it is found at another path, a [store.Rename] is recorded,
// and the store returns its earlier entries with the new path from then on.
//
// Invariants:
//   - No entry is modified.
//   - A move that is recorded as a step gets no [store.Rename].
//   - A filesystem without creation times has no projects, since inode numbers are reused.
package projects
