// Package grep finds the lines of a text that match a pattern.
//
// Go's regexp engine is far slower than a byte search, so a Pattern looks for literals that
// every match must contain and runs the engine only on the lines that have one.
package grep
