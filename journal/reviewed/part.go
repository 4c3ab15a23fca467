package reviewed

import (
	"bytes"
	"maps"
	"slices"

	"undofs/internal/diff"
	"undofs/journal/internal/history/changes"
	"undofs/journal/types"
)

// Part is work on one file that can be undone or staged.
type Part struct {
	Steps changes.Run
	// Before is nil if the part is all that its one step did. Otherwise the part is the difference from Before to the last step's After.
	Before []byte
}

// editSet holds edits of any steps of a file.
type editSet map[*edit]bool

// buildStepParts returns a part for each step that has some of selected, oldest first.
// Such a part names only its own step, so every selection that includes the step sees its undo.
func (a *attribution) buildStepParts(selected editSet) (parts []Part, err error) {
	for _, s := range a.steps {
		part := Part{Steps: changes.Run{s.RecordedStep}}
		if slices.ContainsFunc(a.edits[s], func(e *edit) bool { return !selected[e] }) {
			ranges := a.selectRanges(s, selected)
			if len(ranges) == 0 {
				continue
			}
			compared, err := a.compareStep(s)
			if err != nil {
				return nil, err
			}
			part.Before = omitEdits(compared, ranges)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func (a *attribution) selectRanges(s *step, selected editSet) map[diff.Edit]bool {
	ranges := map[diff.Edit]bool{}
	for _, e := range a.edits[s] {
		if selected[e] && e.hasText() {
			ranges[e.Edit] = true
		}
	}
	return ranges
}

// omitEdits returns the newer version of compared without the omitted edits. It is never nil.
func omitEdits(compared *changes.LineDiff, omitted map[diff.Edit]bool) []byte {
	return append([]byte{}, compared.Apply(func(e diff.Edit) bool { return !omitted[e] })...)
}

// buildHunkParts returns the parts that make up the hunks for which isSelected is true. They are edits of single steps
// if those have exactly that effect. They do not if the net diff shows one edit as several hunks, and then the part spans the steps.
func (a *attribution) buildHunkParts(isSelected func(*hunk) bool) (parts []Part, err error) {
	exact := editSet{}
	for _, p := range a.patches {
		ranges, isInHunks := map[diff.Edit]bool{}, map[*line]bool{}
		for _, h := range p.hunks {
			if isSelected(h) {
				ranges[h.Edit] = true
				for _, l := range h.lines {
					isInHunks[l] = !l.isUndone
				}
			}
		}
		if len(ranges) == 0 {
			continue
		}
		selected, content := editSet{}, p.compared.New
		var authors changes.Run
		var overlapped []*edit
		isExact := true
		for _, s := range slices.Backward(a.steps) {
			isAuthor := s.Ref == toRef(p.LastStep)
			for _, e := range a.edits[s] {
				if slices.ContainsFunc(e.lines, func(l *line) bool { return isInHunks[l] }) {
					selected[e], isAuthor = true, isAuthor || !s.isCancelled && !s.Ref.After(toRef(p.LastStep))
				}
			}
			if isAuthor {
				authors = slices.Insert(authors, 0, s.RecordedStep)
			}
			if content, overlapped, err = a.revertEdits(s, selected, content); err != nil {
				return nil, err
			}
			isExact = isExact && len(overlapped) == 0
		}
		if isExact && bytes.Equal(content, revertRanges(p.compared, ranges)) {
			maps.Copy(exact, selected)
		} else {
			parts = append(parts, Part{Steps: authors, Before: omitEdits(p.compared, ranges)})
		}
	}
	stepParts, err := a.buildStepParts(exact)
	return append(parts, stepParts...), err
}

// revertRanges is omitEdits for decoded text.
func revertRanges(compared *changes.LineDiff, ranges map[diff.Edit]bool) []byte {
	others := slices.DeleteFunc(slices.Clone(compared.Edits), func(e diff.Edit) bool { return ranges[e] })
	return diff.ApplyEdits(compared.Old, compared.New, others)
}

// revertEdits reverts the selected edits of s in the text content, except those that overlap later work, which it returns.
// A nil content stands for the version that s left.
func (a *attribution) revertEdits(s *step, selected editSet, content []byte) (result []byte, overlapped []*edit, err error) {
	ranges := a.selectRanges(s, selected)
	if len(ranges) == 0 && content != nil {
		return content, nil, nil
	}
	compared, err := a.compareStep(s)
	if compared == nil {
		return content, nil, err
	}
	if content == nil {
		content = compared.New
	}
	merged := diff.Merge(compared.New, content, revertRanges(compared, ranges))
	for _, conflict := range merged.Conflicts() {
		for _, e := range a.edits[s] {
			if selected[e] && conflict.BaseStart <= e.NewStart && e.NewEnd <= conflict.BaseEnd {
				overlapped = append(overlapped, e)
			}
		}
	}
	merged.Parts = slices.DeleteFunc(merged.Parts, func(part diff.Part) bool { return part.Conflict })
	return merged.Bytes(), overlapped, nil
}

// selectEdits returns the edits in the given state. ok is false if some edit is partly kept, so that only hunks can be selected.
func (a *attribution) selectEdits(state types.ReviewState) (selected editSet, ok bool) {
	selected, ok = editSet{}, true
	for _, e := range a.listEdits() {
		selected[e] = getState(e.lines) == state
		ok = ok && getState(e.lines) != types.StatePartlyKept
	}
	return selected, ok
}

func hasState(state types.ReviewState) func(*hunk) bool {
	return func(h *hunk) bool { return getState(h.lines) == state }
}

// buildUnkeptParts returns the work that is not kept and on which no remaining work builds. isBlocked reports any other.
func (a *attribution) buildUnkeptParts() (parts []Part, isBlocked bool, err error) {
	selected, ok := a.selectEdits(types.StateNew)
	if !ok {
		parts, err = a.buildHunkParts(hasState(types.StateNew))
		return parts, slices.ContainsFunc(a.hunks, hasState(types.StatePartlyKept)), err
	}
	var content []byte
	hasLaterWork, hasLaterRewrite := false, false // that stays: any, and one that replaces the whole contents
	for _, s := range slices.Backward(a.steps) {
		hasText := slices.ContainsFunc(a.edits[s], (*edit).hasText)
		isRewrite := !s.IsMove() && (!hasText && !s.Before.SameContent(s.After) || !s.Before.Exists() || !s.After.Exists())
		required := a.edits[s]
		if s.IsMove() || !hasLaterRewrite && (!hasLaterWork || !isRewrite) {
			if content, required, err = a.revertEdits(s, selected, content); err != nil {
				return nil, false, err
			}
		}
		for _, e := range required {
			isBlocked, selected[e] = isBlocked || selected[e], false
		}
		stays := slices.ContainsFunc(a.edits[s], func(e *edit) bool { return !selected[e] && getState(e.lines) != types.StateUndone })
		hasLaterWork, hasLaterRewrite = hasLaterWork || stays, hasLaterRewrite || stays && isRewrite
	}
	parts, err = a.buildStepParts(selected)
	return parts, isBlocked, err
}
