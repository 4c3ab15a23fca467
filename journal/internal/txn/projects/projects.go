package projects

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/internal/memo"
	"undofs/journal/internal/renames"
	"undofs/journal/internal/store"
)

// project is the last known location of a directory. Its tags are part of the journal's format.
type project struct {
	Path string `cbor:"1,keyasint"`
	// Since is the last change ID before the directory was first seen at Path.
	Since uint64 `cbor:"2,keyasint,omitzero"`
	// Replaced means that another directory has been at Path since the change Until.
	Replaced bool   `cbor:"3,keyasint,omitzero"`
	Until    uint64 `cbor:"4,keyasint,omitzero"`
}

// identity is the key of a project. It is empty for a path that cannot be one.
type identity string

// location is what is at a path. On a hung mount, it has no identity and is not absent.
type location struct {
	id       identity
	isAbsent bool
}

func probe(path string) location {
	found, _ := fsops.Probe(path, func() location {
		info, created, err := fsops.Stat(path)
		if err != nil || info.Kind != fsops.Directory || created == 0 {
			info, _, err = fsops.Lstat(path)
			return location{isAbsent: info.Kind == fsops.Absent && err == nil}
		}
		return location{id: identity("i" + store.NumberKey(info.Inode) + store.NumberKey(uint64(created)))}
	})
	return found
}

func pathKey(path string) string { return "p" + path }

var (
	byIdentity = store.Table[project]{Bucket: store.Projects}
	byPath     = store.Table[identity]{Bucket: store.Projects}
)

// RenameHandler updates the records other than entries that are keyed by path.
// replaced means that another directory is at the old path, and keeps the records after [store.Rename.Through].
type RenameHandler func(tx *store.Tx, rename store.Rename, replaced bool) error

// Tracker detects renamed projects within one transaction. Its updates need no sync: a lost rename is detected again.
type Tracker struct {
	Tx *store.Tx
	// After is the last change ID that may predate a rename detected now.
	After   uint64
	Renamed RenameHandler
	// subdirectories has, for each directory that was searched, the paths of its subdirectories by identity.
	subdirectories memo.Map[string, map[identity]string]
}

// Register makes dir a project if it is a directory, and records a rename if it was a project at another path.
func (t *Tracker) Register(dir string) error { return t.checkDirectory(dir, true) }

// DetectRenames checks the projects that contain dir, and the missing projects below it. An empty dir checks all missing ones.
func (t *Tracker) DetectRenames(dir string) error {
	prefix := ""
	if dir != "" {
		prefix = fsops.Join(dir, "")
		for _, above := range slices.Backward(slices.Collect(fsops.Ancestors(dir))) {
			if err := t.checkDirectory(above, false); err != nil {
				return err
			}
		}
	}
	below, err := byPath.All(t.Tx, pathKey(prefix))
	for _, row := range below {
		if path := row.Key[len(pathKey("")):]; err == nil && probe(path).isAbsent {
			err = t.findMissingProject(row.Record, path)
		}
	}
	return err
}

func (t *Tracker) checkDirectory(dir string, add bool) error {
	current := probe(dir)
	previous, err := byPath.Get(t.Tx, pathKey(dir))
	switch {
	case previous != nil && current.isAbsent:
		return t.findMissingProject(*previous, dir)
	case err != nil || current.id == "" || previous != nil && *previous == current.id:
		return err
	case previous != nil:
		if err := t.markReplaced(*previous, dir); err != nil {
			return err
		}
	}
	known, err := byIdentity.Get(t.Tx, string(current.id))
	switch {
	case known != nil:
		return t.followRename(current.id, *known, dir)
	case err == nil && (add || previous != nil):
		return t.saveProject(current.id, dir)
	}
	return err
}

