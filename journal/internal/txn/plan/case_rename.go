package plan

import (
	"crypto/rand"
	"path/filepath"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// ResolveCaseRename detects a move that changes only the case or normalization of a name,
// on a filesystem that treats both spellings as one. For any other move, n is nil.
func (b *Builder) ResolveCaseRename(source, destination string) (from string, n *Node, to string) {
	from, n, err := b.Resolve(source, fsops.Remove)
	if err != nil || n.Origin != from {
		return "", nil, ""
	}
	to = fsops.Join(fsops.Parent(from), filepath.Base(destination))
	if !fsops.IsSpellingVariant(from, to) {
		return "", nil, ""
	}
	// Resolve returns the stored spelling, except on Linux.
	if resolved, _, err := b.Resolve(destination, fsops.Remove); err != nil || resolved != from && resolved != to {
		return "", nil, ""
	}
	return from, n, to
}

// CaseRenamePrefix starts the intermediate name of a case-only rename.
const CaseRenamePrefix = ".undofs-renaming-"

// renameActions returns the actions of a move. A case-only rename uses an intermediate
// name, since its destination appears to exist already, both to rename and to recovery.
func renameActions(move store.Step) []Action {
	if !fsops.IsSpellingVariant(move.From, move.Path) {
		return []Action{{Step: move}}
	}
	out, back := move, move
	out.Path = fsops.Join(fsops.Parent(move.From), CaseRenamePrefix+rand.Text())
	back.From = out.Path
	return []Action{{Step: out}, {Step: back}}
}
