// Package edit replaces text in a file's contents and preserves every other byte.
//
// Start at [Apply]. For each edit it finds the matches (match.go), then renders the replacement with
// the file's indentation and line endings (replace.go). An ambiguous edit is an error, and the error
// for one with no match quotes the closest lines (nomatch.go). Time is linear in the file's size.
package edit
