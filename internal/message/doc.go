// Package message formats the journal's results and errors as text, for the terminal, the tools and the pages.
//
// All user-supplied text (names, commands, prompts, file contents) passes through this package's escaping before display.
package message
