// Package bench has the benchmarks that time the built binary: against the reference server, a shadow git repository,
// ripgrep and the disk's floor, and against itself at other sizes. docs/performance.md has the commands and the results.
package bench
