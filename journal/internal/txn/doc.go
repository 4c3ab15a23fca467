// Package txn commits changes to the files and the history, and recovers interrupted commits.
//
// A commit records its entries, their contents and its actions, and then applies the actions in
// batches. Displaced files stay under temporary names until the whole commit
// is applied, so that it can be rolled back until then.
//
// Invariants:
//   - No target is modified before its contents are durable in the journal.
//   - No temporary file exists without a record that names it.
//   - No temporary file is removed while it holds unsaved bytes.
//   - A transaction from [Journal.Begin] starts with the files and the history consistent.
//   - Recovery is idempotent, and can be interrupted at any point.
package txn
