// Package journal changes files so that every change can be undone, and records the changes that other programs make.
//
// Start with [Open], then:
//
//   - [Journal.Commit] applies a [Plan] atomically. It saves the prior contents before it modifies the tree.
//   - [Journal.BeginCapture] and [Journal.EndCapture] record what another program changes between them.
//   - [Journal.History] and [Journal.NetDiff] read what was recorded.
//   - [Journal.Undo] and [Journal.Restore] revert it, as a new change.
//
// The records, queries and errors that these methods exchange are defined in [undofs/journal/types].
// Any number of processes can use one journal at once. Each first recovers any commit that a crash has interrupted.
package journal
