// Package plan turns requests into steps, without writing anything.
//
// An [Overlay] is the state of the disk after the steps planned so far. Each request adds to it through a [Builder].
//
// Invariants:
//   - Every step is within the request's boundary.
//   - Each step starts from the state that the preceding steps leave.
//   - The contents before and after a step are in the overlay's [Bodies] or in the journal.
//   - A failed request leaves the overlay unchanged.
package plan
