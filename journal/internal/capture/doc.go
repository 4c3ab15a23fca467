// Package capture records the changes that other programs make, and decides which call made each.
//
// A call is the interval between a tool's opening and closing events. Each event, prompt and end of a turn starts
// a scan (scan.go). Package detect finds the differences, decideAuthor (author.go) gives each a verdict, and the steps
// with equal verdicts become one entry (attribute.go, record.go). A verdict that depends on how a call
// will end is recorded as uncertain, and revised when that call ends (claim.go).
//
// Invariants:
//   - Every difference is recorded once, whoever its author is.
//   - A call stays open until a scan of all its roots has been recorded.
//   - The calls and the snapshots are saved with a scan's last entry, so after a crash the next scan records the rest.
package capture
