package reviewed

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// attribution assigns the lines of a file's steps to the hunks of its net diff.
// It keeps only the versions in patches, and reads the others again when it needs them.
type attribution struct {
	*file
	read    changes.ContentReader
	edits   map[*step][]*edit
	patches []*patch
	hunks   []*hunk // of all patches
}

// patch is a part of the net diff.
type patch struct {
	types.FilePatch
	compared *changes.LineDiff
	hunks    []*hunk
}

// hunk is an edit of the net diff, with the lines of the steps that produced it.
type hunk struct {
	diff.Edit
	id    string
	lines []*line
}

func newAttribution(f *file, patches []types.FilePatch, read changes.ContentReader) (*attribution, error) {
	a := &attribution{file: f, read: read, edits: map[*step][]*edit{}}
	for _, filePatch := range patches {
		p := &patch{FilePatch: filePatch, compared: changes.CompareLines(filePatch.Old, filePatch.New)}
		if p.compared != nil && p.Before.Kind != fsops.Symlink && p.After.Kind != fsops.Symlink {
			for _, changed := range p.compared.Edits {
				p.hunks = append(p.hunks, &hunk{Edit: changed})
			}
		}
		a.patches, a.hunks = append(a.patches, p), append(a.hunks, p.hunks...)
	}
	for _, s := range f.steps {
		if err := a.addStep(s); err != nil {
			return nil, err
		}
	}
	lines := listLines(a.listEdits())
	for _, l := range lines {
		if l.hunk != nil {
			l.hunk.lines = append(l.hunk.lines, l)
		}
	}
	for _, h := range a.hunks {
		if len(h.lines) == 0 {
			h.takeNearestLine(lines)
		}
	}
	counts := map[*line]int{}
	for _, h := range a.hunks {
		first := h.lines[0]
		counts[first]++
		h.id = fmt.Sprint(first.step.Ref.ID, first.step.Ref.Step, first.number, counts[first])
	}
	return a, nil
}

func (a *attribution) compareStep(s *step) (*changes.LineDiff, error) {
	return changes.NewDelta(s.RecordedStep).CompareLines(a.read)
}

func (a *attribution) addStep(s *step) error {
	compared, err := a.compareStep(s)
	if err != nil {
		return err
	}
	a.edits[s] = buildEdits(s, compared)
	// An edit that its own patch does not show may repeat one of an earlier patch, which was undone in between.
	for i, p := range slices.Backward(a.patches) {
		if compared != nil && len(p.hunks) > 0 && (i == 0 || s.Ref.After(toRef(a.patches[i-1].LastStep))) {
			p.assignEdits(a.edits[s], compared)
		}
	}
	if !s.isUndo {
		return nil
	}
	// Where the net diff cannot merge an undo into the work that it reverts, it shows the undo's edits as hunks.
	markUndone(a.edits[s])
	return a.markOverwritten(s, compared)
}

func toRef(id types.StepID) store.Ref { return store.Ref{ID: id.Change, Step: id.Index} }

// markOverwritten marks the lines of earlier steps that undo reverts. It merges undo into the version that each step left.
func (a *attribution) markOverwritten(undo *step, undone *changes.LineDiff) error {
	for _, s := range a.listOverwritable(undo.RecordedStep) {
		compared, err := a.compareStep(s)
		if err != nil {
			return err
		}
		if compared == nil || undone == nil {
			markUndone(a.edits[s])
			continue
		}
		oldLines := slices.Collect(diff.SplitLines(compared.Old))
		parts := diff.Merge(undone.Old, compared.New, undone.New).Parts
		if !slices.Contains(undo.Reverts, s.Ref) && len(undo.Reverts) > 0 && undo.Reverts[0].After(s.Ref) {
			// A conflict may be the revert of a later step, which returns to lines that had already replaced those of s.
			parts = slices.DeleteFunc(parts, func(part diff.Part) bool { return part.Conflict })
		}
		for _, part := range parts {
			for _, e := range a.edits[s] {
				e.markRevertedLines(part, oldLines)
			}
		}
	}
	return nil
}

