// Package turns tracks which prompt each agent is working on.
//
// A turn is the work that an agent does for one prompt. An entry refers to its turn by ID. The prompts, and the
// commands that changed no file, are stored here, outside the hash chain, so that they can be erased.
//
// Invariants:
//   - Turn IDs increase, and are never reused.
//   - An event that arrives twice, through two clients' hooks, has the effect of one.
//   - A function that takes a transaction writes only if a record changes, and leaves the commit to its caller.
package turns
