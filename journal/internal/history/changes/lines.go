package changes

import (
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/text"
	"undofs/journal/internal/history"
)

// LineDiff is the edits between two versions of a text file, apart from a conversion of its line endings.
type LineDiff struct {
	// Old and New are decoded, and Old has the line endings of New.
	Old, New   []byte
	Edits      []diff.Edit
	Conversion diff.Conversion

	encode func([]byte) []byte
}

// CompareLines returns the edits between two contents, or nil if either is binary.
func CompareLines(before, after []byte) *LineDiff {
	versions, encode := text.DecodeForDiff(before, after)
	if slices.ContainsFunc(versions, diff.IsBinary) {
		return nil
	}
	conversion := diff.FindConversion(versions[0], versions[1])
	d := &LineDiff{Old: conversion.Apply(versions[0]), New: versions[1], Conversion: conversion, encode: encode}
	d.Edits = diff.Lines(d.Old, d.New).Edits()
	return d
}

// CompareLines returns the edits of the delta, or nil unless each side is a readable text file or absent.
func (d Delta) CompareLines(read ContentReader) (*LineDiff, error) {
	isOtherKind := func(state fsops.State) bool { return state.Exists() && state.Kind != fsops.File }
	if d.Steps[0].IsMove() || d.isDropped() || d.isLarge() || isOtherKind(d.Before) || isOtherKind(d.After) {
		return nil, nil
	}
	before, after, err := d.ReadSides(read)
	return CompareLines(before, after), err
}

// Apply returns the file's bytes with only the edits for which isApplied is true, and with the line endings of New.
func (d *LineDiff) Apply(isApplied func(diff.Edit) bool) []byte {
	edits := slices.DeleteFunc(slices.Clone(d.Edits), func(edit diff.Edit) bool { return !isApplied(edit) })
	return d.encode(diff.ApplyEdits(d.Old, d.New, edits))
}

// Merge is a file with the replacements that revert a delta's edits in it.
type Merge struct {
	diff.Merged
	encode func([]byte) []byte
}

// Bytes returns the file with all parts replaced, in its original encoding.
func (m *Merge) Bytes() []byte { return m.encode(m.Merged.Bytes()) }

// RevertIn reverts the delta's edits in later, a later version of its file. It returns nil if any version is binary.
func (d Delta) RevertIn(read ContentReader, later []byte) (*Merge, error) {
	before, after, err := d.ReadSides(read)
	versions, encode := text.DecodeForDiff(after, later, before)
	if err != nil || slices.ContainsFunc(versions, diff.IsBinary) {
		return nil, err
	}
	return &Merge{diff.Merge(versions[0], versions[1], versions[2]), encode}, nil
}

// revertInState is RevertIn for one of the states of step. It returns nil unless all versions are text.
func (d Delta) revertInState(reader *history.Reader, step *history.RecordedStep, state fsops.State) *Merge {
	merge, err := d.revertInBefore(reader.ReadContent, Delta{Steps: Run{step}, Before: state})
	reader.RecordError(err)
	return merge
}

// IsOverlappedBy reports whether the step later is what makes the delta's edits conflict.
func (d Delta) IsOverlappedBy(reader *history.Reader, later *history.RecordedStep) bool {
	before, after := d.revertInState(reader, later, later.Before), d.revertInState(reader, later, later.After)
	return before != nil && after != nil && len(before.Conflicts()) == 0 && len(after.Conflicts()) > 0
}

func (d Delta) revertInBefore(read ContentReader, later Delta) (*Merge, error) {
	if !d.IsMergeable() || !later.hasMergeableBefore() {
		return nil, nil
	}
	data, err := later.readBefore(read)
	if err != nil {
		return nil, err
	}
	return d.RevertIn(read, data)
}

// revertCleanly reverts the delta's edits in later.Before. It returns nil unless all revert without a conflict.
func (d Delta) revertCleanly(read ContentReader, later Delta) (*Merge, error) {
	merge, err := d.revertInBefore(read, later)
	// An edit that later.Before lacks may have been stashed, and be present again now.
	if merge == nil || merge.AlreadyApplied || len(merge.Conflicts()) > 0 || later.After.Kind == fsops.Directory {
		return nil, err
	}
	return merge, nil
}

// AreInverses reports whether two steps made exactly the opposite edits, regardless of
// other edits to the file in between, as `git stash` and `git stash pop` do.
func AreInverses(reader *history.Reader, a, b *history.RecordedStep) bool {
	if a.Added != b.Removed || a.Removed != b.Added || a.Added+a.Removed == 0 {
		return false
	} else if a.Compare(b) > 0 {
		a, b = b, a
	}
	merge, err := NewDelta(a).revertCleanly(reader.ReadContent, NewDelta(b))
	return reader.RecordError(err) && merge != nil && fsops.ContentOf(merge.Bytes()).Hash == b.After.Content.Hash
}