// assignEdits adds each line of one step's edits to the hunk at its position: a removed line on the patch's old side, and an
// added one on its new side. A line that the patch shows as unchanged goes with the rest of its edit.
func (p *patch) assignEdits(edits []*edit, compared *changes.LineDiff) {
	toOld, toNew := compareTexts(compared.Old, p.compared.Old), compareTexts(compared.New, p.compared.New)
	for _, e := range edits {
		if !e.hasText() || e.lines[0].hunk != nil {
			continue
		}
		var first *hunk
		for _, l := range e.lines {
			if l.number < 0 {
				start, end := diff.MapRange(toOld, -l.number-1, -l.number)
				l.hunk = p.findHunk(start, end, func(h *hunk) (int, int) { return h.OldStart, h.OldEnd })
				l.position, _ = diff.MapRange(p.compared.Edits, start, end)
			} else {
				start, end := diff.MapRange(toNew, l.number-1, l.number)
				l.hunk, l.position = p.findHunk(start, end, func(h *hunk) (int, int) { return h.NewStart, h.NewEnd }), start
			}
			first = cmp.Or(first, l.hunk)
		}
		for _, l := range e.lines {
			l.hunk = cmp.Or(l.hunk, first)
		}
	}
}

// compareTexts returns the edits between two decoded texts, apart from a conversion of line endings.
func compareTexts(before, after []byte) []diff.Edit {
	return diff.Lines(diff.FindConversion(before, after).Apply(before), after).Edits()
}

// findHunk returns the first hunk whose range on one side overlaps [start, end) or, if that is empty, touches it.
func (p *patch) findHunk(start, end int, getRange func(*hunk) (start, end int)) *hunk {
	if start == end {
		start, end = start-1, end+1
	}
	index := sort.Search(len(p.hunks), func(i int) bool {
		_, hunkEnd := getRange(p.hunks[i])
		return hunkEnd > start
	})
	if index < len(p.hunks) {
		if hunkStart, _ := getRange(p.hunks[index]); hunkStart < end {
			return p.hunks[index]
		}
	}
	return nil
}

// takeNearestLine gives a hunk without lines one to hold its decision, preferably one from a hunk that has others.
// Among equal lines, the net diff has then chosen other ones than the steps did.
func (h *hunk) takeNearestLine(lines []*line) {
	getDistance := func(l *line) int {
		if l.number == 0 || l.isUndone || l.hunk != nil && len(l.hunk.lines) == 1 {
			return math.MaxInt
		}
		return max(l.position-h.NewEnd, h.NewStart-l.position)
	}
	nearest := slices.MinFunc(lines, func(a, b *line) int { return cmp.Compare(getDistance(a), getDistance(b)) })
	if previous := nearest.hunk; previous != nil && len(previous.lines) > 1 {
		previous.lines = slices.DeleteFunc(previous.lines, func(l *line) bool { return l == nearest })
	}
	nearest.hunk, h.lines = h, []*line{nearest}
}

func (a *attribution) listEdits() (edits []*edit) {
	for _, s := range a.steps {
		edits = append(edits, a.edits[s]...)
	}
	return edits
}

// listVisibleLines returns the lines that the net diff shows, with its moves and modes.
func (a *attribution) listVisibleLines() []*line {
	lines := listLines(a.listEdits())
	if len(a.hunks) == 0 {
		return lines
	}
	lines = slices.DeleteFunc(lines, func(l *line) bool { return l.number != 0 || l.step.isCancelled })
	for _, h := range a.hunks {
		lines = append(lines, h.lines...)
	}
	return lines
}

// findHunks returns the attribution of f, and its hunks with the given ids.
func (r *Review) findHunks(ctx context.Context, f *file, ids []string) (*attribution, []*hunk, error) {
	a, err := r.attribute(ctx, f)
	if err != nil {
		return nil, nil, err
	}
	hunks := slices.DeleteFunc(slices.Clone(a.hunks), func(h *hunk) bool { return !slices.Contains(ids, h.id) })
	if len(hunks) != len(ids) {
		return nil, nil, types.ErrNoSuchHunk
	}
	return a, hunks, nil
}