// findMissingProject searches the siblings of path for the project id.
func (t *Tracker) findMissingProject(id identity, path string) error {
	parent := fsops.Parent(path)
	siblings := t.subdirectories.Get(parent, func() map[identity]string {
		siblings := map[identity]string{}
		entries, _ := fsops.List(parent)
		for _, entry := range entries {
			if sibling := fsops.Join(parent, entry.Name); entry.Kind == fsops.Directory {
				siblings[probe(sibling).id] = sibling
			}
		}
		return siblings
	})
	if found := siblings[id]; found != "" {
		return t.checkDirectory(found, false)
	}
	return nil
}

// markReplaced records that another directory is now at dir, the path of project id.
func (t *Tracker) markReplaced(id identity, dir string) error {
	known, err := byIdentity.Get(t.Tx, string(id))
	if known == nil || known.Path != dir {
		return err
	}
	known.Replaced, known.Until = true, t.After
	return byIdentity.Put(t.Tx, string(id), *known)
}

func (t *Tracker) saveProject(id identity, dir string) error {
	return cmp.Or(byPath.Put(t.Tx, pathKey(dir), id), byIdentity.Put(t.Tx, string(id), project{Path: dir, Since: t.After}))
}

// followRename records that a project is now at dir.
func (t *Tracker) followRename(id identity, known project, dir string) error {
	if known.Path != dir && probe(known.Path).id == id {
		return nil // the directory is mounted at both paths
	}
	rename := store.Rename{From: known.Path, To: dir, Through: t.After, Project: string(id)}
	if known.Replaced {
		rename.Through = known.Until
	} else if err := byPath.Delete(t.Tx, pathKey(known.Path)); err != nil {
		return err
	}
	isRecorded, err := t.hasRecordedRemoval(known)
	if err = cmp.Or(err, t.saveProject(id, dir)); err != nil || isRecorded || known.Path == dir {
		return err
	}
	if err := t.recordRename(rename, known.Replaced); err != nil {
		return err
	}
	return t.Renamed(t.Tx, rename, known.Replaced)
}

// hasRecordedRemoval reports whether the changes after known.Since deleted its directory, or left it at another path.
func (t *Tracker) hasRecordedRemoval(known project) (bool, error) {
	source := &entrySource{tx: t.Tx}
	currentPath := known.Path
	for removal, path := range renames.NewIndex(source).Follow(known.Path, store.Ref{ID: known.Since + 1, Step: -1}) {
		if !removal.IsMove() {
			return true, source.err
		}
		currentPath = path
	}
	return currentPath != known.Path, source.err
}

// entrySource is a [renames.Source] that keeps its first error.
type entrySource struct {
	tx  *store.Tx
	err error
}

func (s *entrySource) Previous(before uint64, terms ...store.Term) uint64 {
	id, err := s.tx.Previous(before, terms...)
	s.err = cmp.Or(s.err, err)
	return id
}

func (s *entrySource) Entry(id uint64) *store.Entry {
	entry, err := s.tx.Entry(id)
	s.err = cmp.Or(s.err, err)
	return entry
}

// recordRename stores rename, and redirects the earlier renames of the project and of its nested projects to the new path.
func (t *Tracker) recordRename(rename store.Rename, replaced bool) error {
	moved := map[string]bool{rename.Project: true}
	if !replaced {
		inner, err := byPath.All(t.Tx, pathKey(fsops.Join(rename.From, "")))
		if err != nil {
			return err
		}
		for _, row := range inner {
			moved[string(row.Record)] = true
			path := fsops.Rebase(row.Key[len(pathKey("")):], rename.From, rename.To)
			if err := cmp.Or(byPath.Delete(t.Tx, row.Key), t.saveProject(row.Record, path)); err != nil {
				return err
			}
		}
	}
	recorded := slices.Clone(t.Tx.Renames())
	for i, earlier := range recorded {
		if moved[earlier.Project] {
			recorded[i].To = fsops.Rebase(earlier.To, rename.From, rename.To)
		}
	}
	return t.Tx.SetRenames(append(recorded, rename))
}
