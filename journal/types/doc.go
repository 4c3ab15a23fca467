// Package types defines the plain data that package journal takes and returns: selections, changes, diffs,
// summaries and typed errors. It performs no I/O.
package types
