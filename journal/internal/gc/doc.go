// Package gc implements retention, forget and verification.
//
// A prune takes an inventory of the changes and snapshots, lets the policy choose which to keep, marks the rest
// as dropped, and compacts the journal. A forget marks the versions of some files instead.
//
// Invariants:
//   - It modifies no user file, and removes no entry.
//   - Contents are marked as dropped before they leave the disk.
//   - It reads the journal under a lease, so that other processes do not wait for it.
package gc
