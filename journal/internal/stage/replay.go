package stage

import (
	"bytes"
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/git"
	"undofs/internal/text"
	"undofs/journal/internal/history/changes"
	"undofs/journal/reviewed"
)

// version is a file in its work tree form. The zero value is an absent file.
type version struct {
	mode    git.Mode
	content []byte
}

func (v version) exists() bool { return v.mode != "" }

// hasContent compares everything but the executable bit.
func (v version) hasContent(other version) bool {
	return v.exists() == other.exists() && (v.mode == git.Symlink) == (other.mode == git.Symlink) && bytes.Equal(v.content, other.content)
}

func (v version) equal(other version) bool { return v.mode == other.mode && v.hasContent(other) }

func (v version) isRegular() bool { return v.mode == git.Plain || v.mode == git.Executable }

func toMode(kind fsops.Kind, permissions uint32) git.Mode {
	switch {
	case kind == fsops.Symlink:
		return git.Symlink
	case kind != fsops.File:
		return ""
	case permissions&0o100 != 0:
		return git.Executable
	}
	return git.Plain
}

// replay applies the parts of one file's work to its index entry.
type replay struct {
	read             changes.ContentReader
	parts            []reviewed.Part
	original, onDisk version

	result version
	// conflict is the reason why the work does not apply, or "".
	conflict string
	// isPartlyGone means that some work is omitted because the work tree no longer has it.
	isPartlyGone bool
}

func (r *replay) run() error {
	r.result = r.original
	if slices.ContainsFunc(r.parts, func(part reviewed.Part) bool { return part.Steps.Last().Dropped }) {
		if !r.original.hasContent(r.onDisk) {
			r.conflict = reasonDropped
		}
		return nil
	}
	var failed []int
	for i, part := range r.parts {
		before, after, err := r.readPart(part)
		if err != nil {
			return err
		}
		// The undo of some lines applies only where those lines are staged.
		if !r.apply(before, after) && !part.Steps[0].Partial {
			failed = append(failed, i)
		}
	}
	r.dropGoneEdits()
	for _, i := range failed {
		if err := r.checkSuperseded(r.parts[i], r.parts[i+1:]); err != nil {
			return err
		}
	}
	return nil
}

// readPart returns the file before and after part.
func (r *replay) readPart(part reviewed.Part) (before, after version, err error) {
	step := part.Steps.Last()
	start := r.result.content[:min(step.Offset, int64(len(r.result.content)))] // the journal has only the end of a large file
	readState := func(state fsops.State) (version, error) {
		content, err := r.read(state.Content)
		return version{toMode(state.Kind, state.Meta.Mode), slices.Concat(start, content, []byte(state.Target))}, err
	}
	if after, err = readState(step.After); err != nil || part.Before != nil {
		return version{after.mode, part.Before}, after, err
	}
	before, err = readState(step.Before)
	return before, after, err
}

// apply carries the difference from before to after over to the result, as far as it has no conflict.
func (r *replay) apply(before, after version) (ok bool) {
	if before.isRegular() && after.isRegular() && r.result.isRegular() && before.mode != after.mode {
		r.result.mode = after.mode
	}
	switch {
	case r.result.hasContent(after) || before.hasContent(after):
		return true
	case r.result.hasContent(before):
		if !r.result.isRegular() || !after.isRegular() {
			r.result.mode = after.mode
		}
		r.result.content = after.content
		return true
	case !after.exists() && before.isRegular() && r.result.isRegular() && equalsIgnoringLineEndings(r.result.content, before.content):
		r.result = after // with core.autocrlf, the work tree need not have the line endings of a checkout
		return true
	case !before.exists() && after.exists() && r.result.exists() && len(r.result.content) == 0:
		r.result = after // the entry is the placeholder of `git add --intent-to-add`
		return true
	case !before.exists() && after.isRegular() && r.result.isRegular():
		return isDerivedFrom(r.result.content, after.content) // it has been staged since, with later edits
	}
	merged := merge(before, r.result, after)
	if merged == nil {
		return false
	}
	ok = len(merged.Conflicts()) == 0
	merged.Parts = slices.DeleteFunc(merged.Parts, func(part diff.Part) bool { return part.Conflict })
	r.result.content = merged.encode(merged.Bytes())
	return ok
}

