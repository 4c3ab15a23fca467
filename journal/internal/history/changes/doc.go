// Package changes computes the net effect of recorded changes, their diffs and summaries, and the author of each line.
//
// Diffs, summaries, `last` and undo share the stages of the net effect:
//
//	[SelectEntries]  the selected changes, without outside changes
//	[ActiveSteps]    without the steps that were undone since
//	[NetEffect]      without rewound steps, and with those that followed git's HEAD set apart
//	[CancelSteps]    without the steps and ref updates that cancel out, judged by their states
//	[JoinDeltas]     one difference for each contiguous series of steps on a file
//	[MergeDeltas]    joined across unselected edits by a three-way merge
//
// Invariants:
//   - It modifies nothing.
//   - It holds the lock only in short slices, and each result is consistent with one version of the history.
package changes
