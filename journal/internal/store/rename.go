package store

import (
	"slices"
	"strings"

	"undofs/fsops"
)

// Rename maps the paths at or below From to To, in the entries up to Through.
// Entries keep their original paths on disk, and renames are applied when they are read.
type Rename struct {
	From    string `cbor:"1,keyasint"`
	To      string `cbor:"2,keyasint"`
	Through uint64 `cbor:"3,keyasint,omitzero"`
	Project string `cbor:"4,keyasint"` // identifies the directory independently of its name
}

// renames map directly to the current name, so at most one applies to a path.
type renames []Rename

var renamesKey = []byte("renames")

// Rebase applies the rename to *path, and reports whether that lies at or below From.
func (r Rename) Rebase(path *string) (changed bool) {
	if !fsops.Within(*path, r.From) {
		return false
	}
	*path = fsops.Rebase(*path, r.From, r.To)
	return true
}

// Renames returns all project renames. The caller must not modify them.
func (tx *Tx) Renames() []Rename { return tx.renames }

// SetRenames replaces all project renames.
func (tx *Tx) SetRenames(all []Rename) error {
	return tx.run(func() error {
		tx.renames = all
		return tx.save(Projects, renamesKey, all)
	})
}

// currentPath returns the current name of a path that change id recorded. It applies
// the earliest later rename of an ancestor, and among simultaneous ones that of the innermost.
func (all renames) currentPath(path string, id uint64) string {
	var best *Rename
	for i := range all {
		r := &all[i]
		if id > r.Through || !fsops.Within(path, r.From) {
			continue
		}
		if best == nil || r.Through < best.Through || r.Through == best.Through && len(r.From) > len(best.From) {
			best = r
		}
	}
	if best == nil {
		return path
	}
	return fsops.Rebase(path, best.From, best.To)
}

// findSuccessor returns the ancestor of path to which another project was renamed after change id, or "".
func (all renames) findSuccessor(path string, id uint64) (name string) {
	for _, r := range all {
		if id <= r.Through && fsops.Within(path, r.From) {
			return "" // the path is the project's own
		}
		if id <= r.Through && fsops.Within(path, r.To) {
			name = r.To
		}
	}
	return name
}

// renameStep returns step with the current names of the paths that change id recorded.
func (all renames) renameStep(step Step, id uint64) Step {
	step.Superseded = all.findSuccessor(step.Path, id)
	step.Path, step.From = all.currentPath(step.Path, id), all.currentPath(step.From, id)
	return step
}

func (all renames) applyTo(entry *Entry) {
	for i, step := range entry.Steps {
		entry.Steps[i] = all.renameStep(step, entry.ID)
	}
	entry.Project = all.currentPath(entry.Project, entry.ID)
	for i := range entry.Heads {
		entry.Heads[i].Root = all.currentPath(entry.Heads[i].Root, entry.ID)
	}
}

// applyToPending lets an interrupted change be recovered in its project's new directory.
func (all renames) applyToPending(pending *Pending) {
	for _, batch := range pending.Batches {
		for i, step := range batch {
			batch[i] = all.renameStep(step, pending.ID())
		}
	}
	for number, step := range pending.Retained {
		pending.Retained[number] = all.renameStep(step, pending.ID())
	}
}

// expandTerms adds the terms under which the same entries were indexed before their paths changed.
func (all renames) expandTerms(terms []Term) []Term {
	widened := slices.Clip(terms)
	for _, r := range all {
		for _, term := range terms {
			for _, termOf := range []func(string) Term{Under, MovedOrDeleted, InProject} {
				path, isOne := strings.CutPrefix(string(term), string(termOf("")))
				if isOne && fsops.Within(path, r.To) {
					widened = append(widened, termOf(fsops.Rebase(path, r.To, r.From)))
				} else if term == Under(path) && fsops.Within(r.To, path) && !fsops.Within(r.From, path) {
					widened = append(widened, Under(r.From))
				}
			}
		}
	}
	return widened
}
