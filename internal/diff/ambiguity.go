package diff

// boundedEdit is an edit with the range [from, to) of old lines that it may have touched.
//
// Where lines repeat or move, an equally short diff can put the same edit elsewhere.
// A merge must not depend on which diff was computed, so the range covers those positions too.
type boundedEdit struct {
	Edit
	from, to int
	// regroupable means that another diff could divide this edit and an adjacent one differently.
	regroupable bool
}

// boundEdits returns the edits with their ranges, in order.
func (d Diff) boundEdits() []boundedEdit {
	edits := make([]boundedEdit, len(d.edits))
	for i := range edits {
		edits[i] = d.boundEdit(i)
		if i > 0 && d.canRegroup(d.edits[i-1], d.edits[i]) {
			previous, current := &edits[i-1], &edits[i]
			previous.to, current.from = current.OldStart, previous.OldEnd
			previous.regroupable, current.regroupable = true, true
		}
	}
	return edits
}

// boundEdit extends d.edits[index] over the adjacent lines that repeat one of its lines.
func (d Diff) boundEdit(index int) boundedEdit {
	edit := d.edits[index]
	changed := map[string]int{}
	countLines(changed, d.oldLines, edit.OldStart, edit.OldEnd)
	countLines(changed, d.newLines, edit.NewStart, edit.NewEnd)
	low, high := 0, d.oldLines.len()
	if index > 0 {
		low = d.edits[index-1].OldEnd
	}
	if index+1 < len(d.edits) {
		high = d.edits[index+1].OldStart
	}
	bounded := boundedEdit{Edit: edit, from: edit.OldStart, to: edit.OldEnd}
	for bounded.from > low && changed[string(d.oldLines.at(bounded.from-1))] > 0 {
		bounded.from--
	}
	for bounded.to < high && changed[string(d.oldLines.at(bounded.to))] > 0 {
		bounded.to++
	}
	return bounded
}

// canRegroup reports whether a diff could match as many lines by pairing those that two
// consecutive edits remove and add, as it does by keeping the lines between them.
// Two blocks that swapped places are an example: either one may be the block that moved.
func (d Diff) canRegroup(first, second Edit) bool {
	removed := map[string]int{}
	countLines(removed, d.oldLines, first.OldStart, first.OldEnd)
	countLines(removed, d.oldLines, second.OldStart, second.OldEnd)
	pairCount := 0
	for _, edit := range []Edit{first, second} {
		for i := edit.NewStart; i < edit.NewEnd; i++ {
			if line := string(d.newLines.at(i)); removed[line] > 0 {
				removed[line]--
				pairCount++
			}
		}
	}
	return pairCount >= second.OldStart-first.OldEnd
}

func countLines(counts map[string]int, lines tokens, from, to int) {
	for i := from; i < to; i++ {
		counts[string(lines.at(i))]++
	}
}
