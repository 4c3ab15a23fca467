// Package scan reads the current state of files and directories, and stores the contents that the journal lacks.
//
// A scan has two phases. The walk stats every entry, compares its fingerprint with the [Index]
// of an earlier scan, and decides which directories are saved. Then only the entries with
// a new fingerprint are read, and the tree objects above them are updated.
//
// Invariants:
//   - It holds the journal's lock only briefly, to read tree objects and to store contents.
//   - It follows no symlink.
//   - A path that cannot be saved gets an unsaved item with the reason, and never fails the scan.
//   - An index is only a cache. If it is lost or corrupt, every file is read again.
package scan
