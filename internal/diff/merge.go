package diff

import (
	"bytes"
	"slices"

	"undofs/internal/text"
)

// Part is one replacement that a merge makes in ours.
type Part struct {
	// Theirs replaces the lines [Start, End) of ours, counted from 0.
	Start, End int
	// The corresponding edits of theirs lie within the lines [BaseStart, BaseEnd) of the base.
	BaseStart, BaseEnd int
	Base, Ours, Theirs []byte
	// Conflict means that ours has edited these lines too, so the replacement discards that edit.
	Conflict bool
}

// Merged is ours with the replacements that apply the edits of theirs to it.
type Merged struct {
	// Parts are in order. A caller may remove any of them before calling Bytes.
	Parts []Part
	// AlreadyApplied means that ours already has some of the edits of theirs.
	AlreadyApplied bool
	ours           tokens
}

// Merge applies the edits that turn base into theirs to ours: a three-way merge by lines.
//
// To undo a change, pass the file after it as base, the current file as ours, and
// the file before it as theirs.
//
// Edits conflict if they touch the same lines or insert at the same position, or if
// repeated lines make that ambiguous. If ours converted the line endings or the
// indentation unit of the whole file, base and theirs are converted likewise first.
// Any other change of whitespace is an ordinary edit.
func Merge(base, ours, theirs []byte) Merged {
	baseLines, ourLines, theirLines := splitLines(base), splitLines(ours), splitLines(theirs)
	if bytes.Equal(ours, theirs) {
		return Merged{AlreadyApplied: !bytes.Equal(base, theirs), ours: ourLines}
	}
	// In this direction, the edits of theirs are the hunks that a diff of the undone change shows.
	theirEdits := reverseEdits(compare(theirLines, baseLines).edits)
	if format := detectReformatting(baseLines, ourLines, theirLines); format != (reformatting{}) {
		baseLines, theirLines = format.apply(baseLines), format.apply(theirLines)
	}
	m := merger{ours: newSide(compare(baseLines, ourLines)), theirs: newSide(Diff{baseLines, theirLines, theirEdits})}
	merged := Merged{ours: ourLines}
	for len(m.theirs.remaining) > 0 {
		for _, part := range m.resolve(m.takeRegion()) {
			if bytes.Equal(part.Ours, part.Theirs) {
				merged.AlreadyApplied = true
			} else {
				merged.Parts = append(merged.Parts, part)
			}
		}
	}
	return merged
}

// Conflicts returns the parts that discard an edit of ours.
func (m Merged) Conflicts() []Part {
	return slices.DeleteFunc(slices.Clone(m.Parts), func(part Part) bool { return !part.Conflict })
}

// Bytes returns ours with every part replaced, including those in conflict.
func (m Merged) Bytes() []byte {
	merged := make([]byte, 0, len(m.ours.data))
	appendLines := func(lines []byte) {
		// The previous line has no ending if it was the last line of its file.
		if len(lines) > 0 && endsMidLine(merged) {
			merged = append(merged, text.FindDominantEnding(m.ours.data)...)
		}
		merged = append(merged, lines...)
	}
	next := 0
	for _, part := range m.Parts {
		appendLines(m.ours.slice(next, part.Start))
		appendLines(part.Theirs)
		next = part.End
	}
	appendLines(m.ours.slice(next, m.ours.len()))
	return merged
}

func reverseEdits(edits []Edit) []Edit {
	for i, e := range edits {
		edits[i] = Edit{e.NewStart, e.NewEnd, e.OldStart, e.OldEnd}
	}
	return edits
}

type merger struct{ ours, theirs *side }

// resolve returns the replacements for one region.
func (m merger) resolve(r region) (parts []Part) {
	if len(r.ours) == 0 || len(r.theirs) == 0 {
		for _, edit := range r.theirs {
			parts = append(parts, m.applyShifted(edit.Edit, r.inOurs.NewStart-r.inOurs.OldStart))
		}
		return parts
	}
	if part, ok := m.resolveIndependent(r); ok {
		return []Part{part}
	}
	part := m.newPart(r.inTheirs, r.inOurs.NewStart, r.inOurs.NewEnd)
	part.Conflict = !bytes.Equal(part.Ours, part.Base)
	return []Part{part}
}

// applyShifted applies an edit of theirs to the same lines in ours, where they are offset lines further down.
func (m merger) applyShifted(edit Edit, offset int) Part {
	return m.newPart(edit, edit.OldStart+offset, edit.OldEnd+offset)
}

// newPart replaces the lines [start, end) of ours by those that an edit of theirs adds.
func (m merger) newPart(edit Edit, start, end int) Part {
	return Part{
		Start: start, End: end, BaseStart: edit.OldStart, BaseEnd: edit.OldEnd,
		Base:   m.ours.oldLines.slice(edit.OldStart, edit.OldEnd),
		Ours:   m.ours.newLines.slice(start, end),
		Theirs: m.theirs.newLines.slice(edit.NewStart, edit.NewEnd),
	}
}

// resolveIndependent resolves a region of one insertion and one deletion whose ranges
// overlap only in repeated lines, such as the closing braces of two functions. The
// insertion must lie on the same side of the deletion for every position of either.
func (m merger) resolveIndependent(r region) (part Part, ok bool) {
	if len(r.ours) != 1 || len(r.theirs) != 1 || r.ours[0].regroupable || r.theirs[0].regroupable {
		return Part{}, false
	}
	our := positions{m.ours.shiftUp(r.ours[0].Edit, r.ours[0].from), r.ours[0].Edit}
	their := positions{m.theirs.shiftUp(r.theirs[0].Edit, r.theirs[0].from), r.theirs[0].Edit}
	var theirsFirst bool
	switch {
	case their.last.removed() == 0 && our.last.added() == 0:
		theirsFirst, ok = insertsAbove(their, our)
	case our.last.removed() == 0 && their.last.added() == 0:
		var oursFirst bool
		oursFirst, ok = insertsAbove(our, their)
		theirsFirst = !oursFirst
	}
	switch {
	case !ok:
		return Part{}, false
	case theirsFirst:
		part = m.applyShifted(their.first, r.inOurs.NewStart-r.inOurs.OldStart)
		part.BaseEnd = their.last.OldEnd
		return part, true
	default:
		return m.applyShifted(their.last, r.inOurs.NewEnd-r.inOurs.OldEnd), true
	}
}

// positions are the first and the last at which an insertion or a deletion has the same result.
type positions struct{ first, last Edit }

// insertsAbove reports on which side of deletion the insertion lies, and whether that is certain.
func insertsAbove(insertion, deletion positions) (above, certain bool) {
	mayBeAbove := insertion.first.OldStart <= deletion.last.OldStart
	mayBeBelow := insertion.last.OldStart >= deletion.first.OldEnd
	if mayBeAbove {
		return true, !mayBeBelow && insertion.first.OldStart <= deletion.first.OldStart
	}
	return false, insertion.last.OldStart >= deletion.last.OldEnd
}
