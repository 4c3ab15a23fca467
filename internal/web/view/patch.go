package view

import (
	"cmp"
	"fmt"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/message"
	"undofs/journal/types"
)

// ComparePatch compares the sides of patch, and returns notes on the differences that are not lines.
// The comparison is empty if patch is not text. It sets options.Name and options.Fragment.
func ComparePatch(patch types.FilePatch, options Options) (*Comparison, []string) {
	notes := listPatchNotes(patch)
	before, after := patch.Text()
	if diff.IsBinary(before) || diff.IsBinary(after) {
		notes = append(notes, fmt.Sprintf("binary, %s → %s",
			message.FormatBytes(int64(len(patch.Old))), message.FormatBytes(int64(len(patch.New)))))
		before, after = nil, nil
	}
	if conversion := diff.FindConversion(before, after); conversion.To != "" {
		names := map[string]string{"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
		notes = append(notes, fmt.Sprintf("line endings %s → %s", names[conversion.From], names[conversion.To]))
		before = conversion.Apply(before)
	}
	options.Name = patch.Path
	options.Fragment = patch.Before.Kind == fsops.Symlink || patch.After.Kind == fsops.Symlink
	return Compare(before, after, options), notes
}

func listPatchNotes(patch types.FilePatch) (notes []string) {
	before, after := patch.Before, patch.After
	kind := cmp.Or(after.Kind, before.Kind)
	switch {
	case before.Exists() && before.Kind != kind:
		notes = append(notes, fmt.Sprintf("%s → %s", before.Kind, kind))
	case kind != fsops.File && kind != fsops.Absent:
		notes = append(notes, kind.String())
	}
	if before.Kind == after.Kind && before.Meta.Mode != after.Meta.Mode && !before.Meta.Inherit {
		notes = append(notes, fmt.Sprintf("mode %o → %o", before.Meta.Mode, after.Meta.Mode))
	}
	switch {
	case patch.Omitted != "":
		notes = append(notes, fmt.Sprint("no diff: ", patch.Omitted))
	case patch.EndOnly:
		notes = append(notes, "appended to a large file: lines count from near its end")
	}
	return notes
}