func equalsIgnoringLineEndings(a, b []byte) bool {
	toLF := diff.Conversion{To: "\n"}
	return bytes.Equal(toLF.Apply(a), toLF.Apply(b))
}

// isDerivedFrom reports whether content has most of the lines of original.
func isDerivedFrom(content, original []byte) bool {
	_, removed := diff.Lines(original, content).Stat()
	return 2*removed <= diff.CountLines(original)
}

// textMerge is a merge of decoded texts.
type textMerge struct {
	diff.Merged
	base, theirs []byte
	encode       func([]byte) []byte
}

// merge returns nil unless all three versions are text files.
func merge(base, ours, theirs version) *textMerge {
	texts, encode := text.DecodeForDiff(base.content, ours.content, theirs.content)
	if !base.isRegular() || !ours.isRegular() || !theirs.isRegular() || slices.ContainsFunc(texts, diff.IsBinary) {
		return nil
	}
	return &textMerge{diff.Merge(texts[0], texts[1], texts[2]), texts[0], texts[2], encode}
}

// dropGoneEdits takes out of the result the mode and the edits where the work tree is like the original entry again.
func (r *replay) dropGoneEdits() {
	if r.result.isRegular() && r.original.isRegular() && r.onDisk.mode == r.original.mode {
		r.result.mode, r.isPartlyGone = r.original.mode, r.result.mode != r.original.mode
	}
	if r.result.hasContent(r.original) || r.result.hasContent(r.onDisk) {
		return
	}
	if r.original.hasContent(r.onDisk) {
		r.result, r.isPartlyGone = r.original, true
	} else if reverting := merge(r.result, r.onDisk, r.original); reverting != nil && reverting.AlreadyApplied {
		// An edit that leads back to the original has no part in that merge if the work tree has it already.
		gone := slices.DeleteFunc(diff.Lines(reverting.base, reverting.theirs).Edits(), func(edit diff.Edit) bool {
			return slices.ContainsFunc(reverting.Parts, func(part diff.Part) bool {
				return part.BaseStart <= edit.OldStart && edit.OldEnd <= part.BaseEnd
			})
		})
		r.result.content = reverting.encode(diff.ApplyEdits(reverting.base, reverting.theirs, gone))
		r.isPartlyGone = r.isPartlyGone || len(gone) > 0
	}
}

// checkSuperseded sets conflict, unless the index already has a later version of the lines
// on which part failed: one that a later part wrote, or the one in the work tree.
func (r *replay) checkSuperseded(part reviewed.Part, laterParts []reviewed.Part) error {
	before, after, err := r.readPart(part)
	if err != nil {
		return err
	}
	failed := merge(before, r.result, after)
	isResolvedBy := func(later version) bool {
		compared := changes.CompareLines(r.result.content, later.content)
		if failed == nil || compared == nil {
			return r.result.hasContent(later)
		}
		failed.Parts = slices.DeleteFunc(failed.Conflicts(), func(conflict diff.Part) bool {
			isTouching := func(edit diff.Edit) bool { return edit.OldStart <= conflict.End && conflict.Start <= edit.OldEnd }
			return !slices.ContainsFunc(compared.Edits, isTouching)
		})
		return len(failed.Parts) == 0
	}
	for _, part := range slices.Backward(laterParts) {
		if _, later, err := r.readPart(part); err != nil || isResolvedBy(later) {
			return err
		}
	}
	switch {
	case isResolvedBy(r.onDisk):
		r.isPartlyGone = true
	case !r.original.exists():
		r.conflict = reasonUntracked
	default:
		r.conflict = reasonOverlap
	}
	return nil
}
