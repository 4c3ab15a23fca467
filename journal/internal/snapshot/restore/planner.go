package restore

import (
	"cmp"
	"fmt"
	"path/filepath"

	"undofs/fsops"
	"undofs/internal/vcs"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// planner builds the plan of one restore. In its pairs, Before is the current state and After the past one.
type planner struct {
	types.Restore
	Result
	builder       *plan.Builder
	reader        *snapshot.Reader
	past, current *snapshot.View
	// target is where Path is written. For a copy, copies has it and the other members of its database.
	target string
	copies []string
	// isRestored has the primary paths of the databases that have been planned.
	isRestored map[string]bool
}

// selectTarget checks that the path was saved. For a copy, it replaces the views by ones in which the past state is in p.Into.
func (p *planner) selectTarget() error {
	past := p.past.Lookup(p.Path)
	switch {
	case !past.IsSaved() && !past.IsRepository() && !past.HasEntries():
		return &types.NotSavedError{Path: p.Path, Reason: past.Unsaved, Size: past.Size}
	case p.Into == "":
		return nil
	case past.IsAbsent():
		return &types.NotFileError{Path: p.Path}
	}
	original, sources := p.past, append([]string{p.Path}, p.listMembers(p.Path)...)
	p.past, p.current = p.reader.NewView(nil), p.reader.NewView(nil)
	for _, source := range sources {
		target := p.Into
		if !past.IsDirectory() {
			target = fsops.Join(p.Into, filepath.Base(source))
		}
		p.copies = append(p.copies, target)
		p.past.Put(target, original.Lookup(source))
		p.current.Put(target, &snapshot.Node{})
	}
	p.target = p.copies[0]
	return nil
}

func (p *planner) planRestore(builder *plan.Builder) error {
	p.builder, p.Skipped, p.isRestored = builder, nil, map[string]bool{}
	for _, target := range p.copies {
		if err := p.checkFree(target); err != nil {
			return err
		}
	}
	err := p.restoreEntry(snapshot.Pair{Path: p.target, Before: p.current.Lookup(p.target), After: p.past.Lookup(p.target)})
	if err == nil && len(builder.Steps()) == 0 {
		err = errNoChange
	}
	return cmp.Or(p.reader.Err(), err)
}

func (p *planner) checkFree(target string) error {
	occupant, err := p.builder.Node(target)
	if err != nil || !occupant.Exists() {
		return err
	}
	if occupant.Kind == fsops.Directory && target == p.Into {
		if names, err := occupant.Names(); len(names) == 0 {
			return err
		}
	}
	return fmt.Errorf("%s already exists: a copy replaces nothing, and a copy of a directory needs a new or empty one", target)
}

func (p *planner) skip(path string, n *snapshot.Node, reason types.UnsavedReason) {
	isReported := len(p.Skipped) > 0 && fsops.Within(path, p.Skipped[len(p.Skipped)-1].Path)
	if !isReported && reason != types.NotScanned {
		p.Skipped = append(p.Skipped, types.UnsavedPath{Path: path, Reason: reason, Size: n.Size})
	}
}

// restoreEntry restores a path or, if that belongs to a database, all the members.
func (p *planner) restoreEntry(pair snapshot.Pair) error {
	members := p.listMembers(pair.Path)
	if members == nil {
		return p.restoreNode(pair)
	}
	if p.isRestored[members[0]] {
		return nil
	}
	p.isRestored[members[0]] = true
	return p.restoreDatabase(members)
}

func (p *planner) restoreNode(pair snapshot.Pair) error {
	switch path, current, past := pair.Path, pair.Before, pair.After; {
	case past.IsIdentical(current):
		return nil
	case past.IsRepository():
		return p.restoreRepository(path, past, current)
	case current.IsRepository() && past.IsDirectory():
		p.skip(path, current, current.Unsaved)
		return nil
	case past.IsAbsent():
		return p.remove(path, current)
	case past.IsDirectory():
		return p.restoreDirectory(path, past, current)
	case past.IsSaved():
		return p.restoreFile(path, past.State, current)
	default:
		p.skip(path, past, past.Unsaved)
		return p.restoreChildren(path, past, current)
	}
}

func (p *planner) restoreChildren(dir string, past, current *snapshot.Node) error {
	for child := range (snapshot.Pair{Path: dir, Before: current, After: past}).Diff {
		if err := p.restoreEntry(child); err != nil {
			return err
		}
	}
	return nil
}

// restoreRepository writes saved metadata if the original is gone or unusable, or if a copy of it was requested.
func (p *planner) restoreRepository(path string, past, current *snapshot.Node) error {
	repository := past.GetRepository()
	if path != p.Into {
		canRestore, err := repository.CanRestoreAt(p.builder, fsops.Rebase(path, p.target, p.Path))
		canRestore = canRestore && (!current.IsRepository() || current.Removal.IsUnusable)
		if !canRestore && path == p.Path {
			p.skip(path, past, past.Unsaved)
		}
		if !canRestore || err != nil {
			return err
		}
		p.builder.AddNotice("Restored the repository metadata %s.", path)
	}
	p.builder.RecordNoOp(cmp.Or(p.Into, fsops.Parent(path)))
	return repository.PlanRestore(p.builder, path)
}

// remove removes what is saved at and below path. Unsaved entries remain, with the directories above them.
func (p *planner) remove(path string, current *snapshot.Node) error {
	n, err := p.builder.Node(path)
	if err != nil || !n.Exists() {
		return err
	}
	if !current.IsSaved() && !vcs.IsMetadataName(filepath.Base(path)) {
		p.skip(path, current, current.Unsaved)
	}
	if n.Kind == fsops.Directory {
		if err := p.restoreChildren(path, &snapshot.Node{}, current); err != nil {
			return err
		}
		if names, err := n.Names(); len(names) > 0 || err != nil {
			return err
		}
	} else if !current.IsSaved() && current.Unsaved != types.NotScanned {
		return nil
	}
	return p.builder.Set(path, fsops.State{}, nil)
}

func (p *planner) restoreDirectory(path string, past, current *snapshot.Node) error {
	n, err := p.builder.Node(path)
	if err != nil {
		return err
	}
	isMissing := n.Kind != fsops.Directory
	if !past.IsSaved() && isMissing {
		p.skip(path, past, past.Unsaved)
	}
	if past.IsSaved() && current.IsDirectory() && !current.IsSaved() {
		p.skip(path, current, current.Unsaved) // its newer entries remain
	}
	metaDiffers := !isMissing && past.IsSaved() && current.IsSaved() && current.IsDirectory() && !past.State.Equal(current.State)
	// A directory must be writable while its entries are restored.
	isReadOnly := past.State.Meta.Mode&0o200 == 0
	if isMissing && past.IsRecordedDirectory() {
		if n.Exists() {
			err = p.builder.Set(path, fsops.State{}, nil)
		}
		err = cmp.Or(err, p.builder.MakeDirs(fsops.Parent(path)), p.builder.Set(path, past.State, nil))
	} else if metaDiffers && !isReadOnly {
		err = p.builder.Set(path, past.State, nil)
	}
	if err != nil {
		return err
	}
	if err := p.restoreChildren(path, past, current); err != nil || !metaDiffers || !isReadOnly {
		return err
	}
	return p.builder.Set(path, past.State, nil)
}

func (p *planner) restoreFile(path string, past fsops.State, current *snapshot.Node) error {
	if current.IsSaved() && past.Equal(current.State) {
		return nil
	}
	// Replacing a file saves its current contents.
	if current.Unsaved == types.Excluded || current.Unsaved == types.Credentials || current.Unsaved == types.Placeholder {
		p.skip(path, current, current.Unsaved)
		return nil
	}
	n, err := p.builder.Node(path)
	if err == nil && n.Kind == fsops.Directory {
		if err = p.remove(path, current); err == nil {
			n, err = p.builder.Node(path)
		}
	}
	switch {
	case err != nil:
		return err
	case n.Kind == fsops.Directory:
		return fmt.Errorf("%s was a %s then, and is now a directory with unsaved entries; move it away first", path, past.Kind)
	case !n.Exists():
		err = p.builder.MakeDirs(fsops.Parent(path))
	default:
		err = p.builder.Load(n)
	}
	if err != nil || past.Equal(n.State) {
		return err
	}
	if past.Meta.Inherit && n.Kind == past.Kind {
		past.Meta = n.Meta
	}
	return p.builder.Set(path, past, plan.StoredBody(p.reader.Viewer, past.Content))
}
