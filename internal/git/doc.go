// Package git reads a repository's ignore rules, index, refs and reflog, and makes
// the few writes that an undo needs.
//
// Invariants:
//   - Only the functions in write.go modify a repository, and they do so by running git.
//     All others take no locks, and no repository's configuration can make them run a program.
//   - Queries that every scan makes are served from git's files, each parsed again only
//     when it has changed. git is started for history, and for formats not parsed here.
//   - Like git, it skips a file that it cannot read. Ignore rules also work without
//     git, and outside a repository.
//
// Paths are canonical and absolute, unless a comment calls them relative: those
// start at the root of the work tree and have forward slashes.
package git
