package undo

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// groupDatabases sets p.databases to the steps on each SQLite database that effect changes. It moves the followed
// and cancelled ones there too, since a sidecar that came and went still determines the state to restore.
func (p *planner) groupDatabases(effect *changes.Effect) {
	p.databases = map[string]changes.Run{}
	steps := slices.Concat(effect.Runs...)
	for _, step := range steps {
		if primary := filegroup.Primary(step.Path); p.databases[primary] == nil && p.isOnDatabase(step) {
			p.databases[primary] = changes.Run{}
		}
	}
	add := func(step *history.RecordedStep) bool {
		primary := filegroup.Primary(step.Path)
		isMember := p.databases[primary] != nil && !step.IsMove() && step.Kind() != store.NoOp
		if isMember {
			p.databases[primary] = append(p.databases[primary], step)
		}
		return isMember
	}
	for _, step := range steps {
		add(step)
	}
	effect.Followed = slices.DeleteFunc(effect.Followed, add)
	effect.Cancelled = slices.DeleteFunc(effect.Cancelled, add)
}

// isOnDatabase reports whether step writes a member of a database. Its contents determine that, unless it has none or is on a sidecar.
func (r *reverter) isOnDatabase(step *history.RecordedStep) bool {
	isSidecar, contents := filegroup.Primary(step.Path) != step.Path, step.Contents()
	if step.IsMove() {
		return false
	} else if step.Dropped || step.Offset > 0 {
		contents = nil
	}
	for _, content := range contents {
		if r.hasDatabaseHeader(step.Path, plan.StoredBody(r.reader.View, content)) {
			return true
		}
	}
	if !isSidecar && len(contents) > 0 {
		return false
	}
	path, _ := r.reader.LocateStep(step)
	return r.isDatabase(filegroup.Primary(path))
}

func (r *reverter) isDatabase(path string) bool {
	node, err := r.builder.Node(path)
	return r.reader.RecordError(err) && node.Kind == fsops.File && r.builder.IsVisible(path) && r.hasDatabaseHeader(path, node.Body)
}

func (r *reverter) hasDatabaseHeader(path string, body *plan.Body) bool {
	isDatabase, err := filegroup.IsDatabase(path, body.Size, body.Read)
	return r.reader.RecordError(err) && isDatabase
}

// revertDatabase sets every member of the database of run to its state before the first step on any, or changes none.
// The newest run on a database does that for all.
func (p *planner) revertDatabase(run changes.Run) error {
	primary := filegroup.Primary(run[0].Path)
	steps := p.databases[primary]
	if len(steps) == 0 {
		return nil
	}
	p.databases[primary] = changes.Run{}
	slices.SortFunc(steps, (*history.RecordedStep).Compare)
	for _, step := range steps {
		if reason := p.findSkipReason(step); reason != "" {
			p.skip(steps, reason)
			return nil
		}
	}
	return p.revertDelta(changes.Delta{Steps: steps, Before: steps.Last().Before, After: steps.Last().After}, p.restoreMembers)
}

// member is one file of a database.
type member struct {
	location
	steps   changes.Run
	earlier fsops.State // the state to restore
}

