// Package terminal formats command output for a terminal or a pipe: colors, tables, patches, progress,
// prompts and the pager. It does not depend on the journal.
//
// Text from a user's files passes through Stream.Escape or Stream.Paint, which escape control
// characters on a terminal. In a pipe, contents are unchanged.
package terminal
