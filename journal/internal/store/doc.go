// Package store keeps the journal's records and contents, and the lock through
// which any number of processes share them. docs/format.md describes the files.
//
// The journal is a bbolt database with a write-ahead log (WAL) in front of it:
//
//	write -> memtable -> Commit: one WAL frame, one sync -> checkpoint: one bbolt transaction
//	read  <- memtable, then database
//
// A [Tx] applies each mutation to the memtable, an in-memory B-tree for each bucket. [Tx.Commit] appends
// the mutations to the WAL as one frame, which takes one sync where a bbolt commit takes two. At the start
// of a transaction, a process replays into its memtable the frames that other processes have added.
//
// A checkpoint writes the whole memtable to the database, increments the generation stored there, and restarts
// the WAL with that generation. It runs when the WAL is full, for a commit that is too large for a frame, and when a
// process becomes idle or exits. Deleted contents stay in the database until [Store.Compact] rewrites it.
//
// Invariants:
//   - Only frames of the database's generation are valid, so a crash during a checkpoint loses and repeats nothing.
//   - A commit is one frame or one bbolt transaction, so it is atomic.
//   - The files are accessed only under the lock. State cached between transactions is validated at the start of each.
//   - A chunk is immutable, and its number is never reused.
package store
