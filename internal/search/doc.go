// Package search finds the lines of files that match a pattern, several files at once.
//
// Memory depends on the longest line and on the matches kept, not on a file's size.
// A file whose encoding may hide a match is reported, never skipped silently.
package search
