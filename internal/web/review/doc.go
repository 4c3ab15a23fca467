// Package review serves the page on which a user reads an agent's changes, and keeps, undoes, comments on or stages them.
//
// The page is the files in assets, served unmodified. It receives data and styled text as JSON, never markup.
//
// Invariants:
//   - Every request passes the guard, and reads the journal through a boundary around one directory.
//   - Only a POST changes anything. Files change only through an ordinary undo or restore.
//   - A POST names the version of the diff that the user saw, and fails with errStale if that is not the current one.
package review
