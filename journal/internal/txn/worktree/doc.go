// Package worktree relates a change to git: the HEAD at which it was made, which of its
// paths git ignores, which of its steps only followed HEAD, and which refs it updated.
//
// Invariants:
//   - File steps are only labelled or split. Together they still lead from the
//     same states to the same states.
//   - An ambiguous step counts as the agent's own, so that an undo restores what it
//     destroyed. A failure of git never fails a scan.
//   - git is started only if HEAD or a ref has changed, or a merge has begun or ended.
package worktree
