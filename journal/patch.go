package journal

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/journal/types"
)

// PatchStyle configures how a patch is written in git's format.
type PatchStyle struct {
	// Dir, if set, is the base directory of the paths under it. Other paths are absolute.
	Dir string
	// Exact writes a patch for `git apply`, including binary files. Otherwise the patch is for display.
	Exact bool
}

// Name returns path as the patch names it.
func (s PatchStyle) Name(path string) string {
	if s.Dir != "" && path != s.Dir && fsops.Within(path, s.Dir) {
		return fsops.Relative(path, s.Dir)
	}
	return filepath.ToSlash(path)
}

// WriteFile writes one file's patch to w, as whole lines. A patch for display has a line for a directory.
// It writes nothing if the contents are omitted.
func (s PatchStyle) WriteFile(w io.Writer, patch types.FilePatch) error {
	before, after := patch.Before, patch.After
	if patch.IsDirectory() && patch.Omitted == "" && !s.Exact {
		_, err := fmt.Fprintln(w, s.describeDirectory(patch))
		return err
	}
	if patch.IsDirectory() || patch.Omitted != "" {
		return nil
	}
	file := diff.File{
		OldPath: s.Name(patch.OldPath), NewPath: s.Name(patch.Path),
		OldMode: getGitMode(before), NewMode: getGitMode(after), Old: patch.Old, New: patch.New,
	}
	if patch.EndOnly {
		file.LineOffset = 1 // git applies a hunk on line 1 only at the start of the file
	}
	if !s.Exact {
		file.Old, file.New = patch.Text()
	}
	if !s.Exact && changesMode(patch) { // git's modes have only the executable bit
		file.OldMode = gitModeRegular | before.Meta.Mode
		file.NewMode = gitModeRegular | after.Meta.Mode
	}
	return diff.WritePatch(w, file, s.Exact)
}

func (s PatchStyle) describeDirectory(patch types.FilePatch) string {
	oldName, name := s.Name(patch.OldPath), s.Name(patch.Path)
	switch {
	case !patch.Before.Exists():
		return fmt.Sprintf("new directory %q", name)
	case !patch.After.Exists():
		return fmt.Sprintf("deleted directory %q", oldName)
	case oldName != name:
		return fmt.Sprintf("moved directory %q to %q", oldName, name)
	}
	return fmt.Sprintf("changed directory %q: mode %o, was %o", name, patch.After.Meta.Mode, patch.Before.Meta.Mode)
}

// WritePatch writes the diff to w in git's format, and returns notes on what the patch omits and where it does not apply.
func (d *Diff) WritePatch(ctx context.Context, w io.Writer, style PatchStyle) (notes []string, err error) {
	addNote := func(format, path string, args ...any) {
		notes = append(notes, fmt.Sprintf(format, append([]any{style.Name(path)}, args...)...))
	}
	lastFollowedID := map[string]uint64{}
	for _, skipped := range d.Skipped {
		if skipped.Reason == types.SkipFollowed {
			lastFollowedID[skipped.Path] = max(lastFollowedID[skipped.Path], skipped.Change)
		}
	}
	isInterleaved, isImplied := map[string]bool{}, types.MatchImpliedDirectories(d.Files)
	for _, file := range d.Files {
		isInterleaved[file.Path] = file.Interleaved
		if style.Exact && file.Kind == fsops.Directory && !isImplied(file) {
			addNote("the directory %q was %s, which a patch cannot hold", file.Path, file.Action)
		}
		if file.Interleaved {
			addNote("%q was also changed by someone else in between; that is omitted", file.Path)
		}
		if style.Exact && len(file.Changes) > 0 && lastFollowedID[file.Path] >= slices.Max(file.Changes) {
			addNote("the patch may not apply in reverse to %q, which git also rewrote when HEAD moved", file.Path)
		}
	}
	previousPath := ""
	for patch, err := range d.Patches(ctx) {
		if err != nil {
			return notes, err
		}
		if style.Exact && patch.Path == previousPath && isInterleaved[patch.Path] {
			addNote("the patch does not apply to %q in either direction, since those changes overlap its own", patch.Path)
		}
		previousPath = patch.Path
		switch before, after := patch.Before.Meta.Mode, patch.After.Meta.Mode; {
		case patch.Omitted != "":
			addNote("%q is omitted: %s", patch.Path, patch.Omitted)
		case patch.EndOnly:
			addNote("the line numbers for %q count from near its end, where it was appended to", patch.Path)
		case style.Exact && changesMode(patch) && ((before^after)&^0o111 != 0 || (before^after)&0o100 == 0):
			addNote("the mode of %q changed from %o to %o, and a patch holds only the executable bit", patch.Path, before, after)
		}
		if err := style.WriteFile(w, patch); err != nil {
			return notes, err
		}
	}
	return slices.Compact(notes), nil
}

// changesMode reports whether patch changes the permissions of a regular file.
func changesMode(patch types.FilePatch) bool {
	before, after := patch.Before, patch.After
	return before.Kind == fsops.File && after.Kind == fsops.File && before.Meta.Mode != after.Meta.Mode && !before.Meta.Inherit
}

// The file type bits of git's modes.
const (
	gitModeRegular = 0o100000
	gitModeSymlink = 0o120000
)

func getGitMode(state fsops.State) uint32 {
	switch {
	case !state.Exists():
		return 0
	case state.Kind == fsops.Symlink:
		return gitModeSymlink
	case state.Meta.Mode&0o100 != 0:
		return gitModeRegular | 0o755
	default:
		return gitModeRegular | 0o644
	}
}
