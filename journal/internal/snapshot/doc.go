// Package snapshot stores the results of scans, and reconstructs the state of a path at any revision.
//
// A scan of a [Root] produces a [Snapshot]: one [Item], which for a directory refers to a tree object
// by hash, so an unchanged directory takes no space. The state at a revision is the last snapshot
// before it, with the later steps applied in a [View]. A [Reader] reads all of that, and two states
// are compared as a [Pair] of [Node] values, which skips equal subtrees.
//
// Package scan reads the disk, package detect turns a scan into steps, and package restore writes a past state.
//
// Invariants:
//   - A snapshot includes the effect of every change up to its After, and of no later one.
//   - Snapshots and tree objects are immutable. Contents that forget has erased remain
//     referenced by them, and count as unsaved.
//   - The journal has every other content that a snapshot refers to.
package snapshot
