package undo

import (
	"fmt"

	"undofs/journal/types"
)

// Request is a [types.Undo] with the predicates that planning needs.
type Request types.Undo

// isRange reports whether the request selects any number of changes, rather than one.
func (r Request) isRange() bool { return r.ID == 0 && !r.Redo && r.All }

func (r Request) isPartial() bool { return len(r.Lines) > 0 || len(r.Reverts) > 0 }

// isExplicit reports whether the request names exactly what to revert. An ambiguous
// author is then no reason to skip a step, and an obstacle is a conflict.
func (r Request) isExplicit() bool { return r.ID != 0 || r.Redo || r.isPartial() }

// overridesGuards reports whether the request also reverts steps from another branch, and changed ignored files.
func (r Request) overridesGuards() bool { return r.Force && r.isExplicit() }

func (r Request) validate() error {
	if len(r.Lines) > 0 && len(r.Paths) != 1 {
		return fmt.Errorf("line ranges need exactly one path, got %d", len(r.Paths))
	}
	for _, lines := range r.Lines {
		if lines.First < 1 || lines.Last < lines.First-1 {
			return fmt.Errorf("invalid line range %d-%d: expected 1 <= first <= last", lines.First, lines.Last)
		}
	}
	return nil
}
