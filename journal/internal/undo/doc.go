// Package undo plans the inverse of recorded changes against the current tree.
//
// An undo passes through these stages:
//
//	select.go      the steps that the request names; hunks.go narrows them to lines
//	refs.go        which git refs can be restored, and so which files follow them
//	planner.go     the runs of the net effect, reverted newest first; database.go reverts a SQLite database as a unit
//	skipped.go     the steps that are listed instead of reverted; conflict.go has those that fail the undo
//	revert.go      the inverse of one delta; content.go merges it with later edits
//	repository.go  removed repositories
//	index.go       the entries of git's index that hold reverted content
//	remaining.go   what is left for the user: commits, pushes, dependencies
//
// Invariants:
//   - An undo is an ordinary change: it is committed atomically, and can be undone.
//   - Later edits are kept. If that is impossible, there is a conflict and nothing changes.
//   - Every selected step is reverted, reported as skipped or remaining, or a conflict.
//   - Repository metadata is never reverted file by file. Refs and the index are updated by git.
package undo
