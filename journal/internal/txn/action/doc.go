// Package action applies one action to the disk, determines the outcome of an interrupted
// one, and rolls one back. Each kind of action has its own operation.
//
// An action has a temporary name beside its target. The new file is staged there and renamed
// into place, and the displaced file moves there. So a rollback is a rename, which works on a
// full disk, and the temporary name shows recovery whether the action was applied.
//
// Invariants:
//   - An action whose target differs from the plan fails with [plan.ErrConcurrentModification].
//   - A rollback overwrites only what the action wrote.
//   - A rollback leaves no unsaved bytes under the temporary name.
//   - Actions are independent. The caller orders them, and syncs their directories.
package action