func (p *planner) restoreMembers(delta changes.Delta, target location) error {
	first, paths := delta.Steps[0], filegroup.Members(filegroup.Primary(target.path))
	members := make([]member, len(paths))
	isReverted, isChanged := true, false
	for i, recordedPath := range filegroup.Members(filegroup.Primary(first.Path)) {
		m := &members[i]
		m.path = paths[i]
		isOnOtherPath := func(step *history.RecordedStep) bool { return step.Path != recordedPath }
		m.steps = slices.DeleteFunc(slices.Clone(delta.Steps), isOnOtherPath)
		if err := p.loadMember(m, recordedPath, first.Entry); err != nil {
			return err
		}
		isReverted = isReverted && m.node.Equal(m.earlier)
		isChanged = isChanged || !filegroup.IsDerived(m.path) && !m.isExplainedBySteps()
	}
	if isChanged && !isReverted && delta.Steps.Last().Ignored && !p.request.overridesGuards() {
		return &types.Conflict{Path: paths[0], Reason: types.ConflictIgnoredChanged}
	} else if isChanged && !isReverted && !p.force {
		return &types.Conflict{Path: paths[0], Reason: types.ConflictDatabaseChanged}
	}
	// Unchanged members are written too, so that the undo's own steps save the whole database.
	for _, m := range members {
		var err error
		switch {
		case !isReverted && m.earlier.Exists():
			body := plan.StoredBody(p.reader.View, m.earlier.Content)
			if m.node.SameContent(m.earlier) {
				body = m.node.Body
			}
			if err = p.ensureDirectory(fsops.Parent(m.path)); err == nil {
				err = p.builder.Set(m.path, m.earlier, body)
			}
		case !isReverted && m.node.Exists():
			err = p.remove(m.path)
		case len(m.steps) > 0:
			p.builder.RecordNoOp(m.path)
		}
		if err != nil {
			return err
		}
		p.markReverted(m.steps, m.path)
	}
	return nil
}

// loadMember sets m.node, and m.earlier to the state that recordedPath had just before entry.
func (p *planner) loadMember(m *member, recordedPath string, entry *store.Entry) (err error) {
	if m.node, err = p.builder.Node(m.path); err != nil {
		return err
	} else if m.node.Exists() && !p.builder.IsVisible(m.path) {
		return &types.OutOfBoundsError{ID: entry.ID}
	} else if err := cmp.Or(p.checkClosed(m.path, m.node), p.builder.Load(m.node)); err != nil {
		return err
	}
	isKnown := true
	switch {
	case slices.ContainsFunc(m.steps, func(step *history.RecordedStep) bool { return step.Offset > 0 }):
		isKnown = false // only the end of the file is saved
	case len(m.steps) > 0 && (m.steps[0].Entry.ID == entry.ID || !entry.Scanned):
		m.earlier = m.steps[0].Before
	case !entry.Scanned && m.node.Exists() && isModifiedAfter(m.node, entry):
		isKnown = filegroup.Primary(m.path) != m.path // a tool's change has no snapshot; a newer sidecar belongs to a later state
	case !entry.Scanned:
		m.earlier = m.node.State
	default:
		var saved *snapshot.Node
		saved, err = snapshot.LoadBefore(p.reader.Context, p.reader.View, recordedPath, entry.ID)
		m.earlier = saved.State
		isKnown = saved.IsSaved() || saved.IsUnknown() && !m.node.Exists() && len(m.steps) == 0
	}
	isOtherKind := func(state fsops.State) bool { return state.Exists() && state.Kind != fsops.File }
	if err == nil && (!isKnown || isOtherKind(m.earlier) || isOtherKind(m.node.State)) {
		return &types.Conflict{Path: filegroup.Primary(m.path), Reason: types.ConflictDatabaseIncomplete}
	}
	return err
}

func isModifiedAfter(node *plan.Node, entry *store.Entry) bool {
	info, _, _ := fsops.Lstat(node.Origin)
	return info.Modified > entry.Time
}

// isExplainedBySteps reports whether the member's steps alone lead from its earlier to its current state.
func (m member) isExplainedBySteps() bool {
	state := m.earlier
	for _, step := range m.steps {
		if !state.SameContent(step.Before) {
			return false
		}
		state = step.After
	}
	return m.node.SameContent(state)
}

// checkNoNewSidecar refuses to move a database away from, or next to, a log that was written after the recorded move.
func (r *reverter) checkNoNewSidecar(step *history.RecordedStep, target location) error {
	if !r.isDatabase(target.path) {
		return nil
	}
	for _, path := range slices.Concat(filegroup.Members(target.path)[1:], filegroup.Members(target.source)[1:]) {
		node, err := r.builder.Node(path)
		if err != nil {
			return err
		} else if node.Kind == fsops.File && node.Body.Size > 0 && !filegroup.IsDerived(path) && isModifiedAfter(node, step.Entry) {
			return &types.Conflict{Path: filegroup.Primary(path), Reason: types.ConflictDatabaseIncomplete}
		}
	}
	return nil
}
