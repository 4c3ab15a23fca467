package changes

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/txn"
)

// Delta is the combined difference of consecutive steps on one file.
type Delta struct {
	Steps         Run
	Before, After fsops.State
	// Rebuilt holds the bytes of Before if they were computed, and is otherwise nil. The journal does not store those.
	Rebuilt []byte
}

// ContentReader returns the bytes of a content.
type ContentReader func(fsops.Content) ([]byte, error)

// NewDelta returns the delta of one step.
func NewDelta(step *history.RecordedStep) Delta {
	return Delta{Steps: Run{step}, Before: step.Before, After: step.After}
}

// WithBefore returns the delta from the contents before to the same After.
func (d Delta) WithBefore(before []byte) Delta {
	d.Rebuilt = append([]byte{}, before...)
	d.Before.Content = fsops.ContentOf(before)
	return d
}

// readBefore returns the bytes of Before.
func (d Delta) readBefore(read ContentReader) ([]byte, error) {
	if d.Rebuilt != nil {
		return d.Rebuilt, nil
	}
	return read(d.Before.Content)
}

// ReadSides returns the bytes of Before and After.
func (d Delta) ReadSides(read ContentReader) (before, after []byte, err error) {
	before, beforeErr := d.readBefore(read)
	after, afterErr := read(d.After.Content)
	return before, after, cmp.Or(beforeErr, afterErr)
}

// Offset returns the byte at which the states' contents begin. It is 0 unless a large file was appended to.
func (d Delta) Offset() int64 { return d.Steps[0].Offset }

// isDropped reports whether the contents of any step were pruned or forgotten.
func (d Delta) isDropped() bool {
	return slices.ContainsFunc(d.Steps, func(step *history.RecordedStep) bool { return step.Dropped })
}

// IsEmpty reports whether Before and After are equal.
func (d Delta) IsEmpty() bool {
	return !d.Steps[0].IsMove() && d.Before.Equal(d.After) && d.Before.Meta.Mode == d.After.Meta.Mode
}

// isLarge reports whether either side is too large to be read whole.
func (d Delta) isLarge() bool {
	return max(d.Before.Content.Size, d.After.Content.Size) > txn.MaxDiffable
}

// IsMergeable reports whether both sides are files that can be read whole.
func (d Delta) IsMergeable() bool { return d.After.Kind == fsops.File && d.hasMergeableBefore() }

func (d Delta) hasMergeableBefore() bool {
	return d.Before.Kind == fsops.File && d.Offset() == 0 && !d.isLarge() && !d.isDropped()
}

// JoinDeltas joins the steps on one file wherever a step starts from the previous step's After state.
func JoinDeltas(steps Run) (deltas []Delta) {
	for i, step := range steps {
		if i > 0 && isContiguous(steps[i-1], step) && !changesDirectoryKind(deltas[len(deltas)-1].Before, step.After) {
			deltas[len(deltas)-1].extend(NewDelta(step))
		} else {
			deltas = append(deltas, NewDelta(step))
		}
	}
	return deltas
}

// changesDirectoryKind reports whether a directory replaces a file, or the reverse. That cannot be one delta.
func changesDirectoryKind(before, after fsops.State) bool {
	return before.Exists() && after.Exists() && (before.Kind == fsops.Directory) != (after.Kind == fsops.Directory)
}

func (d *Delta) extend(next Delta) {
	if d.Before.Exists() && d.Before.Kind == d.After.Kind {
		d.Before.Meta = MergeMeta(d.Before.Meta, d.After.Meta, next.Before.Meta)
	}
	d.After = next.After
	d.Steps = append(d.Steps, next.Steps...)
}

// MergeDeltas joins deltas across unselected edits to other lines. It applies those edits
// to the Before side too, so that they are not part of the difference.
func MergeDeltas(read ContentReader, deltas []Delta) (merged []Delta, err error) {
	for _, next := range deltas {
		if last := len(merged) - 1; last >= 0 {
			merge, err := merged[last].revertCleanly(read, next)
			if err != nil {
				return nil, err
			} else if merge != nil {
				merged[last] = merged[last].WithBefore(merge.Bytes())
				merged[last].extend(next)
				continue
			}
		}
		next.Steps = slices.Clip(next.Steps)
		merged = append(merged, next)
	}
	return merged, nil
}

// MergeMeta returns now with each field reverted to before, unless that field differs from after.
func MergeMeta(before, after, now fsops.Meta) fsops.Meta {
	switch {
	case after.Inherit && !before.Inherit && now.Mode == after.Mode:
		return before // the file was recreated, and still has its default metadata
	case before.Inherit || after.Inherit:
		return now
	}
	if now.Mode == after.Mode {
		now.Mode = before.Mode
	}
	if now.UID == after.UID && now.GID == after.GID {
		now.UID, now.GID = before.UID, before.GID
	}
	if now.SameXattrs(after) {
		now.Xattrs = before.Xattrs
	}
	return now
}
