// Package reviewed stores a reviewer's decisions and comments, and projects them onto net diffs.
// Journal.Review in package journal returns a [Review]. The package-level functions are for the journal's own use.
//
// A decision is stored on the lines that one step added or removed, so it does not depend on a line's
// text or current position. A net diff's hunk consists of such lines, possibly from several steps, and an
// [attribution] finds them. Every selection that includes a step therefore shows the same decision for it.
//
// Keeping changes no file and no entry, and does not prevent an undo.
package reviewed
