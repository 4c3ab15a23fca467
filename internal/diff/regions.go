package diff

import (
	"bytes"
	"slices"
)

// region is a range of the base that a merge resolves as a unit: an edit, and all
// edits that overlap it, directly or transitively.
type region struct {
	ours, theirs []boundedEdit
	// inOurs and inTheirs map the whole range to the corresponding lines of each side.
	inOurs, inTheirs Edit
}

// side is the diff from the base of a merge to one of its two descendants, with the position of the merge in it.
type side struct {
	Diff
	remaining []boundedEdit
	inRegion  []boundedEdit
	growth    int // net number of lines added by all edits taken so far
}

func newSide(d Diff) *side { return &side{Diff: d, remaining: d.boundEdits()} }

// takeRegion returns the next region. m.theirs must have a remaining edit.
func (m merger) takeRegion() region {
	ours, theirs, first := m.ours, m.theirs, m.theirs
	if len(ours.remaining) > 0 && ours.remaining[0].precedes(theirs.remaining[0]) {
		first = ours
	}
	from := first.remaining[0].from
	ourStart, theirStart := from+ours.growth, from+theirs.growth
	ours.inRegion, theirs.inRegion = nil, nil
	for to := first.takeEdit(); ; {
		switch {
		case ours.overlaps(to, theirs):
			to = max(to, ours.takeEdit())
		case theirs.overlaps(to, ours):
			to = max(to, theirs.takeEdit())
		default:
			return region{
				ours: ours.inRegion, inOurs: Edit{from, to, ourStart, to + ours.growth},
				theirs: theirs.inRegion, inTheirs: Edit{from, to, theirStart, to + theirs.growth},
			}
		}
	}
}

func (e boundedEdit) precedes(other boundedEdit) bool {
	return e.from < other.from || e.from == other.from && e.to < other.to
}

// takeEdit adds the next edit to the region, and returns the end of its range.
func (s *side) takeEdit() int {
	edit := s.remaining[0]
	s.remaining = s.remaining[1:]
	s.inRegion = append(s.inRegion, edit)
	s.growth += edit.added() - edit.removed()
	return edit.to
}

// overlaps reports whether the next edit belongs to the region that currently ends at line end.
func (s *side) overlaps(end int, other *side) bool {
	if len(s.remaining) == 0 || s.remaining[0].from > end {
		return false
	}
	next := s.remaining[0]
	// Adjacent edits conflict if both are insertions, whose order is undefined,
	// or if both add the same line, which the result would contain twice.
	return next.from < end || slices.ContainsFunc(other.inRegion, func(edit boundedEdit) bool {
		return edit.to == end && (edit.removed() == 0 && next.removed() == 0 || addSameLine(s, next.Edit, other, edit.Edit))
	})
}

// addSameLine disregards leading and trailing whitespace.
func addSameLine(a *side, inA Edit, b *side, inB Edit) bool {
	added := map[string]bool{}
	for i := inA.NewStart; i < inA.NewEnd; i++ {
		added[string(bytes.TrimSpace(a.newLines.at(i)))] = true
	}
	for i := inB.NewStart; i < inB.NewEnd; i++ {
		if added[string(bytes.TrimSpace(b.newLines.at(i)))] {
			return true
		}
	}
	return false
}
