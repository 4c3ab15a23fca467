// Package history queries the recorded entries: which a scope selects, which steps are undone, and where a file is now.
//
// Invariants:
//   - It modifies no file and no entry.
//   - A [Reader] shows the history as of its creation. After its first error, its methods return zero values.
//   - [Read] holds the lock only in short slices, however long its function runs.
//   - No returned change includes a path that the scope's boundary hides.
package history
