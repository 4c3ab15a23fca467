// Package detect finds the changes that other programs have made: it scans some roots, and
// compares the result with the expected state, which is the last snapshot with the later steps applied.
// A change that was recorded by other means is therefore never recorded again.
//
// The caller decides which roots to scan and who the author of each step is.
//
// Invariants:
//   - A scan runs without the lock. It is recorded only if no change and no other scan
//     has touched its roots in the meantime, and is repeated otherwise.
//   - Only one process at a time runs the first scan of a tree.
package detect
