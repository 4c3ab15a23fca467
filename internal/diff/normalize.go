package diff

import "bytes"

// normalize chooses one position for each insertion or deletion that is ambiguous
// among repeated lines: joined to an adjacent edit if possible, and otherwise
// the last one, which keeps blocks of code whole.
func (d *Diff) normalize() {
	normalized := d.edits[:0]
	for i := 0; i < len(d.edits); i++ {
		edit := d.edits[i]
		if last := len(normalized) - 1; last >= 0 {
			previous := normalized[last]
			if raised := d.shiftUp(edit, previous.OldEnd); raised.OldStart == previous.OldEnd {
				edit, normalized = joinEdits(previous, raised), normalized[:last]
			}
		}
		for {
			for i+1 < len(d.edits) && edit.OldEnd == d.edits[i+1].OldStart {
				i++
				edit = joinEdits(edit, d.edits[i])
			}
			if !d.canShiftDown(edit) {
				break
			}
			edit = edit.shifted(1)
		}
		normalized = append(normalized, edit)
	}
	d.edits = normalized
}

// canShiftDown reports whether edit is an insertion or a deletion that has the same result one line further down.
func (d Diff) canShiftDown(edit Edit) bool {
	return (edit.added() == 0) != (edit.removed() == 0) && edit.OldEnd < d.oldLines.len() &&
		bytes.Equal(d.oldLines.at(edit.OldStart), d.newLines.at(edit.NewStart))
}

// shiftUp returns an insertion or a deletion at the first position where it has the same result,
// but not above the old line minStart. It returns a replacement unchanged.
func (d Diff) shiftUp(edit Edit, minStart int) Edit {
	for edit.OldStart > minStart && (edit.added() == 0 || edit.removed() == 0) &&
		bytes.Equal(d.oldLines.at(edit.OldEnd-1), d.newLines.at(edit.NewEnd-1)) {
		edit = edit.shifted(-1)
	}
	return edit
}

// joinEdits returns the edit that runs from the start of first to the end of last.
func joinEdits(first, last Edit) Edit {
	return Edit{first.OldStart, last.OldEnd, first.NewStart, last.NewEnd}
}
